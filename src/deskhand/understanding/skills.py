"""Everything that is learnt from examples, kept up with the service desk's corrections."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from deskhand.core.embedding import WordEmbedder
from deskhand.core.errors import DeskhandError
from deskhand.core.examples import examples_for, marked_examples
from deskhand.core.reading import (
    EMERGENCY,
    KINDS,
    NONE_OF_THESE,
    ORDER,
    QUESTION,
    TAKE_AWAY,
    TROUBLE,
    Intent,
)
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import READ_CHARS, Classifier, chances, ranked
from deskhand.understanding.facts import Facts, fact_examples
from deskhand.understanding.foreign_examples import marked_foreign_examples
from deskhand.understanding.items import Items
from deskhand.understanding.kinds import Kinds
from deskhand.understanding.leaning import Leaning
from deskhand.understanding.naming import Naming
from deskhand.understanding.odds import Odds
from deskhand.understanding.orders import Orders, other_acts
from deskhand.understanding.parts import EMERGENCY_FROM, Parts
from deskhand.understanding.phrases import folded
from deskhand.understanding.recipients import Recipients
from deskhand.understanding.remarks import Remarks
from deskhand.understanding.tagger import Tagger

log = logging.getLogger(__name__)

SHARPNESS = 14.0
"""Turns scores into chances. It is the value at which left-out examples are likeliest."""
WORDING = 2.0
_CATCH_ALLS = (QUESTION, TROUBLE, ORDER, TAKE_AWAY, NONE_OF_THESE)
_SAME_SUBJECT = 0.55
_RETRY_SECONDS = 30


class Skills:
    """Building it trains it. Every method blocks."""

    def __init__(self, intents: Sequence[Intent], embedder: WordEmbedder, cache: Cache) -> None:
        marked = marked_examples() | fact_examples()
        for name, more in marked_foreign_examples().items() if cache.across_languages else ():
            marked[name] = [*marked.get(name, ()), *more]
        self.tagger = Tagger(embedder, cache, marked)
        self._intents = Classifier(cache, _lessons(intents, cache), WORDING)
        self._orders = Orders(list(filter(_is_entry, intents)), cache, self.tagger)
        self._kinds = Kinds(intents, cache, self.tagger)
        self.facts = Facts(cache, self.tagger)
        self.remarks = Remarks(cache, self.tagger)
        self.naming = Naming(cache)
        self.embedder = embedder
        self._leaning = Leaning(cache)
        # It goes by English wording.
        self.items = None if cache.across_languages else Items(cache)
        self.recipients = Recipients(cache, self.tagger, self.items)
        # A clause is weighed to find the requests, and again to find what each is for.
        self.chances = lru_cache(maxsize=64)(self._chances)

    def broad_chances(self, text: str) -> dict[str, float]:
        """Of ordering at all, and not yet of what is ordered."""
        return self._broad_chances(self._intents.mended(text))

    def _broad_chances(self, mended: str) -> dict[str, float]:
        return chances(self._intents.scores(mended), SHARPNESS)

    def _chances(self, text: str) -> Mapping[str, float]:
        text = self._intents.mended(text)
        # The company's own entries come before the general kinds.
        shared = self._orders.share_out(text, self._broad_chances(text))
        return ranked(self._kinds.share_out(text, shared))

    def likeness(self, one: str, other: str) -> float:
        first, second = self.embedder.embed([one[:READ_CHARS], other[:READ_CHARS]])
        return float(first @ second)

    def leans_on_context(self, text: str) -> bool:
        """Whether it can't be understood alone, like "and Finance?" or "is it free?"."""
        return self._leaning.leans(self._intents.mended(text))


