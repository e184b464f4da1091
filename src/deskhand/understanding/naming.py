"""Tells words that only name a thing from words that ask for it.

By its meaning, "Acrobat Pro" is nearest to an order. Here the same things are on both sides, so
only what is said of them counts.
"""

from itertools import cycle

from deskhand.core.examples import MARKED_THING, examples_for, marked_examples
from deskhand.core.reading import ACCESS, HARDWARE, SOFTWARE
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier

_ASKING = (ACCESS, SOFTWARE, HARDWARE, "reset_password", "reset_sap_password", "unlock_account")
_FRAMES = ("{}", "a {}", "{}", "my {}", "{} and {}", "{}", "the {}", "{} I think", "it is a {}")


class Naming:
    """Building it trains it."""

    def __init__(self, cache: Cache) -> None:
        asking = "\n".join(text for name in _ASKING for text in marked_examples()[name])
        things = list(dict.fromkeys(MARKED_THING.findall(asking)))
        others = zip(things, reversed(things), cycle(_FRAMES), strict=False)
        names = [frame.format(thing, other) for thing, other, frame in others]
        examples = {"names": examples_for("naming_a_thing") + names, "asks": examples_for(*_ASKING)}
        self._classifier = Classifier(cache, examples, wording=3)

    def only_names(self, text: str) -> bool:
        scores = self._classifier.scores(self._classifier.mended(text))
        return scores["names"] > scores["asks"]
