"""Finds the separate requests in one message, such as "unlock SAP and order me a phone"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from deskhand.core.embedding import Embedder
from deskhand.core.reading import (
    CANNOT_SIGN_IN,
    EMERGENCY,
    FALSE_ALARM,
    KINDS,
    LEAVER,
    NO,
    NO_HARM_DONE,
    NONE_OF_THESE,
    ORDER,
    QUESTION,
    RAISE_PRIORITY,
    REMEMBER,
    STARTER,
    TROUBLE,
    Intent,
)
from deskhand.core.reply import OFFER_PERSON, OFFER_TICKET
from deskhand.understanding.clauses import Clause, clauses_of, own_words
from deskhand.understanding.odds import Odds, kin

EMERGENCY_FROM = 0.45
"""A missed emergency costs more than a false alarm, which one press takes back."""
_EMERGENCY_IN_CLAUSE, _HINT_IN_WHOLE = 0.8, 0.1
_EMERGENCY_IN_REST = 0.6
_REQUEST_FROM = 0.75
_BESIDE_EMERGENCY_FROM = 0.9
_EMERGENCY_IN_CLAUSE_ALONE = 0.97
_DENIAL_FROM, _OUTWEIGHS_DENIAL = 0.2, 0.9
_FACT_FROM = 0.4
_OTHER_SUBJECT = 0.3
_BARE_WORDS, _OUTWEIGHS_BARE = 2, 0.85
_ASIDE_WORDS, _OUTWEIGHS_ASIDE = 5, 0.98
MOST_REQUESTS = 4
_TAKE_ANY_PROBLEM = (OFFER_TICKET.intent, OFFER_PERSON.intent)
ACCOUNT_NEEDS = {"password", "unlock_account", CANNOT_SIGN_IN}
""" "I'm locked out and need a new password" is one need, said twice."""


class Part(NamedTuple):
    text: str
    odds: Odds


class _Head(NamedTuple):
    """A clause that asks for something by itself."""

    clause: Clause
    odds: Odds
    intent: Intent


@dataclass(frozen=True)
class Parts:
    weigh: Callable[[str], Odds]
    leans_on_context: Callable[[str], bool]
    embedder: Embedder

    def of(self, text: str) -> tuple[list[Part], list[str]]:
        """The requests, and the clauses that may state a fact about the writer."""
        whole, clauses = self.weigh(own_words(text)), clauses_of(text)
        weighed = [(c, self.weigh(c.text)) for c in clauses] if len(clauses) > 1 else []
        about_self = [c.text for c, odds in weighed if odds.of(REMEMBER) >= _FACT_FROM]
        of_clauses = [odds for _, odds in weighed]
        if _is_denied(of_clauses):
            whole = _short_of_emergency(whole)
        elif emergency := _emergency(whole, of_clauses) or self._in_rest(weighed):
            return [Part(text, emergency), *self._beside_emergency(text, whole, weighed)], []
        # Embeddings hardly see a "don't", so what somebody doesn't want would pick the tool.
        wanted = [(c, odds) for c, odds in weighed if odds.of(NO) < _REQUEST_FROM]
        if 0 < len(wanted) < len(weighed):
            whole = self.weigh(", ".join(clause.text for clause, _ in wanted))
        heads = self._distinct([h for h in _heads(wanted) if not self.leans_on_context(h[0].text)])
        if len(heads) > 1 and not any(clause.is_joined for clause in clauses):
            heads = [head for head in heads if not _is_reason(head, whole)] or heads
        if len(heads) > 1:
            starts = [0, *(head.clause.start for head in heads[1:])]
            ends = [max(c.end for c in clauses if c.end <= start) for start in starts[1:]]
            spans = zip(starts, [*ends, len(text)], heads, strict=True)
            return [Part(text[start:end], head.odds) for start, end, head in spans], about_self
        if heads and heads[0].intent.name != TROUBLE and whole.chance < _REQUEST_FROM:
            whole = whole.mixed(heads[0].odds)  # Greetings and reasons blur what a letter asks for.
        return [Part(text, whole)], about_self

    def _in_rest(self, weighed: Sequence[tuple[Clause, Odds]]) -> Odds | None:
        """A question, or a request such as "also reset my password", can drown the rest."""
        asking = [
            h.clause for h in _heads(weighed) if h.intent.served_by == "tool" or _is_question(h)
        ]
        told = [clause.text for clause, _ in weighed if clause not in asking]
        is_over = any(odds.of(FALSE_ALARM) >= _EMERGENCY_IN_REST for _, odds in weighed)
        if is_over or not (asking and told):
            return None
        rest = self.weigh(", ".join(told))
        return rest if rest.of(EMERGENCY) >= _EMERGENCY_IN_REST else None

    def _beside_emergency(
        self, text: str, whole: Odds, weighed: Sequence[tuple[Clause, Odds]]
    ) -> list[Part]:
        """Its steps and its ticket answer "what now?" and "help", but not "order me another"."""
        urgent = max(weighed, key=lambda pair: pair[1].of(EMERGENCY), default=None)

        def stands_alone(head: _Head) -> bool:
            is_clear = head.odds.chance >= _BESIDE_EMERGENCY_FROM
            return is_clear and not self.leans_on_context(head.clause.text)

        def is_own_matter(head: _Head) -> bool:
            if _is_question(head) and urgent:
                return (
                    stands_alone(head) and self._likeness(head.clause, urgent[0]) < _OTHER_SUBJECT
                )
            return _is_order(head.intent) or (
                head.odds.chance >= _BESIDE_EMERGENCY_FROM
                and head.intent.served_by == "tool"
                and head.intent.name not in _TAKE_ANY_PROBLEM
                and not head.intent.kind
            )

        asked = list(filter(is_own_matter, _heads(weighed, or_any_order=True)))
        calm = whole.among(lambda intent: intent.family != EMERGENCY)
        return [
            Part(text, head.odds.mixed(calm))
            if _is_order(head.intent) and not stands_alone(head)
            else Part(head.clause.text, head.odds)
            for head in self._distinct(asked)
        ]

    def _distinct(self, heads: Sequence[_Head]) -> list[_Head]:
        kept: list[_Head] = []
        for head in heads:
            same = next((one for one in kept if not self._differ(one, head)), None)
            if same is None:
                kept.append(head)
            elif same.intent.served_by == "agent" and head.intent.served_by != "agent":
                # "My screen flickers, open a ticket" asks for the ticket.
                kept[kept.index(same)] = head._replace(clause=same.clause)
        return kept[:MOST_REQUESTS]

    def _differ(self, one: _Head, other: _Head) -> bool:
        intents = one.intent, other.intent
        families = set(map(kin, intents))
        # With no "and" or "also" before it, a second question mostly goes on from the first.
        if _is_question(one) and _is_question(other) and other.clause.is_joined:
            return self._likeness(one.clause, other.clause) < _OTHER_SUBJECT
        if len(families) == 1 or families <= ACCOUNT_NEEDS:
            return False
        # What a starter needs and what a leaver gives back go on that one form.
        if one.intent.kind in (STARTER, LEAVER) and other.intent.kind:
            return False
        if any(intent.name in _TAKE_ANY_PROBLEM for intent in intents):
            tools = all(intent.served_by == "tool" for intent in intents)
            return tools and self._likeness(one.clause, other.clause) < _OTHER_SUBJECT / 2
        if all(intent.served_by != "agent" for intent in intents):
            return True
        # Trouble that comes first is the reason for what follows.
        is_reason = one.intent.name == TROUBLE or {i.agent for i in intents} == {QUESTION}
        return not is_reason and self._likeness(one.clause, other.clause) < _OTHER_SUBJECT

    def _likeness(self, one: Clause, other: Clause) -> float:
        first, second = self.embedder.embed([one.text, other.text])
        return float(first @ second)


def _is_reason(head: _Head, whole: Odds) -> bool:
    """A few words that only say why, as in "new phone, reset my MFA", hardly move the whole."""
    asked, words = whole.best, len(head.clause.text.split())
    if not asked or asked.served_by != "tool" or kin(asked) == kin(head.intent):
        return False
    if head.intent.name.startswith("request_") and not asked.name.startswith("request_"):
        return words <= _BARE_WORDS and whole.chance >= _OUTWEIGHS_BARE
    is_aside = head.intent.name == QUESTION and "?" not in head.clause.text
    return is_aside and words <= _ASIDE_WORDS and whole.chance >= _OUTWEIGHS_ASIDE


def _is_denied(clauses: Sequence[Odds]) -> bool:
    """Embeddings hardly see the "didn't" in a whole story, but they do in its own clause."""
    says_so = any(odds.of(NO_HARM_DONE) >= _DENIAL_FROM for odds in clauses)
    return says_so and all(odds.of(EMERGENCY) < _OUTWEIGHS_DENIAL for odds in clauses)


def _short_of_emergency(whole: Odds) -> Odds:
    """Enough is left for a button that reports it."""
    while whole.of(EMERGENCY) >= EMERGENCY_FROM:
        whole = whole.mixed(whole.among(lambda intent: intent.family != EMERGENCY))
    return whole


def _emergency(whole: Odds, clauses: Sequence[Odds]) -> Odds | None:
    clearest = max(clauses, key=lambda odds: odds.of(EMERGENCY), default=whole)
    if whole.of(EMERGENCY) >= EMERGENCY_FROM:
        return whole
    is_hinted = whole.of(EMERGENCY) >= _HINT_IN_WHOLE
    needed = _EMERGENCY_IN_CLAUSE if is_hinted else _EMERGENCY_IN_CLAUSE_ALONE
    return clearest if clearest.of(EMERGENCY) >= needed else None


def _is_question(head: _Head) -> bool:
    return head.intent.name == QUESTION and head.clause.text.endswith("?")


def _is_order(intent: Intent) -> bool:
    return intent.name == ORDER or intent.kind in KINDS[ORDER]


def _heads(weighed: Sequence[tuple[Clause, Odds]], *, or_any_order: bool = False) -> list[_Head]:
    return [
        _Head(clause, odds, intent)
        for clause, odds in weighed
        if (intent := odds.best)
        and (odds.chance >= _REQUEST_FROM or (or_any_order and _is_order(intent)))
        and intent.family != EMERGENCY
        and intent.name != RAISE_PRIORITY  # Beside other words, urgency is about those.
        and not (intent.is_chatter or intent.name in (REMEMBER, NO_HARM_DONE, NONE_OF_THESE))
    ]
