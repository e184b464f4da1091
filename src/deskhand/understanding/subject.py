"""Tells what a request is for, where its clauses name different things.

In "I have Visio, I need Project", the tagger may take either. Only one clause asks for something.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from deskhand.core.reading import Intent, Mentions
from deskhand.understanding.clauses import clauses_of
from deskhand.understanding.names import name_in
from deskhand.understanding.odds import Odds, kin
from deskhand.understanding.parts import ACCOUNT_NEEDS

_ASKS_FROM, _SOUNDS_LIKE_ASKING_FROM = 0.9, 0.4


def as_asked(
    whole: Mentions,
    text: str,
    intent: Intent,
    weigh: Callable[[str], Odds],
    mentions_in: Callable[[str], Mentions],
) -> Mentions:
    """For a change to an account, or an order."""
    if len(clauses := clauses_of(text)) < 2:
        return whole
    needs = {kin(intent), *(ACCOUNT_NEEDS if intent.systems else ())}
    chances = {one.text: sum(map(weigh(one.text).of, needs)) for one in clauses}
    asked = [mentions_in(one) for one, chance in chances.items() if chance >= _ASKS_FROM]
    # Of the clause that the whole message's thing is from. One that spans clauses stays.
    chance = max((chance for one, chance in chances.items() if whole.thing in one), default=1)
    return (_account if intent.systems else _order)(whole, asked, chance)


def _account(whole: Mentions, asked: Sequence[Mentions], chance: float) -> Mentions:
    # In a clause that names no system, the tagger takes words such as "main account".
    named = [a for a in asked if a.systems or (a.names_other_system and name_in(a.thing))]
    if named and chance < _ASKS_FROM:
        whole = _with_thing_of(named[-1], whole)
    # To the model, "my SAP password works" is as much a need as "I forgot it". So the desk asks.
    systems = (system for found in (whole, *named) for system in found.systems)
    return replace(whole, systems=list(dict.fromkeys(systems)))


def _order(whole: Mentions, asked: Sequence[Mentions], chance: float) -> Mentions:
    """What is broken is what is wanted, whatever follows. What somebody has already is not."""
    # Only a capital tells another product from "the full version" of the same one.
    named = [found for found in asked if found.thing != found.thing.lower()]
    is_had = _SOUNDS_LIKE_ASKING_FROM <= chance < _ASKS_FROM
    return _with_thing_of(named[-1], whole) if named and is_had else whole


def _with_thing_of(clause: Mentions, whole: Mentions) -> Mentions:
    is_other = clause.names_other_system
    return replace(whole, thing=clause.thing, systems=clause.systems, names_other_system=is_other)
