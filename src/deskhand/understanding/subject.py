"""Tells what a request is for, where its clauses name different things.

In "I have Visio, I need Project", the tagger may take either. Only one clause asks for something.
"""

from collections.abc import Callable
from dataclasses import replace

from deskhand.core.reading import Intent, Mentions
from deskhand.understanding.clauses import clauses_of
from deskhand.understanding.odds import Odds, kin
from deskhand.understanding.parts import ACCOUNT_NEEDS

_ASKS_FROM = 0.9


def as_asked(
    whole: Mentions,
    text: str,
    intent: Intent,
    weigh: Callable[[str], Odds],
    mentions_in: Callable[[str], Mentions],
) -> Mentions:
    """For a change to an account, or an order."""
    clauses = [clause.text for clause in clauses_of(text)]
    if len(clauses) < 2:
        return whole
    needs = {kin(intent), *(ACCOUNT_NEEDS if intent.systems else ())}
    asking = [one for one in clauses if sum(map(weigh(one).of, needs)) >= _ASKS_FROM]
    named = [found for found in map(mentions_in, asking) if found.thing or found.systems]
    if not named:
        return whole
    if any(whole.thing in one for one in clauses) and not any(whole.thing in one for one in asking):
        last = named[-1]
        whole = replace(
            whole,
            thing=last.thing,
            systems=last.systems,
            names_other_system=last.names_other_system,
        )
    # To the model, "my SAP password works" is as much a need as "I forgot it". So the desk asks.
    systems = [*whole.systems, *(system for found in named for system in found.systems)]
    return replace(whole, systems=list(dict.fromkeys(systems)))
