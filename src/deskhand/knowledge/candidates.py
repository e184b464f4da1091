"""Picks the few passages that are worth judging, and puts the question in the judge's terms."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import log1p

from sqlalchemy import Connection

from deskhand.core.embedding import Vectors
from deskhand.knowledge.identifiers import Identifiers, identifiers_in, title_with_number
from deskhand.knowledge.index import Index, Match
from deskhand.knowledge.keywords import Mask
from deskhand.knowledge.meaning import Meaning
from deskhand.knowledge.query import Probes, Query, own_texts
from deskhand.knowledge.sections import row_names
from deskhand.knowledge.words import readable, terms_of
from deskhand.store import passages
from deskhand.store.knowledge import Passage

PassagesOf = Callable[[Sequence[Match]], dict[Match, Passage]]
"""In their order, and without those that went after the index was loaded."""

_PASSAGES, _DOCUMENTS, _BESIDE = 4, 4, 4
_COPY = 0.97
"""Passages of two documents that are this close say the same, and are no rivals."""
_IMAGINED = 20
"""Chunks that have none of the words. They keep rarity meaningful in a tiny library."""
# The same few passages are candidates for most questions.
_terms_of, _identifiers_in = lru_cache(1024)(terms_of), lru_cache(1024)(identifiers_in)
_readable, _title_with_number = lru_cache(512)(readable), lru_cache(512)(title_with_number)


@dataclass(frozen=True, kw_only=True)
class Question:
    text: str
    vector: Vectors
    rarity: Mapping[int, float]
    """Of each of its terms. One that no document has is the rarest."""
    chunks: int
    """How many the asker may read."""
    earlier: Sequence[str]
    """The questions before it, if it is a follow-up."""

    @cached_property
    def identifiers(self) -> Identifiers:
        return identifiers_in(self.text)

    def share_in(self, terms: Container[int]) -> float:
        whole = sum(self.rarity.values())
        return sum(worth for term, worth in self.rarity.items() if term in terms) / (whole or 1)


@dataclass(frozen=True)
class Candidate:
    match: Match
    passage: Passage
    closeness: float
    """In meaning, to the question alone."""
    topic: float = 0
    """The same to the questions before a follow-up."""
    is_beside: bool = False
    """It is in the document that those questions led to."""
    is_given: bool = False
    """It is in the very section."""

    @property
    def place(self) -> tuple[int, str]:
        return self.match.document.id, self.passage.section

    @cached_property
    def headings(self) -> str:
        title = _title_with_number(self.passage.title, self.match.document.source)
        return "\n".join(filter(None, [title, self.passage.section]))

    @cached_property
    def text(self) -> str:
        return f"{self.headings}\n{_readable(self.passage.text)}"

    @cached_property
    def terms(self) -> Container[int]:
        return _terms_of(self.text)

    @property
    def title_terms(self) -> Container[int]:
        return _terms_of(self.passage.title)

    @property
    def heading_terms(self) -> Container[int]:
        return _terms_of(self.headings)

    @cached_property
    def own_terms(self) -> Container[int]:
        """Without the title's, which every section of the document has."""
        return _terms_of(f"{self.passage.section}\n{_readable(self.passage.text)}")

    @cached_property
    def labels(self) -> Identifiers:
        """Those in its headings and in the names of its rows, which say what it is about."""
        return _identifiers_in(f"{self.headings}\n{row_names(self.passage.text)}")

    @cached_property
    def identifiers(self) -> Identifiers:
        return {**_identifiers_in(self.text, is_prose=True), **self.labels}


def question_of(query: Query, probes: Probes, index: Index, allowed: Mask) -> Question:
    terms = probes.own.terms
    spread, total = index.spread(terms, allowed), index.chunks(allowed)
    return Question(
        text=own_texts(query.text)[0],
        vector=probes.own.vector,
        rarity={t: terms[t] * log1p((total + _IMAGINED - n) / (n + 1)) for t, n in spread.items()},
        chunks=total,
        earlier=query.earlier if probes.topic else (),
    )


def passages_in(connection: Connection, matches: Sequence[Match]) -> dict[Match, Passage]:
    found = passages.at_each(connection, [(m.document.id, m.position) for m in matches])
    return {match: passage for match, passage in zip(matches, found, strict=True) if passage}


def shortlist(
    ranked: Sequence[Match],
    probes: Probes,
    meaning: Meaning,
    passages_of: PassagesOf,
) -> list[Candidate]:
    own, matches = probes.own.vector, sorted(ranked, key=lambda match: -match.plain_score)

    def candidates(picked: Sequence[Match]) -> list[Candidate]:
        found = passages_of(list(dict.fromkeys(picked))).items()
        return [Candidate(m, p, meaning.closeness(m.vector, own)) for m, p in found]

    if not probes.topic or not matches:
        return candidates(_picked(matches))
    topic = probes.topic.vector
    given = max(matches, key=lambda match: float(match.vector @ topic))
    beside = [match for match in matches if match.document == given.document]
    beside.sort(key=lambda match: -float(match.vector @ own))
    last = passages_of([given]).get(given)
    return [
        replace(
            c,
            topic=meaning.closeness(c.match.vector, topic),
            is_beside=c.match.document == given.document,
            is_given=last is not None and c.place == (given.document.id, last.section),
        )
        for c in candidates(_picked(matches) + beside[:_BESIDE])
    ]


def _picked(matches: Sequence[Match]) -> list[Match]:
    """The best passages, and the best of each of the best documents."""
    picked: list[Match] = []
    for match in matches:
        others = [other for other in picked if other.document != match.document]
        if any(match.vector @ other.vector >= _COPY for other in others):
            continue
        if len(picked) < _PASSAGES or len(others) == len(picked):
            picked.append(match)
        if len(picked) >= _PASSAGES and len({one.document for one in picked}) >= _DOCUMENTS:
            break
    return picked
