"""Tells what a message says about the one before it, where that is all that it could be about.

These are no intents: "for Colin" means something at a waiting form, and nothing by itself.
"""

from typing import Literal, cast, get_args

from deskhand.core.examples import MARKS, examples_for, marked_examples, unmarked
from deskhand.core.reading import ORDER, QUESTION, RAISE_PRIORITY, TROUBLE
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier
from deskhand.understanding.names import name_in
from deskhand.understanding.tagger import Tagger

Remark = Literal["corrects", "corrects_to_self", "adds", "new_matter"]
_NEW_MATTERS = (
    *(QUESTION, TROUBLE, ORDER, "data", "small_talk", "thanks"),
    *("reset_password", "unlock_account", "check_ticket_status"),
)
_OF_EACH = 60
_MAY_ADD_FROM = 0.2
_MAY_CORRECT_FROM, _SURELY_A_PERSON = 0.25, 0.7
_ADDS_BY = 0.2
"""Its lead over a new matter. Taking a new problem for a detail of the old one loses it."""


class Remarks:
    """Building it trains it."""

    def __init__(self, cache: Cache, tagger: Tagger) -> None:
        self._tagger = tagger
        examples = {name: examples_for(f"remark_{name}") for name in get_args(Remark)}
        examples["adds"] += examples_for("did_not_help")
        for others in map(examples_for, _NEW_MATTERS):
            examples["new_matter"] += others[:: max(1, len(others) // _OF_EACH)]
        self._classifier = Classifier(cache, examples, wording=3)
        urgency = {of: examples_for(f"urgency_of_a_{of}") for of in ("ticket", "problem")}
        self._urgency = Classifier(cache, urgency, wording=3)
        self._urgency_change = Classifier(cache, _urgency_changes(), wording=3)
        self._sees_opposites = not cache.across_languages

    def of(self, text: str) -> Remark:
        scores = self._scores(text)
        scores["adds"] -= _ADDS_BY
        # Only the name tells "it's for Ann" from "it's for the audit".
        is_named = name_in(self._tagger.tags(text).part("person", _SURELY_A_PERSON))
        if is_named and scores["corrects"] >= _MAY_CORRECT_FROM:
            del scores["adds"]
        return cast(Remark, max(scores, key=lambda name: scores[name]))

    def may_add(self, text: str) -> bool:
        """Enough to go by where it is also on the same subject."""
        return self._scores(text)["adds"] >= _MAY_ADD_FROM

    def urges_a_ticket(self, text: str) -> bool:
        """Whether words about urgency speak of a ticket that exists, and not of the problem."""
        scores = self._urgency.scores(self._classifier.mended(text))
        return scores["ticket"] > scores["problem"]

    def lowers_urgency(self, text: str) -> bool:
        """By meaning alone, "more" and "less" are all but the same, so it needs the wording."""
        scores = self._urgency_change.scores(self._classifier.mended(text))
        return self._sees_opposites and scores["less"] > scores["more"]

    def _scores(self, text: str) -> dict[str, float]:
        return self._classifier.scores(self._classifier.mended(text))


def _urgency_changes() -> dict[str, list[str]]:
    changes: dict[str, list[str]] = {"more": [], "less": examples_for("less_urgency")}
    for name in (RAISE_PRIORITY, "urgency_of_a_ticket", "urgency_of_a_problem"):
        for text in marked_examples()[name]:
            changes["less" if MARKS["low"][0] in text else "more"].append(unmarked(text))
    return changes
