"""Finds the parts of a message, such as a system's name, as the marked examples show them.

It goes by each word's meaning in its sentence and by its neighbours, so it finds
names that no example has.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby

import numpy as np

from deskhand.core.embedding import Vectors, WordEmbedder
from deskhand.core.examples import MARKS, unmarked
from deskhand.understanding import network
from deskhand.understanding.cache import Cache

READ_WORDS = 80
_WORD = re.compile(r"[^\W_]+(?:[.@/+_-][^\W_]+)*|['’]\w{1,2}\b|[^\w\s]")
_COMMON_WORDS = 250
_CONTENT_FROM, _MAY_BE_CONTENT = 0.9, 0.15
_SURELY_A_THING = 0.7


@dataclass(frozen=True)
class Tags:
    text: str
    words: Sequence[re.Match[str]]
    scores: Mapping[str, Vectors]
    """By kind of part, about 1 for each word that is in one."""
    heeds_capitals: bool = True

    def part(self, kind: str, bar: float) -> str:
        """The stretch of words that is most clearly of this kind, if any is."""
        return self.text_of(*stretch) if (stretch := self._stretch(kind, bar)) else ""

    def surest_part(self, kind: str, bar: float, may_be: float) -> str:
        """With the doubtful words after it: cut short, a "laptop bag" would be a laptop."""
        if not (runs := self.runs(kind, bar)):
            return ""
        run = max(runs, key=lambda run: self.scores[kind][run].max())
        return self.text_of(run[0], self._last_in_doubt(kind, run[-1], may_be))

    def runs(self, kind: str, bar: float) -> list[list[int]]:
        """The places of the words in each stretch of this kind."""
        return _runs((self.scores[kind] >= bar).tolist())

    def people(self, bar: float) -> list[str]:
        """Each stretch of words for a person, with a surname that was missed beside it."""
        return [self.text_of(run[0], run[-1]) for run in self.places_of_people(bar)]

    def places_of_people(self, bar: float) -> list[list[int]]:
        is_in = [bool(score >= bar) for score in self.scores["person"]]
        for at in range(1, len(is_in) if self.heeds_capitals else 0):
            is_name = all(word[0].istitle() and word[0][1:] for word in self.words[at - 1 : at + 1])
            is_in[at] |= is_in[at - 1] and is_name and self.scores["thing"][at] < _SURELY_A_THING
        return _runs(is_in)

    def content(self) -> str:
        """Widened while in doubt: cut short, "nobody can print" would say the opposite."""
        if not (stretch := self._stretch("content", 0.5)):
            return ""
        (first, last), scores = stretch, self.scores["content"]
        if scores[first : last + 1].sum() < _CONTENT_FROM:
            return ""
        while first and self._is_word(first - 1) and scores[first - 1] >= _MAY_BE_CONTENT:
            first -= 1
        last = self._last_in_doubt("content", last, _MAY_BE_CONTENT)
        # What goes on past the words that were read is more of the same.
        is_cut = last >= READ_WORDS - 2
        return self.text[self.words[first].start() :] if is_cut else self.text_of(first, last)

    def _stretch(self, kind: str, bar: float) -> tuple[int, int] | None:
        best, stretch, total, start = 0.0, None, 0.0, 0
        for position, score in enumerate(self.scores[kind]):
            if total <= 0:
                total, start = 0.0, position
            total += min(score, 1) - bar
            if total > best:
                best, stretch = total, (start, position)
        return stretch

    def _last_in_doubt(self, kind: str, last: int, bar: float) -> int:
        scores = self.scores[kind]
        while last + 1 < len(scores) and self._is_word(last + 1) and scores[last + 1] >= bar:
            last += 1
        return last

    def _is_word(self, position: int) -> bool:
        return self.words[position][0] not in ".,:;!?-–—"

    def text_of(self, first: int, last: int) -> str:
        return self.text[self.words[first].start() : self.words[last].end()]


class Tagger:
    """Building one trains it, or loads what the same examples gave before."""

    def __init__(
        self,
        embedder: WordEmbedder,
        cache: Cache,
        examples: Mapping[str, Sequence[str]],
        marks: Mapping[str, str] = MARKS,
        looks_back: int = 2,
    ) -> None:
        """A group of examples teaches the kinds of part that any of them marks."""
        self._embedder, self._marks, self._looks_back = embedder, marks, looks_back
        groups = [own for own in examples.values() if any(text != unmarked(text) for text in own)]
        counts = Counter(
            word.casefold()
            for own in groups
            for text in own
            for word in _WORD.findall(unmarked(text))
        )
        self._heeds_capitals = not cache.across_languages  # German gives every noun one.
        common = ["", *(word for word, _ in counts.most_common(_COMMON_WORDS))]
        common = [word for word in common if not (cache.across_languages and word.isalpha())]
        self._common = {word: position for position, word in enumerate(common)}
        self._weights = cache.array(groups, lambda: self._fit(groups, cache))
        self.tags = lru_cache(maxsize=64)(self._tags)

    def _tags(self, text: str) -> Tags:
        words = _words_in(text)
        plain = _plain(words)
        scores = (
            network.predicted(
                self._weights, self._features(plain, self._embedder.embed_words(plain))
            )
            if words
            else np.zeros((0, len(self._marks)))
        )
        return Tags(
            text, words, dict(zip(self._marks, scores.T, strict=True)), self._heeds_capitals
        )

    def _features(self, words: Sequence[str], meaning: Vectors) -> Vectors:
        size = len(self._common) + 1
        padded = [*[""] * self._looks_back, *map(str.casefold, words), ""]
        known = np.array([self._common.get(word, size - 1) for word in padded])
        around = np.zeros((len(words), self._looks_back + 2, size), dtype=np.float32)
        for column in range(around.shape[1]):
            around[np.arange(len(words)), column, known[column:][: len(words)]] = 1
        shapes = [
            (1, self._heeds_capitals and at > 0 and word[0].isupper(), "@" in word, word.isdigit())
            for at, word in enumerate(words)
        ]
        # What all the words share is the sentence's topic, which says nothing about any of them.
        own = meaning - meaning.mean(axis=0)
        before = (np.cumsum(own, axis=0) - own) / np.sqrt(np.arange(1, len(own) + 1))[:, None]
        beside = np.pad(own, ((1, 1), (0, 0)))
        meanings = [5 * own, 2 * meaning, 2 * before, 2.5 * beside[:-2], 2.5 * beside[2:]]
        return np.hstack([*meanings, around.reshape(len(words), -1), shapes], dtype=np.float32)

    def _fit(self, groups: Sequence[Sequence[str]], cache: Cache) -> Vectors:
        texts = list(map(unmarked, chain(*groups)))
        words = {text: _plain(_words_in(text)) for text in texts}
        meanings = cache.word_vectors(words)
        rows = [self._features(words[text], meanings[text]).astype(np.float16) for text in texts]
        answers, pairs = [], self._marks.values()
        for own in groups:
            taught = [any(pair[0] in text for text in own) for pair in pairs]
            for text in own:
                marked = np.array([_marked(text, pair) for pair in pairs], dtype=np.float32).T
                answers.append(np.where(taught, marked, np.nan))
        return network.fitted(np.vstack(rows), np.vstack(answers))


def _runs(is_in: Sequence[bool]) -> list[list[int]]:
    return [list(run) for inside, run in groupby(range(len(is_in)), is_in.__getitem__) if inside]


def _words_in(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(text[: 20 * READ_WORDS]))[:READ_WORDS]


def _plain(words: Sequence[re.Match[str]]) -> list[str]:
    return [word[0].replace("’", "'") for word in words]


def _marked(example: str, pair: str) -> list[bool]:
    """For each of its words, whether it stands between this pair of marks."""
    opening, closing = map(re.escape, pair)
    spans = [
        range(len(unmarked(example[: found.start()])), len(unmarked(example[: found.end()])))
        for found in re.finditer(f"{opening}.*?{closing}", example, re.S)
    ]
    return [any(word.start() in span for span in spans) for word in _words_in(unmarked(example))]
