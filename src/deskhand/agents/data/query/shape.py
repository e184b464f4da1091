"""What a data set's columns are, and how a question can name them and their values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from babel.numbers import is_currency

from deskhand.agents.data.periods import is_month
from deskhand.agents.data.words import (
    Phrase,
    is_named,
    named,
    phrases,
    roles,
    stem,
    stems,
    vocabulary,
    words_in,
)
from deskhand.core.catalog import Column, DataSet

Kind = Literal["number", "date", "flag", "text"]

Found = Mapping[str, Sequence[str]]
"""By column: some of its values, where it has too many for the catalog."""

LONGEST_NAME = 12
"""In words."""
_NUMERIC = re.compile(r"(?:u?(?:tiny|small|big|huge)?int(?!erval)|real|double|float|dec|num|money)")
_ISO_DAY = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[ T].*)?")
_YES, _NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f"}
_EVERYDAY_WORDS = {"ALL", "TOP", "TRY", "CUP", "PEN", "MAD", "BOB", "SOS", "GEL", "MOP", "BAN"}
_PROSE = phrases("description, summary, subject, comment, note, details, tags, info")


class Closeness(IntEnum):
    """How well a phrase names a column. The closest wins, and equals are asked about."""

    WHOLE = 0
    CORE = 1
    """All but words such as "name" and "date"."""
    KEY = 2
    """What it is the id of."""
    HEAD = 3
    """Its last words: "group" for "Assignment group"."""
    SYNONYM = 4
    LOOSE = 5
    """A synonym of its last words, or any word for money."""
    PIECE = 6
    MEANING = 7
    """Only the embedding model says so."""


@dataclass(eq=False)
class Field:
    name: str
    kind: Kind
    values: list[str] = field(default_factory=list)
    description: str = ""
    currency: str = ""
    unit_column: str = ""
    """Says what each row's figure is in. Figures in different units are never added up."""
    is_money: bool = False
    is_for_one: bool = False
    """It is the price of one of a row's several items, so its sum is nobody's bill."""
    between: tuple[str, str] | None = None
    """It is not stored: it is the hours from one date column to another."""

    @cached_property
    def core(self) -> Phrase:
        # Jira exports "Team" as "Custom field (Team)".
        own = re.sub(r"(?i)^custom field \((.*)\)$", r"\1", self.name)
        bare = re.sub(r"\(.*?\)|\[.*?\]", " ", own)
        told = (w for w in words_in(bare) if not (is_named("empty", stem(w)) or currency_of(w)))
        return tuple(map(stem, told)) or stems(self.name)

    def is_called(self, kind: str) -> bool:
        return any(is_named(kind, word) for word in stems(self.name))

    @property
    def is_key(self) -> bool:
        return bool(self.core) and is_named("key", self.core[-1]) and self.kind != "date"

    @property
    def is_prose(self) -> bool:
        return self.core[-1:] in _PROSE

    @property
    def is_duration(self) -> bool:
        return self.kind == "number" and self.is_called("duration") and not self.is_money

    @property
    def adds_up(self) -> bool:
        """Whether "by department" can only mean its total."""
        is_amount = self.is_money or self.is_called("counted")
        return is_amount and not (self.is_for_one or self.is_called("not_added_up"))

    @property
    def holds_months(self) -> bool:
        return self.kind == "date" and bool(self.values) and all(map(is_month, self.values))

    def flag_values(self, wanted: bool) -> tuple[bool | str, ...]:
        spelt = tuple(v for v in self.values if v.lower() in (_YES if wanted else _NO))
        return spelt or (("yes" if wanted else "no",) if self.values else (wanted,))


class Fit(NamedTuple):
    closeness: Closeness
    field: Field


class ValueFit(NamedTuple):
    field: Field
    values: tuple[str, ...]
    """The ways in which the data spells one value."""
    is_whole: bool


