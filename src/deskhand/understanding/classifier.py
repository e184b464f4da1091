"""Learns labels from a few examples each, by what a text means and by how it is worded.

This is kernel ridge regression: a text's score for a label is a weighted sum of its likeness to
every example, and training is one linear system.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from zlib import crc32

import numpy as np

from deskhand.core.embedding import Vectors
from deskhand.understanding.cache import Cache
from deskhand.understanding.glossary import Glossary
from deskhand.understanding.typos import Speller
from deskhand.understanding.wording import TermIndex, opening, phrasing, spelling, term_pairs

Examples = Mapping[str, Sequence[str]]

READ_CHARS = 1_000
"""What a message wants is said early, and a pasted log only blurs it."""
_WORDING = {phrasing: 0.2, spelling: 0.1, opening: 0.07}
_FOREIGN_WORDING = 0.5
"""Few examples are in another language, so they must reach further by their meaning."""
_FALL_OFF = 1.6
_RIDGE = 0.1
_ENOUGH_EXAMPLES = 16
# Solving takes cubic time, so more examples than this are solved in parts and averaged.
_PART_SIZE = 8_000
_BLOCK_ROWS = 512


class Classifier:
    """Building one trains it, or loads what the same examples gave before."""

    def __init__(self, cache: Cache, examples: Examples, wording: float = 1.0) -> None:
        """`wording` raises the weight of how a text is put, against what it is about."""
        self._embedder = cache.embedder
        self._labels = list(examples)
        groups = [_with_name(label, examples[label]) for label in self._labels]
        texts = [text[:READ_CHARS] for group in groups for text in group]
        worded = cache.worded(texts)
        if cache.across_languages:
            wording = _FOREIGN_WORDING * wording if any(worded) else 0
        self._glossary, self._texts = cache.glossary, texts
        self._indexes = []
        for terms_of, share in _WORDING.items() if wording else ():
            pairs = cache.array([terms_of.__name__, worded], partial(term_pairs, terms_of, worded))
            self._indexes.append((TermIndex(terms_of, pairs, len(texts)), wording * share))
        self._vectors = cache.vectors(texts)
        # Some models put all texts close together, so distance counts against the usual one.
        centre = self._vectors.mean(axis=0)
        self._usual_distance = max(1 - float(centre @ centre), 0.01)
        # The weights fit these very vectors, and embedding them again may give others.
        self._weights = cache.array(
            [wording, groups, crc32(centre.tobytes())],
            lambda: self._fit(worded, _targets([len(own) for own in groups])),
        )

    def mended(self, text: str) -> str:
        # Embedding services refuse an empty text.
        return self._speller.mend(text.strip()[:READ_CHARS]) or "?"

    @cached_property
    def _speller(self) -> Glossary | Speller:
        return self._glossary or Speller(self._texts)

    def scores(self, text: str) -> dict[str, float]:
        """About 1 for a label that fits and 0 for one that doesn't, for a text that is mended."""
        likeness = self._likeness(text, self._embedder.embed([text])[0])
        return dict(zip(self._labels, (likeness @ self._weights).tolist(), strict=True))

    def _likeness(self, text: str, vector: Vectors) -> Vectors:
        return self._by_meaning(self._vectors @ vector) + self._by_wording(text)

    def _by_meaning(self, cosines: Vectors) -> Vectors:
        likeness: Vectors = np.exp(-_FALL_OFF * (1 - cosines) / self._usual_distance)
        return likeness

    def _by_wording(self, text: str) -> Vectors:
        each = (share * index.likeness(text) for index, share in self._indexes)
        return sum(each, np.zeros(len(self._vectors), np.float32))

    def _fit(self, texts: Sequence[str], targets: Vectors) -> Vectors:
        # Slow to import, and seldom needed. NumPy's own solver takes four times as long.
        from scipy.linalg import cho_factor, cho_solve

        weights = np.zeros_like(targets)
        parts = math.ceil(len(texts) / _PART_SIZE)
        for first in range(parts):
            rows = slice(first, None, parts)
            kernel = self._kernel(rows, texts[rows])
            kernel[np.diag_indices(len(kernel))] += _RIDGE
            # Transposed, it needs no copy.
            factors = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
            weights[rows] = cho_solve(factors, targets[rows], check_finite=False) / parts
        return weights

    def _kernel(self, rows: slice, texts: Sequence[str]) -> Vectors:
        """Each example's likeness to those before it. The solver reads no more."""
        vectors = np.ascontiguousarray(self._vectors[rows])
        is_worded = np.array([[bool(text)] for text in texts], np.float32)
        blocks = [slice(at, at + _BLOCK_ROWS) for at in range(0, len(texts), _BLOCK_ROWS)]
        kernel = np.zeros((len(texts), len(texts)), np.float32)
        for block in blocks:
            kernel[block, : block.stop] = self._by_meaning(vectors[block] @ vectors[: block.stop].T)
        for index, share in self._indexes:
            for block, likeness in zip(blocks, index.likeness_among(rows, blocks), strict=True):
                kernel[block, : block.stop] += share * is_worded[block] * likeness
        return kernel


def chances(scores: Mapping[str, float], sharpness: float) -> dict[str, float]:
    """Likeliest first."""
    best = max(scores.values(), default=0)
    odds = {name: math.exp(sharpness * (score - best)) for name, score in scores.items()}
    total = sum(odds.values())
    return ranked({name: odd / total for name, odd in odds.items()})


def ranked(values: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(values.items(), key=lambda pair: -pair[1]))


def _with_name(label: str, examples: Sequence[str]) -> list[str]:
    """Beside few examples, a name such as `book_desk` is one more, and often the clearest."""
    name = [re.sub(r"[_.-]+", " ", label)] if len(examples) < _ENOUGH_EXAMPLES else []
    return [*name, *examples]


def _targets(sizes: Sequence[int]) -> Vectors:
    """A label with few examples aims higher, so that it stands up to one with many."""
    heights = np.maximum(1, _ENOUGH_EXAMPLES / np.array(sizes))
    return np.repeat(np.diag(heights), sizes, axis=0).astype(np.float32)