class Training:
    def __init__(
        self,
        intents: Sequence[Intent],
        train: Callable[[Sequence[Intent]], Skills],
        corrections: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`corrections` gives examples that change while it runs, each with its intent."""
        self.intents = {intent.name: intent for intent in intents}
        self._train = train
        self._corrections = corrections
        self._skills: Skills | None = None
        self._uncorrected: Skills | None = None
        self._emergencies: dict[str, bool] = {}
        self._trained_on: Mapping[str, str] = {}
        self._exact: tuple[Mapping[str, str], dict[str, str]] = ({}, {})
        self._training = threading.Lock()
        self._retry_at = 0.0

    def train(self) -> Skills:
        """Raises the embedder's error, which reading itself outlives."""
        with self._training:
            corrected = self._corrections()
            if self._skills is None or corrected != self._trained_on:
                self._uncorrected = self._uncorrected or self._train(list(self.intents.values()))
                safe = {text: to for text, to in corrected.items() if not self.is_emergency(text)}
                taught = [_with(intent, safe) for intent in self.intents.values()]
                self._skills = self._train(taught) if safe else self._uncorrected
                self._trained_on = corrected
            return self._skills

    def is_emergency(self, text: str) -> bool:
        """As read without corrections: none may keep somebody from the steps and the alert."""
        if not (skills := self._uncorrected):
            return False

        def weigh(words: str) -> Odds:
            return Odds(skills.chances(words), self.intents)

        if text not in self._emergencies:
            parts, _ = Parts(weigh, skills.leans_on_context, skills.embedder).of(text)
            self._emergencies[text] = parts[0].odds.of(EMERGENCY) >= EMERGENCY_FROM
        return self._emergencies[text]

    def skills(self) -> Skills | None:
        """None while the embedder is down, without making each message wait for it."""
        if self._skills is None:
            self._try_training()
        elif self._corrections() != self._trained_on and not self._training.locked():
            # Training takes a moment, and until it ends the earlier skills serve.
            threading.Thread(target=self._try_training, name="training").start()
        return self._skills

    def corrected(self, text: str) -> Intent | None:
        """What the service desk has said that these very words mean."""
        if (corrections := self._corrections()) is not self._exact[0]:
            self._exact = corrections, {_key(said): name for said, name in corrections.items()}
        intent = self.intents.get(self._exact[1].get(_key(text), ""))
        return None if intent and self.is_emergency(text) else intent

    def _try_training(self) -> None:
        if time.monotonic() >= self._retry_at:
            try:
                self.train()
            except DeskhandError as error:
                log.warning("The desk can't learn from its examples for now: %s", error)
                self._retry_at = time.monotonic() + _RETRY_SECONDS


def _key(text: str) -> str:
    return folded(text[:READ_CHARS]).rstrip(" .!?")


def _with(intent: Intent, corrections: Mapping[str, str]) -> Intent:
    added = [text for text, name in corrections.items() if name == intent.name]
    return replace(intent, examples=[*intent.examples, *added])


def _is_entry(intent: Intent) -> bool:
    return bool(intent.orders) and not intent.kind


def _taught_as(intent: Intent) -> str:
    wishes = (wish for wish, kinds in KINDS.items() if intent.kind in kinds)
    return next(wishes, ORDER if intent.orders else intent.name)


def _lessons(intents: Sequence[Intent], cache: Cache) -> dict[str, list[str]]:
    lessons: dict[str, list[str]] = {}
    for intent in intents:
        # A wish has its kinds' examples already, so turning one off needs no new training.
        known = set(examples_for(intent.kind))
        if examples := [text for text in intent.examples if text.strip() and text not in known]:
            lessons.setdefault(_taught_as(intent), []).extend(examples)
        for act, texts in other_acts(intent).items() if _is_entry(intent) else ():
            lessons.setdefault(act, []).extend(texts)
    # What a company has an agent or a tool for is no longer a matter for the documents.
    own = [
        text for name, texts in lessons.items() if name not in marked_examples() for text in texts
    ]
    for name in _CATCH_ALLS if own else ():
        built_in = examples_for(name, *KINDS.get(name, ()))
        likeness = np.max(cache.vectors(built_in) @ cache.vectors(own).T, axis=1)
        taken = {built_in[row] for row in np.flatnonzero(likeness >= _SAME_SUBJECT)}
        lessons[name] = [text for text in lessons.get(name, []) if text not in taken]
    return {name: list(dict.fromkeys(texts)) for name, texts in lessons.items() if texts}