class Shape:
    def __init__(self, data_set: DataSet, found: Found | None = None) -> None:
        self.data_set, self._found = data_set, found or {}
        self.fields = [_field(column) for column in data_set.columns]
        bills = (b for b in vocabulary()["bills"] if all(map(self.field, b["has"])))
        self._bill: dict[str, Any] = next((b for b in bills if self._first(b["cost"])), {})
        self.cost = self._first(self._bill.get("cost", ()))
        """What a cloud bill adds up unless it is told otherwise."""
        self.preferred = {
            phrase: column
            for listed, names in self._bill.get("columns", {}).items()
            if (column := self._first(names))
            for phrase in phrases(listed)
        }
        self._find_units()
        self._add_duration()

    def field(self, name: str) -> Field | None:
        return next((f for f in self.fields if f.name.lower() == name.lower()), None)

    def __getitem__(self, name: str) -> Field:
        if (found := self.field(name)) is None:
            raise KeyError(name)
        return found

    def of_kind(self, kind: Kind) -> list[Field]:
        return [f for f in self.fields if f.kind == kind]

    @cached_property
    def amounts(self) -> list[Field]:
        """What "how much" can mean."""
        money = [f for f in self.fields if f.is_money]
        return [self.cost] if self.cost else [f for f in money if not f.is_for_one] or money

    @cached_property
    def quantities(self) -> list[Field]:
        return [one for one in self.of_kind("number") if one.core in named("quantity")]

    @cached_property
    def row_date(self) -> Field | None:
        """The column that says when a row happened. A purchase or a due date does not."""
        if found := self._first(self._bill.get("date", ())):
            return found if found.kind == "date" else None
        dated = [
            f
            for f in self.of_kind("date")
            if all(is_named("row_date", word) or (word,) in self._nouns for word in f.core)
        ]
        dated = [f for f in dated if not f.holds_months] or dated
        return dated[0] if len(dated) == 1 else None

    @cached_property
    def key(self) -> Field | None:
        """The column that identifies what a row is about, such as "Ticket ID"."""
        keys = [f for f in self.fields if f.is_key]
        own = [f for f in keys if f.core[:-1] and f.core[:-1] == self.name_words[-1:]]
        if self._has_tickets:
            tickets = phrases(f"ticket, {vocabulary()['narrower']['ticket']}")
            own += [f for f in keys if f.core[:-1] in tickets]
        return next(iter(own or [f for f in keys if f is self.fields[0] and f.core[:-1]]), None)

    @cached_property
    def name_words(self) -> Phrase:
        said = (stem(w) for w in words_in(self.data_set.name.rpartition(".")[2]) if w.isalpha())
        return tuple(word for word in said if not is_named("file", word))

    @cached_property
    def row_nouns(self) -> dict[Phrase, Closeness]:
        """What its rows can be called."""
        nouns = dict.fromkeys(phrases("row, record, entry, line"), Closeness.LOOSE)
        for group in map(phrases, vocabulary()["same"]["rows"]):
            nouns |= dict.fromkeys(group if group & self._nouns else (), Closeness.SYNONYM)
        for wider, listed in vocabulary()["narrower"].items():
            if phrases(listed) & self._nouns or self._has_tickets:
                nouns[stems(wider)] = Closeness.SYNONYM
        nouns |= dict.fromkeys(self._nouns, Closeness.KEY)
        return nouns | {self.name_words: Closeness.WHOLE}

    @cached_property
    def names(self) -> set[Phrase]:
        """Words that point to this data set, and say no more."""
        whole = stems(self.data_set.name)
        endings = [(*whole, ending) for ending in ("csv", "xlsx", "xls", "parquet", "tsv")]
        called = phrases(self._bill["called"]) if self._bill else ()
        words = ((word,) for word in whole if word.isalpha())
        return {whole, *endings, *called, *self._owners, *words}

    @cached_property
    def _owners(self) -> set[Phrase]:
        """All tickets are "the service desk's", unless that may be one of several teams."""
        if stems("ticket") not in self.row_nouns:
            return set()
        has_teams = any(one.core[-1:] in named("team") for one in self.of_kind("text"))
        is_described = named("desk") & {*_runs(stems(self.data_set.description))}
        is_value = any(value_key(phrase) in self.values for phrase in named("desk"))
        return set() if is_value or (has_teams and not is_described) else {*named("desk")}

    @cached_property
    def columns(self) -> dict[Phrase, list[Fit]]:
        index: dict[Phrase, list[Fit]] = defaultdict(list)
        for one in self.fields:
            closest: dict[Phrase, Closeness] = {}
            for closeness, phrase in sorted(self._names_of(one), reverse=True):
                closest[phrase] = closeness
            for phrase, closeness in closest.items():
                index[phrase].append(Fit(closeness, one))
        own = dict.fromkeys(named("for_money"), self.cost) if self.cost else {}
        for phrase, one in (own | self.preferred).items():
            if not any(fit.closeness == Closeness.WHOLE for fit in index[phrase]):
                index[phrase].insert(0, Fit(Closeness.WHOLE, one))
        return dict(index)

    @cached_property
    def values(self) -> dict[str, list[ValueFit]]:
        """By `value_key`."""
        index: dict[str, list[ValueFit]] = defaultdict(list)
        for one in self.of_kind("text"):
            spellings = defaultdict(list)
            for value in one.values or self._found.get(one.name, ()):
                spellings[value.casefold()].append(value)
            for spelt in spellings.values():
                for key, is_whole in self._keys_of(one, spelt[0]).items():
                    index[key].append(ValueFit(one, tuple(spelt), is_whole))
        return dict(index)

    def _first(self, names: list[str]) -> Field | None:
        return next(filter(None, map(self.field, names)), None)

    @cached_property
    def _has_tickets(self) -> bool:
        names = {f.core[-1:] for f in self.fields}
        return stems("priority") in names and bool(names & named("status"))

    @cached_property
    def _nouns(self) -> set[Phrase]:
        return {self.name_words[-1:], self.key.core[:-1] if self.key else ()} - {()}

    def _find_units(self) -> None:
        currency = self._first(self._bill.get("currency", ())) or next(
            filter(_holds_currencies, self.of_kind("text")), None
        )
        units = {name.lower(): unit for name, unit in self._bill.get("units", {}).items()}
        for one in self.of_kind("number"):
            is_other = one.is_key or one.is_called("counted") or one.is_called("duration")
            # "Unit price" and "Cost per hour" are money, though they name units and hours.
            head = tuple(takewhile(lambda word: word != "per", one.core))
            is_price = head[-1:] in named("money_if_last")
            is_other = is_other and not is_price
            is_called_so = one.is_called("money") or one.core in named("money_if_alone")
            one.is_money = bool(one.currency) or (is_called_so and not is_other)
            is_each = one.is_called("counted") or head != one.core or head[-1:] == stems("price")
            is_each = is_each and not {*one.core} & {*stems("total extended line")}
            one.is_for_one = one.is_money and is_each and bool(self.quantities) and not self.cost
            # Beside a currency column, a figure under an unknown name may well be money.
            if unit := self.field(units.get(one.name.lower(), "")):
                one.unit_column = unit.name
            elif currency and not one.currency and not is_other:
                one.unit_column = currency.name

    def _add_duration(self) -> None:
        is_stored = any(f.is_duration and stem("resolve") in _roots(f) for f in self.fields)
        ends = [f for f in self.of_kind("date") if f.is_called("ended") and len(f.core) == 1]
        ends.sort(key=lambda f: f.core != stems("resolved"))
        start = self.row_date
        if ends and start and not is_stored and self.data_set.dialect in ("duckdb", "postgres"):
            name = f"hours from {start.name} to {ends[0].name}"
            self.fields.append(Field(name, "number", between=(start.name, ends[0].name)))

    def _names_of(self, one: Field) -> Iterator[tuple[Closeness, Phrase]]:
        whole, core = stems(one.name), one.core
        if one.between or (one.is_duration and stem("resolve") in _roots(one)):
            for phrase in named("for_duration"):
                if one.between or phrase[0] != "hour":
                    yield Closeness.SYNONYM, phrase
        if one.between or not whole:
            return
        yield Closeness.WHOLE, whole
        yield Closeness.WHOLE, (stem("".join(words_in(one.name))),)
        yield Closeness.CORE, core
        yield Closeness.CORE, core[::-1] if one.kind != "text" else core
        yield Closeness.CORE, tuple(w for w in core if (w,) not in self._nouns) or core
        if one.kind == "date" and len(core) == 1:
            # "Enrolled" names the date of enrollment.
            yield Closeness.SYNONYM, (stem(re.sub("(?:ment|al)$", "ed", core[0])),)
        if one.kind == "date" and core in named("ended"):
            # "Closed" may be "Resolved", or a later step that the file doesn't have.
            yield from ((Closeness.MEANING, phrase) for phrase in named("ended"))
        if one.is_key and core[:-1]:
            yield Closeness.KEY, core[:-1]
        for run in _runs(whole):
            yield Closeness.HEAD if run == core[-len(run) :] else Closeness.PIECE, run
        for group in map(phrases, vocabulary()["same"]["columns"]):
            if core in group or core[-1:] in group:
                closeness = Closeness.SYNONYM if core in group else Closeness.LOOSE
                yield from ((closeness, phrase) for phrase in group)
                yield from ((Closeness.SYNONYM, core[:-1] + phrase) for phrase in group if core[1:])
        if one.is_money:
            yield from ((Closeness.LOOSE, phrase) for phrase in named("for_money"))

    def _keys_of(self, one: Field, value: str) -> dict[str, bool]:
        """Each way to name a value, and whether that names all of it."""
        words, column = words_in(value), self.data_set.column(one.name)
        is_short = len(words) <= LONGEST_NAME and not one.is_key
        pieces = [run for run in _runs(words if is_short else ()) if _can_stand_alone(run)]
        keys = dict.fromkeys(map(value_key, pieces), False)
        aliases = column.aliases if column else {}
        if one in self.preferred.values():
            aliases = self._bill.get("aliases", {}) | aliases
        wholes = [words, *(words_in(word) for word, meant in aliases.items() if meant == value)]
        if words and words[0].isdigit() and stem("priority") in one.core:
            wholes += [(f"p{words[0]}",), words[:1], words[1:]]
        wholes += [(f"{w[0]}s",) for w in wholes if len(w) == 1 and 1 < len(w[0]) < 4]
        return keys | {value_key(whole): True for whole in wholes if whole}


