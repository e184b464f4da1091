"""Judges passages for a question in another language than theirs, or than English."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import exp

from deskhand.knowledge.candidates import Candidate, PassagesOf
from deskhand.knowledge.identifiers import Agreement, agreement, identifiers_in
from deskhand.knowledge.index import Index, Match
from deskhand.knowledge.judge import Verdict
from deskhand.knowledge.keywords import Mask
from deskhand.knowledge.query import Query, own_texts, probes_for
from deskhand.knowledge.second_vectors import SecondVectors
from deskhand.models.cross_encoder import CrossEncoder

_READ, _OFFERED = 6, 3
_EARLIER_CHARS = 100
# A logistic model in which "none of them" is one of the choices, as in `odds`. It was fitted
# on the questions of the tune halves in benchmarks/messages.
_BASE, _READING, _RELEVANCE, _SCORE, _HEADING = -2.76, 0.42, 1.12, 0.68, 6.45
_SURE, _WORTH_OFFERING, _WORTH_A_PLACE = 0.75, 0.4, 0.03
_UNREAD = -5.0
"""A middling score, for when there is no cross-encoder."""
_PATIENCE_SECONDS = 20


@dataclass(frozen=True)
class Across:
    vectors: SecondVectors
    reader: CrossEncoder | None
    is_english: Callable[[str], bool]
    """Of a question."""

    def ranked(self, query: Query, index: Index, readable: Mask) -> list[Match]:
        """For English, only among the documents that English search can't read."""
        view = self.vectors.view(index, 0 if query.is_english else _PATIENCE_SECONDS)
        allowed = readable & (view.foreign if query.is_english else view.covered)
        if not allowed.any():
            return []
        probes = probes_for(query, self.vectors.embedder)
        # Ranked among all, because a score says how far a passage stands out from the rest.
        matches = view.index.rank(probes, readable & view.covered)
        return matches if not query.is_english else view.index.only(matches, allowed)

    def is_settled(self, index: Index) -> bool:
        """Whether the same question would be judged the same later."""
        return bool(self.vectors.view(index, 0).covered.all())

    def verdict(
        self,
        query: Query,
        index: Index,
        readable: Mask,
        passages_of: PassagesOf,
    ) -> Verdict:
        best = sorted(self.ranked(query, index, readable), key=lambda match: -match.plain_score)
        found = passages_of(best[:_READ]).items()
        candidates = [Candidate(match, p, match.relevance) for match, p in found]
        if not candidates:
            return Verdict("nothing", 0, [])
        reader = self.reader if self.reader and self.reader.is_ready() else None
        earlier = query.earlier[-2:] if query.is_follow_up else ()
        asked = " ".join([*(text[:_EARLIER_CHARS] for text in earlier), own_texts(query.text)[0]])
        question, *headings = self.vectors.embedder.embed(
            [asked, *(c.headings or "?" for c in candidates)]
        )
        odds = [
            _odds(c.match, reader.score(asked, c.text) if reader else _UNREAD, heading @ question)
            for c, heading in zip(candidates, headings, strict=True)
        ]
        sections: dict[tuple[int, str], tuple[float, Candidate]] = {}
        for own, c in sorted(zip(odds, candidates, strict=True), key=lambda pair: -pair[0]):
            chance, first = sections.get(c.place, (0, c))
            sections[c.place] = chance + own / (1 + sum(odds)), first
        ranked = sorted(sections.values(), key=lambda pair: -pair[0])
        chance, first = ranked[0]
        offered = [c for own, c in ranked if own >= _WORTH_A_PLACE][:_OFFERED]
        if sum(odds) / (1 + sum(odds)) < _WORTH_OFFERING or not offered:
            return Verdict("nothing", chance, [])
        is_on_a_rival = agreement(identifiers_in(query.text), first.identifiers) is Agreement.OTHER
        # What came before would carry any follow-up to the passage that was just quoted.
        is_sure = chance >= _SURE and reader and not (is_on_a_rival or earlier)
        return Verdict("sure" if is_sure else "unsure", chance, offered)


def merged(english: Sequence[Match], foreign: Sequence[Match]) -> list[Match]:
    """Each passage once, with its better score."""
    best: dict[tuple[int, int], Match] = {}
    for match in sorted([*english, *foreign], key=lambda match: -match.score):
        best.setdefault((match.document.id, match.position), match)
    return list(best.values())


def with_both(english: Verdict, foreign: Verdict) -> Verdict:
    """For an English question that no English passage surely answers."""
    if foreign.level == "nothing":
        return english
    if foreign.level == "sure":
        return foreign
    first, second = sorted([english, foreign], key=lambda verdict: -verdict.chance)
    both = [*first.best[:2], *second.best[:1], *first.best[2:], *second.best[1:]]
    return Verdict("unsure", first.chance, list({c.place: c for c in both}.values())[:_OFFERED])


def _odds(match: Match, reading: float, heading: float) -> float:
    ranking = _RELEVANCE * match.relevance + _SCORE * match.plain_score
    return exp(_BASE + _READING * reading + _HEADING * heading + ranking)
