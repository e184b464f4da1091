"""Tells a message that needs what came before it from one that stands alone."""

from deskhand.core.examples import examples_for
from deskhand.core.reading import QUESTION, TROUBLE
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier
from deskhand.understanding.written import written_in

_FOLLOW_UPS = ("knowledge_follow_up", "data_follow_up")
_WORDING = 4
_MOST_WORDS = 25
"""A longer message has room to say what it is about."""


class Leaning:
    """Building one trains it."""

    def __init__(self, cache: Cache) -> None:
        own = written_in("leaning.toml")
        alone = examples_for(QUESTION, "data", TROUBLE)[::2] + examples_for("stands_alone")
        examples = {
            "leans": examples_for(*_FOLLOW_UPS) + own["leans"],
            "stands": alone + own["stands"],
        }
        self._classifier = Classifier(cache, examples, _WORDING)

    def leans(self, mended: str) -> bool:
        if len(mended.split()) > _MOST_WORDS:
            return False
        scores = self._classifier.scores(mended)
        return scores["leans"] > scores["stands"]
