"""A chunk's score, which is the same wherever the chunks are kept."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from deskhand.core.embedding import Vectors
from deskhand.core.errors import ConflictError
from deskhand.knowledge.keywords import Ids, Keywords, Scores, Statistics, Words
from deskhand.knowledge.query import Probes

SHARES = 0.7, 0.15, 0.15
"""Of a score: closeness in meaning, and the words of the chunk and of its document."""
_EXACT, _RARE = 0.5, 3
"""What a chunk gains for having the question's identifiers, if at most so many chunks do."""
CANDIDATES = 200


class ModelChangedError(ConflictError):
    def __init__(self, embedder: str) -> None:
        super().__init__(
            f"{embedder} is no longer the model that indexed the documents. Run "
            "`deskhand knowledge drop`, and ingest them again."
        )


class Ranked(NamedTuple):
    key: int
    """See `Words.keys`."""
    score: float
    coverage: float
    vector: Vectors


class Chunks(Protocol):
    """The words and vectors of documents, at one moment. Ids are ascending."""

    @property
    def ids(self) -> Ids: ...

    def count(self, readable: Ids) -> int: ...

    def spread(self, terms: Iterable[int], readable: Ids) -> dict[int, int]:
        """How many readable chunks have each term."""

    def best(self, probes: Probes, readable: Ids) -> list[Ranked]:
        """Best first."""


class Scale(NamedTuple):
    """Of one measure, over all that the asker may read."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, scores: Scores) -> "Scale":
        return cls(float(scores.mean()), float(scores.std()))

    def standard(self, scores: Scores) -> Scores:
        return (scores - np.float32(self.mean)) / np.float32(self.deviation or 1)


class Measures(NamedTuple):
    """Of some chunks."""

    meaning: Scores
    chunk_words: Scores
    document_words: Scores
    identifiers: Scores
    coverage: Scores

    def best(
        self, scales: Iterable[Scale], most: int = CANDIDATES
    ) -> tuple[NDArray[np.intp], Scores]:
        """The places of the best, and their scores."""
        scores = _EXACT * self.identifiers
        for share, scale, measure in zip(SHARES, scales, self[:3], strict=True):
            scores += share * scale.standard(measure)
        top = np.argpartition(-scores, min(most, len(scores) - 1))[:most]
        top = top[np.lexsort((top, -scores[top]))]
        return top, scores[top]


def terms_in(probes: Probes) -> set[int]:
    return {*probes.ranking.terms, *probes.judging.terms, *probes.exact}


def by_words(probes: Probes, chunks: Keywords, known: Statistics) -> tuple[Scores, Scores, Scores]:
    """Each chunk's BM25, its share of the rare identifiers, and that of the question's words."""
    words, coverage = chunks.score(probes.ranking.terms, known)
    if probes.judging is not probes.ranking:
        _, coverage = chunks.score(probes.judging.terms, known)
    rare = {term: 1.0 for term in probes.exact if 0 < known.spread[term] <= _RARE}
    return words, chunks.score(rare, known)[1] if rare else np.zeros_like(words), coverage


def best_of_all(
    probes: Probes, words: Words, rows: NDArray[np.intp], closeness: Scores
) -> tuple[NDArray[np.intp], Scores, Scores]:
    """Exact search: `rows` are all that the asker may read. Gives rows, scores and coverage."""
    allowed, documents = np.zeros(len(words.owners), bool), np.zeros(len(words.ids), bool)
    owners, terms = words.owners[rows], probes.ranking.terms
    allowed[rows] = documents[owners] = True
    known = words.of_chunks.statistics(terms_in(probes), allowed)
    own, identifiers, coverage = by_words(probes, words.of_chunks, known)
    whole, _ = words.of_documents.score(terms, words.of_documents.statistics(terms, documents))
    measures = Measures(closeness, own[rows], whole.take(owners), identifiers[rows], coverage[rows])
    top, scores = measures.best(map(Scale.of, measures[:3]))
    return rows[top], scores, measures.coverage[top]
