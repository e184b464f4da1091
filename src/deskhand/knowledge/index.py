"""The documents at one moment: who may read each, and the best of their chunks for a question."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection

from deskhand.core.embedding import Vectors
from deskhand.core.errors import ConflictError
from deskhand.core.people import Caller
from deskhand.knowledge.access import Access, Audience
from deskhand.knowledge.in_database import InDatabase, Limits
from deskhand.knowledge.in_memory import InMemory
from deskhand.knowledge.keywords import Ids, Mask
from deskhand.knowledge.query import Probes
from deskhand.knowledge.ranking import Chunks
from deskhand.store import knowledge as store
from deskhand.store import marks, vector_tables
from deskhand.store.database import Database
from deskhand.store.vectors import Space

_COVERAGE_SHARE = 0.25
"""Of relevance. The rest is closeness in meaning."""
_REPEAT_COST = 0.3
"""A document's further passages give up this share of the best score, to make room for others."""
LIMITS = Limits()


@dataclass(frozen=True)
class Match:
    document: store.Entry
    position: int
    score: float
    relevance: float
    restricted: bool
    vector: Vectors = field(compare=False, repr=False)
    plain_score: float = 0
    """Its score before other passages of its document pushed it down."""


class OtherEmbedderError(ConflictError):
    def __init__(self, collection: str, theirs: str, ours: str) -> None:
        super().__init__(
            f"The collection {collection} was indexed with {theirs}, but the settings name {ours}. "
            f"Change them back, or run `deskhand knowledge reindex --collection {collection}`."
        )


class Index:
    """A snapshot, which never changes once it is loaded. A mask has its documents by id."""

    def __init__(
        self,
        database: Database,
        access: Access,
        embedder: str,
        before: "Index | None" = None,
        limits: Limits = LIMITS,
    ) -> None:
        self._database = database
        self._embedder = embedder
        self._limits = limits
        self._foreign: dict[Audience, str] = {}
        numbers: dict[Audience, int] = {}
        ids: list[int] = []
        audiences: list[int] = []
        with database.snapshot() as connection:
            self.versions = store.versions(connection)
            self._restored_at = marks.get(connection, "restored_at")
            for entry, audience, alike in access.audiences_in_bulk(connection):
                if entry.embedder == embedder:
                    ids += alike
                    audiences += [numbers.setdefault(audience, len(numbers))] * len(alike)
                else:
                    self._foreign[audience] = entry.embedder
            self._chunks: Chunks = self._load(connection, Space(embedder), before)
        order = np.argsort(ids)
        self._ids: Ids = np.array(ids, np.int64)[order]
        self._audiences = list(numbers)
        self._audience_numbers = np.array(audiences, np.int32)[order]

    def with_second_vectors(self, embedder: str, before: "Index | None") -> "Index":
        """The same documents, with the multilingual vectors in place of their own."""
        other = copy(self)
        with self._database.snapshot() as connection:
            other._chunks = self._load(connection, Space(embedder, is_second=True), before)
        return other

    def readable(self, caller: Caller, collection: str | None) -> Mask:
        """The documents that this person may read, in one collection or in all."""

        def is_open(audience: Audience) -> bool:
            return collection in (None, audience.collection) and audience.admits(caller)

        if foreign := next(filter(is_open, self._foreign), None):
            raise OtherEmbedderError(foreign.collection, self._foreign[foreign], self._embedder)
        return np.array(list(map(is_open, self._audiences)), dtype=bool)[self._audience_numbers]

    def document(
        self, caller: Caller, collection: str, source: str
    ) -> tuple[store.Entry, bool] | None:
        """A document that this person may read, and whether it is restricted."""
        with self._database.reading() as connection:
            entry = store.entry(connection, collection, source)
        if entry and entry.id in self._ids and (audience := self._audience(entry)).admits(caller):
            return entry, bool(audience.requirements)
        return None

    def among(self, document_ids: Sequence[int] | Ids) -> Mask:
        return np.isin(self._ids, document_ids)

    def covered(self) -> Mask:
        """The documents that have vectors."""
        return self.among(self._chunks.ids)

    def only(self, matches: Iterable[Match], documents: Mask) -> list[Match]:
        return [match for match in matches if documents[self._ids.searchsorted(match.document.id)]]

    def chunks(self, readable: Mask) -> int:
        return self._chunks.count(self._ids[readable])

    def spread(self, terms: Iterable[int], readable: Mask) -> dict[int, int]:
        """How many readable chunks have each term."""
        return self._chunks.spread(terms, self._ids[readable])

    def rank(self, probes: Probes, readable: Mask) -> list[Match]:
        """The best chunks of the readable documents, best first."""
        ranked = self._chunks.best(probes, self._ids[readable])
        with self._database.reading() as connection:
            entries = store.entries_by_id(connection, {chunk.key >> 32 for chunk in ranked})
        matches = []
        restricted = {one.id: bool(self._audience(one).requirements) for one in entries.values()}
        seen: Counter[int] = Counter()
        best_copy: dict[str, int] = {}
        for key, score, coverage, vector in ranked:
            if not (entry := entries.get(key >> 32)):
                continue  # It went after the index was loaded.
            if entry.wording and best_copy.setdefault(entry.wording, entry.id) != entry.id:
                continue
            cost = _REPEAT_COST * ranked[0].score * min(seen[entry.id], 2)
            seen[entry.id] += 1
            closeness = float(vector @ probes.judging.vector)
            relevance = _COVERAGE_SHARE * coverage + (1 - _COVERAGE_SHARE) * closeness
            position, is_restricted = key & 0xFFFFFFFF, restricted[entry.id]
            matches.append(
                Match(entry, position, score - cost, relevance, is_restricted, vector, score)
            )
        return sorted(matches, key=lambda match: -match.score)

    def _audience(self, entry: store.Entry) -> Audience:
        return self._audiences[int(self._audience_numbers[self._ids.searchsorted(entry.id)])]

    def _load(self, connection: Connection, space: Space, before: "Index | None") -> Chunks:
        # A restore gives old ids to other documents.
        old = before._chunks if before and before._restored_at == self._restored_at else None
        if tables := vector_tables.ready(connection, space):
            same = old if isinstance(old, InDatabase) else None
            return InDatabase(self._database, connection, tables, same, self._limits)
        return InMemory(connection, space, old if isinstance(old, InMemory) else None)
