"""Decides whether a passage answers a question, may help with it, or neither."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from typing import Literal, NamedTuple

import numpy as np

from deskhand.core.embedding import Embedder
from deskhand.knowledge import odds
from deskhand.knowledge.candidates import Candidate, PassagesOf, Question, question_of, shortlist
from deskhand.knowledge.evidence import (
    NO_LEAD,
    Evidence,
    at_a_glance,
    by_cross_encoder,
    on_reading,
)
from deskhand.knowledge.identifiers import Agreement, agreement, codes_among
from deskhand.knowledge.index import Index
from deskhand.knowledge.keywords import Mask
from deskhand.knowledge.meaning import Meaning
from deskhand.knowledge.query import MAX_CHARS, Query, probes_for
from deskhand.knowledge.spelling import respelled
from deskhand.models.cross_encoder import CrossEncoder

Level = Literal["sure", "unsure", "nothing"]

# The chances from which a passage is quoted, and from which any is offered: for a short question
# and for a long one. A long one has details that no measure checks, and that weaken them all.
_SURE, _WORTH_OFFERING = (0.6, 0.85), (0.24, 0.1)
_TERMS = (6, 12)
_CAUTION = 0.45
"""Where evidence is missing, the bar for quoting moves this share of the way to certainty."""
_OFFERED, _WORTH_A_PLACE, _NEAR = 3, 0.02, 0.45
_MOST_READ, _WORTH_READING = 4, 0.01
_PLAIN = 0.65
"""From this chance of one passage, the cross-encoder changed no answer in `knowledge_fit.py`."""


class Verdict(NamedTuple):
    level: Level
    chance: float
    best: list[Candidate]
    """Each from a section of its own."""


class Judge:
    def __init__(
        self, embedder: Embedder, reader: CrossEncoder | None, min_relevance: float
    ) -> None:
        self._embedder = embedder
        self._meaning = Meaning(embedder)
        self._reader = reader
        self._min_relevance = min_relevance

    def gather(
        self,
        query: Query,
        index: Index,
        readable: Mask,
        passages_of: PassagesOf,
    ) -> tuple[Question, list[Candidate]]:
        if reader := self._working_reader():
            spread = partial(index.spread, readable=readable)
            query = replace(query, text=respelled(query.text[:MAX_CHARS], reader.is_word, spread))
        probes = probes_for(query, self._embedder)
        candidates = shortlist(index.rank(probes, readable), probes, self._meaning, passages_of)
        return question_of(query, probes, index, readable), candidates

    def verdict(self, question: Question, candidates: Sequence[Candidate]) -> Verdict:
        weights = odds.FOLLOW_UP if question.earlier else odds.QUESTION
        evidence = at_a_glance(question, candidates)
        chances = odds.chances(evidence, weights.at_a_glance)
        close, reader = worth_reading(chances), self._working_reader()
        if not (close and reader):
            return decide(question, candidates, chances, self._min_relevance, was_read=bool(reader))
        likely = [candidates[n] for n in close]
        read = on_reading(question, likely, self._meaning)
        return decide_on_reading(
            question,
            [*likely, *(c for n, c in enumerate(candidates) if n not in close)],
            [evidence[n] | more for n, more in zip(close, read, strict=True)],
            partial(by_cross_encoder, question, likely, reader),
            weights.on_reading,
            self._min_relevance,
        )

    def _working_reader(self) -> CrossEncoder | None:
        return self._reader if self._reader and self._reader.is_ready() else None


def worth_reading(chances: Sequence[float]) -> list[int]:
    likeliest = sorted(range(len(chances)), key=lambda n: -chances[n])[:_MOST_READ]
    return [n for n in likeliest if chances[n] >= _WORTH_READING]


def decide_on_reading(
    question: Question,
    candidates: Sequence[Candidate],
    evidence: Sequence[Evidence],
    scored: Callable[[], Sequence[Evidence]],
    weights: odds.Weights,
    min_relevance: float,
) -> Verdict:
    """The evidence is for the first candidates. `scored` is asked only if there is any doubt."""

    def given(chances: Sequence[float]) -> Verdict:
        unread = [0] * (len(candidates) - len(chances))
        return decide(question, candidates, [*chances, *unread], min_relevance, was_read=True)

    # A follow-up's own words say too little for any passage to be plainly the one.
    if not question.earlier:
        unscored = odds.chances([one | NO_LEAD for one in evidence], weights)
        if max(unscored, default=0) >= _PLAIN and (verdict := given(unscored)).level == "sure":
            return verdict
    whole = [one | scores for one, scores in zip(evidence, scored(), strict=True)]
    return given(odds.chances(whole, weights))


def decide(
    question: Question,
    candidates: Sequence[Candidate],
    chances: Sequence[float],
    min_relevance: float,
    *,
    was_read: bool,
) -> Verdict:
    sections: dict[tuple[int, str], float] = defaultdict(float)
    best: dict[tuple[int, str], Candidate] = {}
    for chance, c in sorted(zip(chances, candidates, strict=True), key=lambda pair: -pair[0]):
        if _is_relevant(question, c, min_relevance):
            sections[c.place] += chance
            best.setdefault(c.place, c)

    def backed(place: tuple[int, str]) -> float:
        """As far as the question only names the document, any of its sections would do."""
        others = sum(sections[p] for p in sections if p[0] == place[0] and p != place)
        title = question.share_in(best[place].title_terms)
        return sections[place] + others * title

    ranked = sorted(sections, key=lambda place: -sections[place])
    chance = backed(ranked[0]) if ranked else 0
    likely = []
    if sum(sections.values()) >= _for_length(question, _WORTH_OFFERING):
        likely = [place for place in ranked if sections[place] >= _WORTH_A_PLACE]
    # Among many similar documents none stands out, and yet one of them may well answer.
    near = [place for place in ranked if best[place].closeness >= _NEAR]
    chosen = list(dict.fromkeys([*_firsts(likely), *likely, *_firsts(near)]))[:_OFFERED]
    if not (offered := [best[place] for place in ranked if place in chosen]):
        return Verdict("nothing", chance, [])
    is_sure = chance >= _bar(question, offered[0], was_read=was_read)
    return Verdict("sure" if is_sure else "unsure", chance, offered)


def _firsts(places: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first of each document, so that each gets a place before any gets a second."""
    return [p for n, p in enumerate(places) if all(p[0] != other[0] for other in places[:n])]


def _is_relevant(question: Question, candidate: Candidate, min_relevance: float) -> bool:
    codes = codes_among(question.identifiers)
    labelled = agreement(codes, candidate.labels)
    if labelled is Agreement.OTHER and codes.keys().isdisjoint(candidate.identifiers):
        return False
    return labelled is Agreement.SAME or candidate.match.relevance >= min_relevance


def _for_length(question: Question, bars: tuple[float, float]) -> float:
    return float(np.interp(len(question.rarity), _TERMS, bars))


def _bar(question: Question, best: Candidate, *, was_read: bool) -> float:
    is_on_a_rival = agreement(question.identifiers, best.identifiers) is Agreement.OTHER
    says_nothing_new = best.is_given and not question.share_in(best.own_terms)
    if is_on_a_rival or says_nothing_new:
        return inf
    bar = _for_length(question, _SURE)
    # Any passage on its topic scores well for a follow-up. Below this bar, half don't answer.
    return bar + _CAUTION * (1 - bar) if question.earlier or not was_read else bar
