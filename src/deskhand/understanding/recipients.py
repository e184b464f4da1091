"""Tells the person whom an order is for from one named in passing: "the same as Ann has".

The tagger goes much by the name itself, so it takes a common one wherever it stands, and hardly
ever an odd one. Here every name is read as the same one, and only its place counts.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import cycle

from deskhand.core.examples import marked_examples, unmarked
from deskhand.core.reading import ACCESS, HARDWARE, SOFTWARE
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier
from deskhand.understanding.names import name_in
from deskhand.understanding.tagger import Tagger, Tags

_ASKED_ABOUT, _ANOTHER = "Alex", "Sam"
_MAY_BE_A_NAME = 0.02
_MOST_NAMES, _TIMES_EACH = 4, 2
_WORDING = 2
_WHO = re.compile("<WHO>|WHO")


class Recipients:
    """Building one trains it."""

    def __init__(self, cache: Cache, tagger: Tagger) -> None:
        self._tagger = tagger
        examples: dict[str, list[str]] = {"gets": [], "is_named": []}
        for order in _orders():
            for who in _WHO.finditer(order):
                text = order[: who.start()] + _ASKED_ABOUT + order[who.end() :]
                label = "gets" if who[0] == "<WHO>" else "is_named"
                examples[label].append(unmarked(_WHO.sub(_ANOTHER, text)))
        # It goes by English wording.
        self._classifier = None if cache.across_languages else Classifier(cache, examples, _WORDING)

    def tags(self, order: str) -> Tags:
        """In these, a name is a person's only if they are to get the thing."""
        tags = self._tagger.tags(order)
        if not self._classifier:
            return tags
        person = tags.scores["person"].copy()
        for places in _names_in(tags)[:_MOST_NAMES]:
            start, end = tags.words[places[0]].start(), tags.words[places[-1]].end()
            text = self._classifier.mended(tags.text[:start] + _ASKED_ABOUT + tags.text[end:])
            scores = self._classifier.scores(text)
            person[places] = scores["gets"] > scores["is_named"]
        return replace(tags, scores={**tags.scores, "person": person})


def _names_in(tags: Tags) -> list[list[int]]:
    """The places of each one's words."""
    found = []
    for places in tags.places_of_people(_MAY_BE_A_NAME):
        name = name_in(tags.text[tags.words[places[0]].start() : tags.words[places[-1]].end()])
        if own := [at for at in places if tags.words[at][0] in name.split()]:
            found.append(own)
    return found


def _orders() -> Iterator[str]:
    written = tomllib.loads(files(__package__).joinpath("recipients.toml").read_text("utf-8"))
    fillers = {gap: cycle(own) for gap, own in written["fillers"].items()}
    for order in written["orders"] * _TIMES_EACH:
        yield re.sub("|".join(fillers), lambda gap: next(fillers[gap[0]]), order)
    for kind in ACCESS, SOFTWARE, HARDWARE:
        yield from (re.sub("<.*?>", "<WHO>", order) for order in marked_examples()[kind])