def shape_of(data_set: DataSet) -> Shape:
    return _shape(data_set.model_dump_json())


@lru_cache(maxsize=512)
def _shape(described: str) -> Shape:
    return Shape(DataSet.model_validate_json(described))


def value_key(words: Phrase) -> str:
    """One for "East US" and "eastus", or "laptop" and "Laptops"; two for "open" and "opened"."""
    joined = "".join(words)
    return joined if joined.endswith(("ed", "ing")) else stem(joined)


def currency_of(word: str) -> str:
    if named := _currencies().get(word):
        return named
    code = word.upper()
    return code if len(code) == 3 and code not in _EVERYDAY_WORDS and is_currency(code) else ""


@cache
def _currencies() -> dict[str, str]:
    entries = vocabulary()["currencies"].items()
    return {word: code for code, listed in entries for word in listed.split(", ")}


def _field(column: Column) -> Field:
    declared, values = column.type.lower(), column.values
    kind: Kind = "text"
    if declared.startswith(("date", "timestamp")) or _all(values, is_month, _ISO_DAY.fullmatch):
        kind = "date"
    elif declared.startswith(("bool", "bit")) or _all(values, lambda v: v.lower() in _YES | _NO):
        kind = "flag"
    elif _NUMERIC.match(declared) and not values:
        kind = "number"
    # The analyst notes the sign that it took off a column's cells. Many dollars share "$".
    sign = re.search(r" is in ([$€£¥₹])\.", column.description)
    said = [*words_in(column.name), *([sign[1]] if sign else [])] if kind == "number" else []
    currencies = (word if word in ("$", "¥") else currency_of(word) for word in said)
    return Field(column.name, kind, values, column.description, next(filter(None, currencies), ""))


def _all(values: list[str], *tests: Any) -> bool:
    return bool(values) and any(all(map(test, values)) for test in tests)


def _holds_currencies(one: Field) -> bool:
    is_called_so = {*one.core} & {*stems("currency curr ccy währung devise moneda")}
    return bool(is_called_so) or _all(one.values, lambda value: currency_of(value.lower()))


def _roots(one: Field) -> set[str]:
    return {stem("resolve") if word == "resolution" else word for word in one.core}


def _runs(words: Phrase) -> list[Phrase]:
    return [words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1)]


def _can_stand_alone(run: Phrase) -> bool:
    has_word = any(len(word) > 2 and not word[0].isdigit() for word in run)
    return has_word and run[:1] not in roles() and run[-1:] not in roles()
