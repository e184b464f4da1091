"""Guesses from its words alone whether a message can't wait, in a hundredth of a reading's time."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from deskhand.core.reading import EMERGENCY, NO, YES, Intent
from deskhand.understanding.classifier import READ_CHARS
from deskhand.understanding.wording import phrasing

UNLIKELY_BELOW = -1.35
"""Of left-out examples, 99% of emergencies score higher, and two fifths of all others."""
_SMOOTHING = 0.3


class Urgency:
    """Naive Bayes, over the intents' examples."""

    def __init__(self, intents: Iterable[Intent]) -> None:
        self._intents = list(intents)

    def of(self, text: str) -> float:
        """Positive for an emergency, a yes or a no. Words that it doesn't know come to 0."""
        terms = phrasing(text[:READ_CHARS])
        return sum(self._weights.get(term, 0) for term in terms) / math.sqrt(len(terms) + 1)

    @cached_property
    def _weights(self) -> dict[str, float]:
        urgent, others = Counter[str](), Counter[str]()
        for intent in self._intents:
            counts = urgent if intent.family == EMERGENCY or intent.name in (YES, NO) else others
            counts.update(chain.from_iterable(map(phrasing, intent.examples)))
        share = urgent.total() / others.total()
        return {
            term: math.log((urgent[term] + _SMOOTHING) / (share * others[term] + _SMOOTHING))
            for term in {*urgent, *others}
        }
