"""Chunks that stay in PostgreSQL, where pgvector searches them.

A score says how far a chunk stands out from all that the asker may read. Where that is little,
every chunk is scored. Where it is much, the indexes name the candidates, and a sample stands for
the rest. Only the words of a few samples are kept here, so memory doesn't grow with the chunks.
"""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import lru_cache, partial
from math import sqrt
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.core.embedding import Vectors
from deskhand.knowledge import ranking
from deskhand.knowledge.keywords import Ids, Keywords, Mask, Scores, Statistics, Words
from deskhand.knowledge.query import Probes
from deskhand.knowledge.ranking import Measures, ModelChangedError, Ranked, Scale
from deskhand.store import vector_search as store
from deskhand.store.database import Database
from deskhand.store.vector_tables import Tables

P = ParamSpec("P")
T = TypeVar("T")

_SAMPLES, _SAMPLED_VECTORS = 6, 2000
_NEAREST, _BY_WORDS = 400, 250
_ENOUGH = 150
"""Of the nearest, where more would cost more: among fewer chunks, these reach as far."""
_SELDOM = 3
"""A term that at most so many of the sample's chunks have is always counted, never estimated."""
_LOOKED_UP = 0.012
"""A question's rarest terms are looked up, until they are in this share of the chunks."""
_USUAL_SATURATION = 0.5
"""The share of its worth that a term adds to the BM25 of a row that has it."""


class Limits(NamedTuple):
    """In readable chunks."""

    sample: int = 24_000
    """Up to so many, search is exact."""
    scan: int = 15_000
    """Comparing so many vectors takes as long as one pass through the graph."""


class _Sample(NamedTuple):
    words: Words
    vectors: Vectors
    """Of some of its chunks. None where it is all that the asker may read."""


