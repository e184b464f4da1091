"""Tells *what* is ordered, apart from whether a message orders it, follows it or gives it back.

Five examples can't teach that "remove my Visio" is no order for Visio. So an entry's examples
teach only what ordering sounds like, and the entry is then found by what the message names.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from deskhand.core.embedding import Vectors
from deskhand.core.examples import MARKED_THING, marked_examples, unmarked
from deskhand.core.reading import ORDER, TAKE_AWAY, TROUBLE, Intent
from deskhand.understanding.cache import Cache
from deskhand.understanding.names import is_among, words_in
from deskhand.understanding.tagger import Tagger

# The likeness at which an entry is as likely as not, and how fast that changes.
_EVEN_AT, _STEEPNESS = 0.55, 22
_NAMED = 0.12
_WORTH_A_BUTTON = 0.38
_WORTH_OFFERING = 0.3
_OTHER_ACTS = (TAKE_AWAY, "withdraw_request", "change_request", "check_request", "list_approvals")
_EXAMPLES_OF_AN_ACT = 3


class _Entry(NamedTuple):
    examples: Vectors
    things: Vectors
    title_noun: str
    nouns: set[str]
    words: set[str]
    has_choices: bool


class Orders:
    def __init__(self, entries: Sequence[Intent], cache: Cache, tagger: Tagger) -> None:
        self._embedder = cache.embedder
        self._tagger = tagger
        self._entries: dict[str, _Entry] = {}
        for entry in entries:
            things = [*entry.orders, *filter(None, map(self._thing, entry.examples))]
            self._entries[entry.name] = _Entry(
                examples=cache.vectors([*entry.examples, *entry.orders[:1]]),
                things=cache.vectors(things),
                title_noun="".join(words_in(entry.orders[0])[-1:]),
                nouns={words[-1] for words in map(words_in, things) if words},
                words=set(words_in(" ".join([*entry.orders, *entry.examples]))),
                has_choices=len(entry.orders) > 1,
            )

    def share_out(self, text: str, chances: Mapping[str, float]) -> dict[str, float]:
        """Give the entries their part of the chance that something is ordered."""
        if not self._entries or chances.get(ORDER, 0) + chances.get(TROUBLE, 0) < 0.05:
            return dict(chances)
        likeness = self._likeness(text)
        odds = np.exp(_STEEPNESS * (np.array(list(likeness.values())) - _EVEN_AT))
        fits = dict(zip(likeness, (odds / (1 + odds.sum())).tolist(), strict=True))
        nearest = max(likeness, key=likeness.__getitem__)
        if likeness[nearest] >= _WORTH_A_BUTTON and sum(fits.values()) < _WORTH_OFFERING:
            fits[nearest] = _WORTH_OFFERING
        # "I can't open the Finance drive" may want access, which is worth a button.
        given = {ORDER: chances.get(ORDER, 0), TROUBLE: _WORTH_OFFERING * chances.get(TROUBLE, 0)}
        left = {name: chances.get(name, 0) - sum(fits.values()) * given[name] for name in given}
        return {**chances, **left, **{n: fit * sum(given.values()) for n, fit in fits.items()}}

    def _likeness(self, text: str) -> dict[str, float]:
        thing = self._thing(text)
        whole, part = self._embedder.embed([text, thing or text])
        said = words_in(thing or text)
        likeness = {}
        for name, entry in self._entries.items():
            is_named = any(is_among(noun, said) for noun in entry.nouns)
            is_named |= is_among(entry.title_noun, words_in(text))
            # A licence for a product that is not among its choices is another request.
            is_other = (
                thing and entry.has_choices and not all(is_among(w, entry.words) for w in said)
            )
            alike = float(np.max(entry.examples @ whole) + np.max(entry.things @ part)) / 2
            likeness[name] = min(alike, _EVEN_AT) if is_other else alike + _NAMED * is_named
        return likeness

    def _thing(self, text: str) -> str:
        return self._tagger.tags(text).part("thing", 0.4)


def other_acts(entry: Intent) -> dict[str, list[str]]:
    """Examples of following it, giving it back and so on, so that its name alone orders nothing."""
    random, name = Random(entry.name), entry.orders[0].lower()
    return {
        act: [
            unmarked(MARKED_THING.sub("\0", text, count=1)).replace("\0", name)
            for text in random.sample(
                [t for t in marked_examples()[act] if "[" in t], _EXAMPLES_OF_AN_ACT
            )
        ]
        for act in _OTHER_ACTS
    }
