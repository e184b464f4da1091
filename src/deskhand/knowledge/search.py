"""Finds the passages that answer a question, among those that the caller may read."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import TypeVar

import numpy as np
from sqlalchemy import Connection
from sqlalchemy.exc import ProgrammingError

from deskhand.core.embedding import Embedder
from deskhand.core.errors import NotFoundError
from deskhand.core.people import Caller
from deskhand.core.reply import Citation
from deskhand.core.sentences import say
from deskhand.knowledge import sections
from deskhand.knowledge.access import Access
from deskhand.knowledge.across import Across, merged, with_both
from deskhand.knowledge.candidates import passages_in
from deskhand.knowledge.index import Index, Match
from deskhand.knowledge.judge import Judge, Level, Verdict
from deskhand.knowledge.query import Query, probes_for
from deskhand.models.cross_encoder import CrossEncoder
from deskhand.store import knowledge as store
from deskhand.store import passages
from deskhand.store.database import Database

T = TypeVar("T")

# A passage a little too weak to answer from is still worth listing.
_LISTED_FROM = 0.9


@dataclass(frozen=True, kw_only=True)
class Hit:
    collection: str
    source: str
    document_id: int
    chunk_index: int
    score: float
    """Orders the hits of one search."""
    relevance: float
    """At most 1, and comparable between searches."""
    title: str
    section: str
    content: str
    url: str
    restricted: bool
    changed_at: datetime | None = None

    def citation(self) -> Citation:
        return Citation(
            source=self.source,
            title=self.title,
            section=self.section,
            passage=self.content,
            url=self.url,
            changed_at=self.changed_at,
        )


@dataclass(frozen=True)
class Judgement:
    level: Level
    chance: float = 0
    """That the best passage answers."""
    answer: Hit | None = None
    """The whole section, when sure."""
    related: list[Hit] = field(default_factory=list)
    """Up to three sections, best first. When sure, the first is the answer's."""


class Search:
    def __init__(
        self,
        database: Database,
        embedder: Embedder,
        access: Access,
        min_relevance: float,
        reader: CrossEncoder | None = None,
        across: Across | None = None,
    ) -> None:
        self._database = database
        self._embedder = embedder
        self._access = access
        self._across = across
        self._min_relevance = min_relevance
        self._judge = Judge(embedder, reader, min_relevance)
        # The desk may ask before the agent does. People with the same rights share an entry.
        self._recent = lru_cache(maxsize=32)(self._judged)
        self._index: Index | None = None
        self._loading = threading.Lock()

    def find(
        self, caller: Caller, query: Query, k: int, collection: str | None = None
    ) -> list[Hit]:
        """At most `k` passages, best first, from one collection or all. It blocks."""
        return self._with_index(lambda index: self._find(index, caller, query, k, collection))

    def judge(self, caller: Caller, query: Query, collection: str | None = None) -> Judgement:
        """Whether the documents that this person may read answer the question. It blocks."""
        return self._with_index(lambda index: self._judgement(index, caller, query, collection))

    def section(
        self, caller: Caller, collection: str, source: str, section: str, position: int = 0
    ) -> Hit:
        """A section that was offered, or the document's start if that is gone. It blocks."""
        index = self._current_index()
        if found := index.document(caller, collection, source):
            entry, restricted = found
            with self._database.reading() as connection:
                best = passages.position_in(connection, entry.id, section, position) or 0
                match = Match(entry, best, 0, 1, restricted, np.empty(0, np.float32))
                if passage := passages_in(connection, [match]).get(match):
                    return self._whole(connection, self._hit(match, passage))
        raise NotFoundError(say("knowledge.article_gone"))

    def _find(
        self, index: Index, caller: Caller, query: Query, k: int, collection: str | None
    ) -> list[Hit]:
        readable = index.readable(caller, collection)
        if not readable.any() or not any(map(str.isalnum, query.text)):
            return []
        query, matches = self._with_language(query), []
        if query.is_english:
            matches = index.rank(probes_for(query, self._embedder), readable)
        if self._across:
            matches = merged(matches, self._across.ranked(query, index, readable))
        floor = _LISTED_FROM * self._min_relevance
        with self._database.reading() as connection:
            each = (passages_in(connection, [m]) for m in matches if m.relevance >= floor)
            return list(islice((self._hit(*found) for one in each for found in one.items()), k))

    def _judgement(
        self, index: Index, caller: Caller, query: Query, collection: str | None
    ) -> Judgement:
        readable = index.readable(caller, collection)
        if not readable.any() or not any(map(str.isalnum, query.text)):
            return Judgement("nothing")
        asked = self._with_language(replace(query, earlier=tuple(query.earlier)))
        if self._across and not self._across.is_settled(index):
            return self._judged(index, readable.tobytes(), asked)
        return self._recent(index, readable.tobytes(), asked)

    def _judged(self, index: Index, mask: bytes, query: Query) -> Judgement:
        def passages_of(matches: Sequence[Match]) -> dict[Match, store.Passage]:
            with self._database.reading() as connection:
                return passages_in(connection, matches)

        readable = np.frombuffer(mask, bool)
        verdict, asked = Verdict("nothing", 0, []), query.text
        if query.is_english:
            question, candidates = self._judge.gather(query, index, readable, passages_of)
            verdict, asked = self._judge.verdict(question, candidates), question.text
        if self._across and verdict.level != "sure":
            verdict = with_both(verdict, self._across.verdict(query, index, readable, passages_of))
        level, chance, best = verdict
        related = [self._hit(candidate.match, candidate.passage) for candidate in best]
        if level != "sure":
            return Judgement(level, chance, None, related)
        with self._database.reading() as connection:
            answer = self._whole(connection, related[0], asked)
        return Judgement(level, chance, answer, related)

    def _with_language(self, query: Query) -> Query:
        is_english = not self._across or self._across.is_english(query.text)
        return replace(query, is_english=is_english)

    def _whole(self, connection: Connection, hit: Hit, question: str = "") -> Hit:
        start, stop = max(hit.chunk_index - sections.REACH, 0), hit.chunk_index + sections.REACH
        around = passages.between(connection, hit.document_id, start, stop)
        if not around:
            return hit  # It went a moment ago.
        section, content = sections.quotation(around, hit.chunk_index - start, question)
        return replace(hit, section=section, content=content)

    def _with_index(self, work: Callable[[Index], T]) -> T:
        index = self._current_index()
        try:
            return work(index)
        except ProgrammingError:  # pgvector or its tables were dropped.
            return work(self._current_index(broken=index))

    def _current_index(self, broken: Index | None = None) -> Index:
        def is_current() -> bool:
            with self._database.reading() as connection:
                versions = store.versions(connection)
            index = self._index
            return index is not None and index is not broken and index.versions == versions

        # While one search loads the changes, the others make do with what was there.
        if not is_current() and self._loading.acquire(blocking=self._index in (None, broken)):
            try:
                if not is_current():
                    name = self._embedder.name
                    self._index = Index(self._database, self._access, name, self._index)
                    self._recent.cache_clear()
            finally:
                self._loading.release()
        assert self._index
        return self._index

    def _hit(self, match: Match, passage: store.Passage) -> Hit:
        document = match.document
        return Hit(
            collection=document.collection,
            source=document.source,
            document_id=document.id,
            chunk_index=match.position,
            score=round(match.score, 3),
            relevance=round(match.relevance, 3),
            title=passage.title,
            section=passage.section,
            content=passage.text,
            url=self._access.link(document.collection, document.source, passage.url),
            restricted=match.restricted,
            changed_at=document.changed_at,
        )
