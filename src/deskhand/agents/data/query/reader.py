"""Finds the data set in which a question can be read in full, and reads it there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise

from deskhand.agents.data.periods import periods_in
from deskhand.agents.data.query.draft import Draft, draft
from deskhand.agents.data.query.model import Query
from deskhand.agents.data.query.sentence import Doubt, Picks, Sentence
from deskhand.agents.data.query.shape import Closeness, Fit, Found, Shape, shape_of
from deskhand.agents.data.query.terms import Term, terms_in
from deskhand.agents.data.vectors import similarities
from deskhand.agents.data.words import POINTING, Phrase, roles_in, stems, words_in
from deskhand.core.catalog import Catalog
from deskhand.core.embedding import Embedder

MAX_WORDS = 60
# Cosine similarities of a word to a column's name.
_WORTH_ASKING = 0.5
_SAME_MEANING = 0.8
_MOST_SUGGESTED = 3
_IDENTIFIER = re.compile(r"\b\w+(?:_|(?<=[a-z]{2})[A-Z])\w+")


@dataclass(frozen=True)
class QueryReader:
    embedder: Embedder
    text: str
    today: date
    earlier: Query | None = None
    """The query that the question may follow up."""
    picks: Picks = field(default_factory=dict)
    found: Mapping[str, Found] = field(default_factory=dict)
    """By a data set's full name."""

    def drafts(self, catalog: Catalog) -> list[Draft]:
        """Best first. If the first has an unplaced word, no data set can answer."""
        if not 0 < len(words_in(self.text)) <= MAX_WORDS:
            return []
        shapes = [
            Shape(d, found) if (found := self.found.get(d.full_name)) else shape_of(d)
            for d in catalog
            if d.columns and not d.problem
        ]
        fresh = [self._read(shape, None) for shape in _named_in(self.text, shapes)]
        fresh = sorted((_without_joins(one, shapes) for one in fresh), key=_rank)
        if (continued := self._continued(shapes, fresh)) is not None:
            return [continued]
        complete = [one for one in fresh if _rank(one) == _rank(fresh[0]) and not one.unplaced]
        if not complete[1:]:
            return fresh
        doubt = Doubt("data_set", "", {one.shape.data_set.full_name: one.shape for one in complete})
        wanted = self.picks.get(doubt.key)
        picked = [one for one in complete if one.shape.data_set.full_name == wanted]
        picked = picked or [one for one in complete if self._is_earlier(one.shape)]
        return picked or [replace(complete[0], doubts=[doubt])]

    def _continued(self, shapes: Sequence[Shape], fresh: list[Draft]) -> Draft | None:
        shape = next(filter(self._is_earlier, shapes), None)
        if shape is None or self.earlier is None or not self.earlier.fits(shape.field):
            return None
        said = roles_in(self.text)
        points = any(role in POINTING for _, role in said)
        points = points or said[0][0] in ("what about", "how about")
        continued = self._read(shape, self.earlier)
        is_own = fresh and not fresh[0].unplaced and fresh[0].asks_for_figure
        if is_own and not points and (fresh[0].stands_alone or continued.unplaced):
            return None
        return continued

    def _is_earlier(self, shape: Shape) -> bool:
        place = shape.data_set.name, shape.data_set.database
        return self.earlier is not None and place == (self.earlier.data_set, self.earlier.database)

    def _read(self, shape: Shape, earlier: Query | None) -> Draft:
        periods = periods_in(self.text, self.today, earlier.periods if earlier else ())
        first = draft(Sentence(terms_in(self.text, shape, periods), shape, self.picks), earlier)
        if not first.unplaced and (torn := _torn_names(self.text, first.terms)):
            return replace(first, unplaced=torn)
        unknown = [term for term in first.unplaced if not term.is_known]
        if len(unknown) != 1 or not (fits := self._by_meaning(unknown[0], shape)):
            return first
        terms = terms_in(self.text, shape, periods)
        for term in terms:
            term.fits = fits if term.words == unknown[0].words else term.fits
        second = draft(Sentence(terms, shape, self.picks), earlier)
        return first if second.unplaced else second

    def _by_meaning(self, term: Term, shape: Shape) -> list[Fit]:
        fields = [one for one in shape.fields if one.kind in ("text", "number") and not one.between]
        names = [" ".join(words_in(one.name)) for one in fields]
        scores = similarities(self.embedder, term.text.lower(), names) if names else []
        ranked = sorted(zip(scores, fields, strict=True), key=lambda pair: -pair[0])
        if same := [one for score, one in ranked if score >= _SAME_MEANING]:
            return [Fit(Closeness.LOOSE, one) for one in same]
        near = [Fit(Closeness.MEANING, one) for score, one in ranked if score >= _WORTH_ASKING]
        return near[:_MOST_SUGGESTED]


def _named_in(text: str, shapes: list[Shape]) -> list[Shape]:
    """`BilledCost` names a column, and so does "annual cost": data sets without it are out."""
    for name in _IDENTIFIER.findall(text):
        shapes = [shape for shape in shapes if shape.field(name)] or shapes
    for pair in pairwise(stems(text)):
        named = [s for s in shapes if any(stems(one.name) == pair for one in s.fields)]
        if named:
            shapes = [s for s in shapes if pair in s.columns or _are_two_columns(pair, s)]
    return shapes


def _torn_names(text: str, terms: Sequence[Term]) -> list[Term]:
    """`BilledCost` is one name. Where only its pieces mean something, they mean something else."""
    names = _IDENTIFIER.findall(text)
    return [Term(name, words_in(name)) for name in names if all(name not in t.text for t in terms)]


def _are_two_columns(pair: Phrase, shape: Shape) -> bool:
    """ "Billed" and "cost" are each a word for any bill's cost, but together they name one."""
    fits = [shape.columns.get((word,)) for word in pair]
    closest = {min(found, key=lambda fit: fit.closeness).field for found in fits if found}
    return all(fits) and closest != {shape.cost}


def _without_joins(one: Draft, shapes: Sequence[Shape]) -> Draft:
    """In a database, another table's name calls for a join, and so does a foreign key."""
    data_set = one.shape.data_set
    if one.unplaced or not data_set.database:
        return one
    tables = {s.name_words for s in shapes if s.data_set.database == data_set.database}
    keys = [one.shape[column.name] for column in data_set.columns if column.references]
    foreign = [
        term
        for term in one.terms
        if stems(term.text) in tables - {one.shape.name_words}
        or (term.noun is None and {*term.fields("text", "number")} & {*keys} and not term.words[1:])
    ]
    return replace(one, unplaced=foreign)


def _rank(one: Draft) -> tuple[int, ...]:
    is_far_fetched = any(doubt.is_far_fetched for doubt in one.doubts)
    return len(one.unplaced), is_far_fetched, *one.looseness