class InDatabase:
    def __init__(
        self,
        database: Database,
        connection: Connection,
        tables: Tables,
        before: "InDatabase | None",
        limits: Limits,
    ) -> None:
        self._database = database
        self._tables = tables
        self._limits = limits
        self.ids, self._sizes = store.sizes(connection, tables)
        # By a hash of the id, so that a change elsewhere leaves a sample as it is.
        self._shuffled = np.argsort(self.ids * 2654435761 % 2**32)
        self._samples: Callable[[bytes, bool], _Sample] = (
            before._samples
            if before and before._tables == tables
            else lru_cache(_SAMPLES)(partial(_read_sample, database, tables))
        )

    def count(self, readable: Ids) -> int:
        return int(self._sizes[np.isin(self.ids, readable)].sum())

    def spread(self, terms: Iterable[int], readable: Ids) -> dict[int, int]:
        theirs = np.isin(self.ids, readable)
        total, words = int(self._sizes[theirs].sum()), self._sample(theirs).words
        allowed = words.allowed(readable)
        sampled = words.of_chunks.spread(terms, allowed)
        if total <= self._limits.sample:
            return sampled
        spread = _scaled(sampled, total, len(allowed))
        if seldom := [term for term, having in sampled.items() if having <= _SELDOM]:
            hits = self._read(store.with_words, self._tables, seldom, store.Readable(readable))
            spread |= _counted(seldom, hits["term"])
        return spread

    def best(self, probes: Probes, readable: Ids) -> list[Ranked]:
        theirs = np.isin(self.ids, readable)
        if not (total := int(self._sizes[theirs].sum())):
            return []
        if len(probes.ranking.vector) != self._tables.width:
            raise ModelChangedError(self._tables.space.embedder)
        sample = self._sample(theirs)
        if total <= self._limits.sample:
            return self._read(self._of_all, probes, readable, sample.words)
        # The server answers two queries at once. No connection is held while another is awaited.
        with ThreadPoolExecutor(1, "search") as beside:
            own = store.Readable(self.ids[theirs])
            return self._of_candidates(beside, probes, own, sample, total)

    def _read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self._database.reading() as connection:
            store.prepare(connection)
            return query(connection, *args, **kwargs)

    def _sample(self, theirs: Mask) -> _Sample:
        """Of whole documents. A small library is one sample, which all its readers share."""
        if self._sizes.sum() <= self._limits.sample:
            return self._samples(self.ids.tobytes(), False)
        places = self._shuffled[theirs[self._shuffled]]
        totals = np.cumsum(self._sizes[places])
        chosen = self.ids[np.sort(places[: totals.searchsorted(self._limits.sample) + 1])]
        return self._samples(chosen.tobytes(), bool((totals > self._limits.sample).any()))

    def _of_all(
        self, connection: Connection, probes: Probes, readable: Ids, words: Words
    ) -> list[Ranked]:
        found = store.closeness(connection, self._tables, probes.ranking.vector, readable)
        rows = np.flatnonzero(words.allowed(readable))
        _, here, there = np.intersect1d(words.keys(rows), found["key"], True, return_indices=True)
        if not len(here):
            return []  # They went a moment ago.
        closeness = found["closeness"][there].astype(np.float32)
        top, scores, coverage = ranking.best_of_all(probes, words, rows[here], closeness)
        keys = words.keys(top)
        vectors = {c.key: c.vector for c in store.chunks(connection, self._tables, keys)}
        best = zip(keys.tolist(), scores.tolist(), coverage.tolist(), strict=True)
        return [Ranked(*one, vectors[one[0]]) for one in best if one[0] in vectors]

    def _of_candidates(
        self,
        beside: Executor,
        probes: Probes,
        readable: store.Readable,
        sample: _Sample,
        total: int,
    ) -> list[Ranked]:
        vector, query, terms = probes.ranking.vector, probes.ranking.terms, ranking.terms_in(probes)
        nearest = beside.submit(self._read, self._nearest, vector, readable, total)
        words = sample.words
        in_chunks = words.of_chunks.statistics(terms, np.ones(len(words.owners), bool))
        in_documents = words.of_documents.statistics(terms, np.ones(len(words.ids), bool))
        rare = _rarest(in_chunks)
        hits = self._read(store.with_words, self._tables, rare, readable, vector)
        in_chunks = _of_the_whole(in_chunks, total, _counted(rare, hits["term"]))
        pairs = np.unique(hits["key"] >> 32 << 32 | hits["term"])
        having = _counted(rare, pairs & 0xFFFFFFFF)
        in_documents = _of_the_whole(in_documents, len(readable.ids), having)
        scales = (
            Scale.of(_closeness(sample.vectors, vector)),
            _scale(words.of_chunks, query, in_chunks, slice(None)),
            _scale(words.of_documents, query, in_documents, words.owners),
        )
        promising = _promising(hits, scales, in_chunks.worths(query), in_documents.worths(query))
        keys = np.append(nearest.result(), promising)
        of_owners = beside.submit(
            self._read, store.terms_of_documents, self._tables, np.unique(keys >> 32)
        )
        if not (chunks := self._read(store.chunks, self._tables, keys)):
            return []
        ids, owners = np.unique([chunk.key >> 32 for chunk in chunks], return_inverse=True)
        whole = of_owners.result()
        of_documents = Keywords.of([whole.get(one, b"") for one in ids.tolist()], terms)
        of_chunks = Keywords.of([chunk.terms for chunk in chunks], terms)
        own, identifiers, coverage = ranking.by_words(probes, of_chunks, in_chunks)
        closeness = _closeness(np.stack([chunk.vector for chunk in chunks]), vector)
        around = of_documents.score(query, in_documents)[0].take(owners)
        top, scores = Measures(closeness, own, around, identifiers, coverage).best(scales)
        return [
            Ranked(chunks[n].key, score, float(coverage[n]), chunks[n].vector)
            for n, score in zip(top.tolist(), scores.tolist(), strict=True)
        ]

    def _nearest(
        self, connection: Connection, vector: Vectors, readable: store.Readable, total: int
    ) -> Ids:
        asked, keys = (connection, self._tables, vector, readable), np.empty(0, np.int64)
        if total > self._limits.scan:
            keys = store.nearest_in_one_pass(*asked, _NEAREST)
        # The less near the question is open to this reader, the further the graph must be walked.
        passes = _ENOUGH / (len(keys) + 1)
        if len(keys) < _ENOUGH and total > passes * self._limits.scan:
            keys = store.nearest(*asked, _ENOUGH)
        return keys if len(keys) >= _ENOUGH else store.nearest_of_all(*asked, _ENOUGH)


