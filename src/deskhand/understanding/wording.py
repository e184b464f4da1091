"""How alike two messages are in wording, which tells apart what embeddings blur."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from deskhand.core.embedding import Vectors

TermsOf = Callable[[str], set[str]]
Integers = NDArray[np.uint32]

_COMMON_SHARE = 0.05


def words_of(text: str) -> list[str]:
    """All numbers are alike, except that a long one may be a ticket's."""
    return re.findall(
        r"\w+", re.sub(r"\d+", lambda n: "0" * min(len(n[0]) // 3 + 1, 2), text.casefold())
    )


def phrasing(text: str) -> set[str]:
    """Words and pairs of words: "my tickets" is not "the tickets"."""
    words = words_of(text)
    return {*words, *map(" ".join, pairwise(["^", *words, "$"]))}


def spelling(text: str) -> set[str]:
    """Runs of letters, most of which outlive a typing mistake."""
    padded = [f" {word} " for word in words_of(text)]
    return {w[i : i + size] for w in padded for size in (3, 4) for i in range(len(w) - size + 1)}


def opening(text: str) -> set[str]:
    """The first words, which tell a question ("how do I reset") from a request ("reset")."""
    words = words_of(text)
    return {" ".join(words[:length]) for length in (1, 2, 3)}


def term_pairs(terms_of: TermsOf, examples: Sequence[str]) -> Integers:
    """Each term's number above the row of each example that has it, ordered by term."""
    terms = [_numbers(terms_of(example)) for example in examples]
    rows = np.repeat(np.arange(len(terms)), [len(own) for own in terms])
    pairs = np.array([np.concatenate(terms), rows], dtype=np.uint32)
    return pairs[:, np.argsort(pairs[0], kind="stable")]


class TermIndex:
    """The cosine between a text and each example, over terms that weigh more the rarer they are."""

    def __init__(self, terms_of: TermsOf, pairs: Integers, size: int) -> None:
        self._terms_of, self._size = terms_of, size
        self._rows = pairs[1]
        self._starts = np.flatnonzero(np.diff(pairs[0].astype(np.int64), prepend=-1))
        self._terms = pairs[0, self._starts]
        self._counts = np.diff(self._starts, append=len(self._rows))
        self._unseen = (math.log(1 + size) + 1) ** 2
        self._squares = (np.log((1 + size) / (1 + self._counts)) + 1) ** 2
        squares = np.bincount(self._rows, np.repeat(self._squares, self._counts), size)
        self._lengths = np.sqrt(np.maximum(squares, 1))

    def likeness(self, text: str) -> Vectors:
        terms = _recent_numbers(self._terms_of, text)
        places = np.searchsorted(self._terms, terms) % len(self._terms)
        known = places[self._terms[places] == terms]
        starts, counts, squares = self._starts[known], self._counts[known], self._squares[known]
        rows = [
            self._rows[s : s + n] for s, n in zip(starts.tolist(), counts.tolist(), strict=True)
        ]
        shared = np.bincount(
            np.concatenate([terms[:0], *rows]), np.repeat(squares, counts), self._size
        )
        # Unknown terms count too, so one familiar word among many weighs little.
        length = math.sqrt(squares.sum() + self._unseen * (len(terms) - len(known))) or 1.0
        return np.asarray(shared / (self._lengths * length), dtype=np.float32)

    def likeness_among(self, rows: slice, blocks: Sequence[slice]) -> Iterator[Vectors]:
        """For each block of these examples: of each in it to each one up to the block's end."""
        from scipy.sparse import csc_array

        values = np.sqrt(np.repeat(self._squares, self._counts)) / self._lengths[self._rows]
        starts = np.append(self._starts, len(self._rows))
        shape = self._size, len(self._terms)
        terms = csc_array((values.astype(np.float32), self._rows, starts), shape)
        # Most pairs share only a few common terms, and BLAS is far quicker at those.
        is_common = self._counts > _COMMON_SHARE * self._size
        common, rare = terms[:, is_common].toarray()[rows], terms[:, ~is_common].tocsr()[rows]
        for block in blocks:
            before = slice(block.stop)
            yield common[block] @ common[before].T + (rare[block] @ rare[before].T).toarray()


@lru_cache(maxsize=32)
def _recent_numbers(terms_of: TermsOf, text: str) -> Integers:
    """Several classifiers read each message."""
    return _numbers(terms_of(text))


def _numbers(terms: set[str]) -> Integers:
    return np.array(sorted(crc32(term.encode(errors="replace")) for term in terms), dtype=np.uint32)
