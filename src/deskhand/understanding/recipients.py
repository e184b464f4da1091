"""Tells the person whom an order is for from one named in passing: "the same as Ann has".

The tagger goes much by the name itself, so it takes a common one wherever it stands, and hardly
ever an odd one. Here every name is read as the same one, and so is every thing. Only the name's
place counts: "Visio for Ann" is not "Visio to draw plans for Ann".
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from deskhand.core.examples import MARKED_THING, marked_examples, unmarked
from deskhand.core.reading import ACCESS, HARDWARE, SOFTWARE
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier
from deskhand.understanding.items import Items
from deskhand.understanding.names import affirmed, name_in, words_in
from deskhand.understanding.tagger import Tagger, Tags
from deskhand.understanding.written import written_in

_ASKED_ABOUT, _ANOTHER, _THING = "Alex", "Sam", "gadget"
_MAY_BE_A_NAME, _LIKELY_A_NAME, _A_THING = 0.02, 0.3, 0.5
_MOST_NAMES, _TIMES_EACH = 4, 2
_WORDING = 4
_CLEAR = 0.2
"""With a smaller lead it is often wrong, so the desk asks."""
_WRITER_AND = re.compile(r"\b(?:I|me|myself) (?:and|&) \Z", re.I)
_AND_WRITER = re.compile(r" (?:and|&) (?:I|me|myself)\b", re.I)
_WHO = re.compile("<WHO>|WHO")


class Marked(NamedTuple):
    tags: Tags
    """In these, a name is a person's only if they may be the one to get the thing."""
    is_sure: bool


class Recipients:
    """Building one trains it."""

    def __init__(self, cache: Cache, tagger: Tagger, items: Items | None) -> None:
        self._tagger, self._items = tagger, items
        examples: dict[str, list[str]] = {"gets": [], "is_named": []}
        for order in _orders():
            for who in _WHO.finditer(order):
                text = order[: who.start()] + _ASKED_ABOUT + order[who.end() :]
                label = "gets" if who[0] == "<WHO>" else "is_named"
                examples[label].append(unmarked(MARKED_THING.sub(_THING, _WHO.sub(_ANOTHER, text))))
        self._classifier = Classifier(cache, examples, _WORDING) if items else None

    def read(self, order: str) -> Marked:
        tags, is_sure = self._tagger.tags(order), True
        if not (self._classifier and self._items):
            return Marked(tags, is_sure)
        person = tags.scores["person"].copy()
        thing, wish = self._items.read(order)[:2]
        for words, name in islice(_names_in(tags), _MOST_NAMES):
            start, end = tags.words[name[0]].start(), tags.words[name[-1]].end()
            if tags.words[name[0]][0] not in affirmed(order):
                person[words] = 0
                continue
            if _WRITER_AND.search(order[:start]) or _AND_WRITER.match(order[end:]):
                person[name], is_sure = 1, False  # A form is for one of them.
                continue
            text = order[:start] + _ASKED_ABOUT + order[end:]
            text = text.replace(thing, _THING, 1) if thing else text
            scores = self._classifier.scores(self._classifier.mended(text))
            lead = scores["gets"] - scores["is_named"]
            # A brand or a town looks like a name too, and is not worth a question.
            if lead < (-_CLEAR if person[words].max() >= _LIKELY_A_NAME else _CLEAR):
                person[words] = 0
            else:
                may_only_sign = "\n" in order[:start] and order[start:end] not in wish
                person[name], is_sure = 1, is_sure and lead > _CLEAR and not may_only_sign
        return Marked(replace(tags, scores={**tags.scores, "person": person}), is_sure)


def _names_in(tags: Tags) -> Iterator[tuple[list[int], list[int]]]:
    """The places of the words for each person, as in "my buyer Ann Li", and of the name alone."""
    for places in tags.places_of_people(_MAY_BE_A_NAME):
        in_name = set(words_in(name_in(tags.text_of(places[0], places[-1]))))
        name = [at for at in places if in_name.intersection(words_in(tags.words[at][0]))]
        if name and tags.scores["thing"][name].mean() < max(_A_THING, *tags.scores["person"][name]):
            yield places, name


def _orders() -> Iterator[str]:
    written = written_in("recipients.toml")
    fillers = {gap: cycle(own) for gap, own in written["fillers"].items()}
    for order in written["orders"] * _TIMES_EACH:
        yield re.sub("|".join(fillers), lambda gap: next(fillers[gap[0]]), order)
    for kind in ACCESS, SOFTWARE, HARDWARE:
        yield from (re.sub("<.*?>", "<WHO>", order) for order in marked_examples()[kind])