def _read_sample(database: Database, tables: Tables, ids: bytes, with_vectors: bool) -> _Sample:
    with database.snapshot() as connection:
        store.prepare(connection)
        words = Words.of(store.terms_of_chunks(connection, np.frombuffer(ids, np.int64)))
        rows = np.arange(
            0, len(words.owners) * with_vectors, len(words.owners) // _SAMPLED_VECTORS + 1
        )
        vectors = [chunk.vector for chunk in store.chunks(connection, tables, words.keys(rows))]
    return _Sample(words, np.array(vectors, np.float32).reshape(-1, tables.width))


def _closeness(vectors: Vectors, vector: Vectors) -> Scores:
    """After `@`, BLAS's threads would spin for longer than the whole search takes."""
    closeness: Scores = np.einsum("ij,j", vectors, vector)
    return closeness


def _rarest(sampled: Statistics) -> set[int]:
    rare, spent = set(), 0
    for term, having in sorted(sampled.spread.items(), key=lambda pair: pair[1]):
        spent += having
        if having <= _SELDOM or spent <= _LOOKED_UP * sampled.total:
            rare.add(term)
    return rare


def _counted(terms: Iterable[int], found: NDArray[np.integer]) -> dict[int, int]:
    counts = dict(np.transpose(np.unique(found, return_counts=True)).tolist())
    return {term: counts.get(term, 0) for term in terms}


def _scaled(spread: Mapping[int, int], total: int, sampled: int) -> dict[int, int]:
    return {term: round(having * total / (sampled or 1)) for term, having in spread.items()}


def _of_the_whole(sampled: Statistics, total: int, counted: dict[int, int]) -> Statistics:
    spread = _scaled(sampled.spread, total, sampled.total) | counted
    return Statistics(total, sampled.mean_length, spread)


def _scale(
    sample: Keywords,
    query: Mapping[int, float],
    known: Statistics,
    rows: NDArray[np.int32] | slice,
) -> Scale:
    """The sample's, mended for the terms that were counted: it has those only by chance."""
    scores, _ = sample.score(query, known)
    worths = known.worths(query)
    sampled = sample.spread(worths, np.ones(len(scores), bool))
    adds = _USUAL_SATURATION * np.array(list(worths.values()))
    shares = np.array([known.spread[term] for term in worths]) / known.total
    lacking = shares - np.array(list(sampled.values())) / len(scores)
    variance = float(scores[rows].var() + lacking @ adds**2)
    # Mending can take too much away. At the least, each term varies by itself.
    least = float(shares * (1 - shares) @ adds**2) / 2
    return Scale(float(scores[rows].mean() + lacking @ adds), sqrt(max(variance, least)))


def _promising(
    hits: NDArray[Any],
    scales: tuple[Scale, Scale, Scale],
    in_chunk: Mapping[int, float],
    in_document: Mapping[int, float],
) -> Ids:
    """The chunks that would score best, if the rare terms were their only words."""
    if not len(hits):
        return np.empty(0, np.int64)
    keys, first, chunk = np.unique(hits["key"], return_index=True, return_inverse=True)
    terms, term = np.unique(hits["term"], return_inverse=True)

    def words(worths: Mapping[int, float]) -> Scores:
        adds = np.array([_USUAL_SATURATION * worths.get(one, 0) for one in terms.tolist()])
        return np.bincount(chunk, adds[term]).astype(np.float32)

    none, closeness = np.zeros(len(keys), np.float32), hits["closeness"][first].astype(np.float32)
    measures = Measures(closeness, words(in_chunk), words(in_document), none, none)
    return keys[measures.best(scales, _BY_WORDS)[0]].astype(np.int64)
