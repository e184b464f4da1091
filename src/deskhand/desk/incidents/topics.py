"""Tells what a report of trouble is about."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from deskhand.core.embedding import Embedder, Vectors
from deskhand.core.examples import examples_for
from deskhand.core.incidents import Incident
from deskhand.core.reading import TROUBLE
from deskhand.understanding.cache import Cache
from deskhand.understanding.typos import Speller

ABOUT_INCIDENT = 0.25
"""The likeness from which a report is taken to be about an incident."""
READ_CHARS = 500
_TYPICAL_REPORTS = 70

_COMPLAINT = re.compile(
    r"\b(?:is|are|was|has|have|does|do|the|my|our|not|no|(?:is|are|does|do|wo|ca)n['’]?t|cannot"
    r"|down|offline|outage|unavailable|broken|dead|work(?:s|ing)?|fail\w*|errors?|problems?"
    r"|issues?|again|today|still)\b ?",
    re.I,
)


class Topics:
    """Every method blocks."""

    def __init__(self, embedder: Embedder, cache: Cache) -> None:
        self._embedder = embedder
        self._cache = cache
        self._vector = lru_cache(maxsize=4096)(self._embed)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._vector(text[:READ_CHARS]) for text in texts], dtype=np.float32)

    def incident_for(self, text: str, incidents: Sequence[Incident]) -> Incident | None:
        if not incidents:
            return None
        titles = [incident.title for incident in incidents]
        report, *known = self.vectors([Speller(titles).mend(text[:READ_CHARS]), *titles])
        likeness = np.array(known) @ report
        return incidents[likeness.argmax()] if likeness.max() >= ABOUT_INCIDENT else None

    def _embed(self, text: str) -> Vectors:
        """Without what all reports share: "is down" would make the VPN like the printer."""
        readings = zip(self._embedder.embed(_readings(text)), self._brokenness, strict=True)
        return _unit(np.sum([_unit(own - (own @ shared) * shared) for own, shared in readings], 0))

    @cached_property
    def _brokenness(self) -> list[Vectors]:
        """For each of the two readings."""
        examples = zip(*map(_readings, examples_for(TROUBLE)[:_TYPICAL_REPORTS]), strict=True)
        return [_unit(self._cache.kept(texts).mean(axis=0)) for texts in examples]


def _readings(text: str) -> tuple[str, str]:
    """As it is, which suits a description, and with only its subject, which suits "X is down"."""
    return text, _COMPLAINT.sub("", text).strip() or text


def _unit(vector: Vectors) -> Vectors:
    unit: Vectors = vector / np.linalg.norm(vector)
    return unit
