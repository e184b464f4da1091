"""Finds the saved queries that are nearest in meaning to a question."""

import logging
import re
from datetime import date
from functools import lru_cache

from deskhand.agents.data.match import Match
from deskhand.agents.data.memo import Memo
from deskhand.agents.data.reading import MONTH, Reading, mentions, read, spellings
from deskhand.agents.data.vectors import nearness
from deskhand.core.catalog import Catalog, DataSet
from deskhand.core.errors import SettingsError
from deskhand.understanding.cache import Cache

log = logging.getLogger(__name__)

# Cosine similarities of a question to a saved query's nearest example.
_RELATED = 0.35
SAME_QUESTION = 0.7

_POINTING = re.compile(r"\b(?:it|[Tt]hat|them|these|they|those|[Ss]ame)\b")
_IDENTIFIER = re.compile(r"\b\w+(?:_|(?<=[a-z]{2})[A-Z])\w+")


def saved_matches(
    cache: Cache, catalog: Catalog, message: str, today: date, memo: Memo | None
) -> list[Match]:
    """Best first. `memo` is the answer that the message follows up."""

    def ranked(data_sets: Catalog, memo: Memo | None) -> list[Match]:
        found = [m for d in data_sets for m in _matches(cache, d, message, today, memo)]
        return sorted(found, key=lambda match: _rank(match, memo))

    if memo is None:
        return ranked(catalog, None)
    # After SQL from a model or the user, the memo names no data set and nothing continues it.
    continued = ranked([data_set for data_set in catalog if data_set.name == memo.data_set], memo)
    if (continued and continued[0].can_run) or _POINTING.search(message):
        return continued
    # "And how many people work in Sales?" only sounds like a follow-up.
    alone = [m for m in ranked(catalog, None) if m.can_run and m.similarity >= SAME_QUESTION]
    return alone or continued


def _matches(
    cache: Cache, data_set: DataSet, message: str, today: date, memo: Memo | None
) -> list[Match]:
    if not data_set.saved_queries:
        return []
    known = spellings(data_set)
    # `BilledCost` names a column, and isn't the words "billed cost".
    names = _IDENTIFIER.findall(message)
    own = {data_set.bare_name, *(column.name.lower() for column in data_set.columns)}
    if any(name.lower() not in own and not mentions(name, known) for name in names):
        return []
    reading = read(message, known, today, memo.values.get(MONTH, ()) if memo else ())
    asked = cache.embedder.embed([reading.gist])[0]
    # Other columns' values may be everyday words: "Open" is a status, and also a verb.
    filterable = {p.name for query in data_set.saved_queries for p in query.parameters}
    found, frozen = [], frozenset(known.items())
    for query in (query for query in data_set.saved_queries if not query.is_kept):
        examples = _read_examples((query.title, *query.examples), frozen, today)
        similarity = nearness(cache.kept, asked, *(example.gist for example in examples))
        if memo is None and similarity < _RELATED:
            continue
        try:
            match = Match(data_set, query, similarity)
        except SettingsError as error:
            log.warning("%s", error)
            continue
        match.take_values(reading, memo, filterable)
        match.take_words(reading, [word for example in examples for word in example.words])
        found.append(match)
    return found


@lru_cache(maxsize=1024)
def _read_examples(
    texts: tuple[str, ...], known: frozenset[tuple[str, tuple[str, str]]], today: date
) -> list[Reading]:
    return [read(text, dict(known), today) for text in texts]


def _rank(match: Match, memo: Memo | None) -> tuple[float, ...]:
    if memo:
        flaws = len(match.unmet), len(match.missing), len(match.dropped)
        return *flaws, match.query.name != memo.saved_query, len(match.filters), -match.similarity
    cost = 0.1 * (len(match.unmet) + len(match.filters)) + 0.15 * len(match.missing)
    return bool(match.unmet), cost - match.similarity
