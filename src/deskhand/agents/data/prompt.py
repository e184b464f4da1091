"""What the model is told: the relevant part of the catalog, and the question."""

import re
from datetime import date

from sqlglot import exp

from deskhand.agents.data.memo import Memo
from deskhand.agents.data.periods import is_month, months_in
from deskhand.agents.data.reading import mentions
from deskhand.agents.data.statements import Statement
from deskhand.agents.data.vectors import nearness
from deskhand.agents.data.words import stems_in
from deskhand.core.catalog import Catalog, Column, DataSet
from deskhand.core.embedding import Embedder

NO_ANSWER = "NO_DATA"
PROMPT = f"""\
Write one SQL query that answers the question. Reply with the SQL only, or with {NO_ANSWER} if the \
tables hold nothing on the subject."""

_SCHEMA_CHARS = 6000
_LISTED_VALUES = 10
_LIKELIEST = 2
_DIALECTS = {"duckdb": "DuckDB", "sqlite": "SQLite", "postgres": "PostgreSQL", "tsql": "T-SQL"}


def relevant(embedder: Embedder, catalog: Catalog, question: str, memo: Memo | None) -> Catalog:
    """The data sets that fit the prompt, likeliest first."""
    text = f"{question} {memo.question} {memo.sql}" if memo else question
    asked, stems = embedder.embed([text])[0], stems_in(text)

    def score(data_set: DataSet) -> float:
        names = " ".join(column.name for column in data_set.columns)
        described = f"{data_set.name}: {data_set.description} {names}"
        meaning = nearness(embedder.embed, asked, described)
        is_named = mentions(text, [data_set.bare_name]) or stems_in(data_set.name) <= stems
        values = mentions(text, {v.lower() for c in data_set.columns for v in c.values})
        shared = len(stems & stems_in(names)) + len(values)
        return meaning + 0.5 * bool(is_named) + 0.1 * min(shared, 4)

    chosen: list[DataSet] = []
    room = _SCHEMA_CHARS
    for data_set in sorted((d for d in catalog if not d.problem), key=score, reverse=True):
        room -= len(_table(data_set))
        if chosen and room < 0:
            break
        chosen.append(data_set)
    return chosen


def request(
    data_sets: Catalog, question: str, memo: Memo | None, today: date, *, backwards: bool = False
) -> str:
    """`backwards` is for a second reading, which must not merely repeat the first."""
    parts = [f"-- Write a query for this: {_one_line(question)}"] if backwards else []
    # In a fixed order, so that the start is the same for every question on these tables.
    ordered = sorted(
        data_sets, key=lambda d: (d.database, _count_keys(d), d.name), reverse=backwards
    )
    sources = dict.fromkeys((data_set.database, data_set.dialect) for data_set in ordered)
    for database, dialect in sources:
        apart = ", which can be joined only to each other" if len(sources) > 1 else ""
        parts.append(f"-- {_DIALECTS.get(dialect, dialect)} tables{apart}")
        parts += [_table(data_set) for data_set in ordered if data_set.database == database]
    if memo and memo.sql:
        parts.append(f"Earlier question: {memo.question}\nIts SQL: {' '.join(memo.sql.split())}")
    if hints := _hints(data_sets, question, today):
        parts.append("\n".join(f"-- {hint}" for hint in hints))
    return "\n\n".join([*parts, f"Question: {question}"])


def for_repair(data_sets: Catalog, failed: Statement) -> Catalog:
    """The likeliest, and those that the failed query read or took a column from."""
    words = set(re.findall(r"\w+", failed.sql.lower()))
    names = [{column.name.lower() for column in d.columns} & words for d in failed.data_sets]
    missing = words.difference(*names)
    return [
        data_set
        for rank, data_set in enumerate(data_sets)
        if rank < _LIKELIEST or data_set in failed.data_sets or any(map(data_set.column, missing))
    ]


def repair_request(new_request: str, hint: str) -> str:
    # Without the failed SQL, which a small model only copies.
    return f"-- An earlier query failed: {_one_line(hint)}\n\n{new_request}"


def _hints(data_sets: Catalog, question: str, today: date) -> list[str]:
    hints = []
    columns = [(d, column) for d in data_sets for column in d.columns]
    for data_set, column in columns:
        values = {value.lower(): value for value in column.values if not value.isdigit()}
        for value in dict.fromkeys(values[m[0].lower()] for m in mentions(question, values)):
            hints.append(f"{data_set.name}.{column.name} has the value {_literal(value)}")
    months, _ = months_in(question, today)
    is_dated = re.search(r"\b(?:today|yesterday|ago|last|this|past|recent\w*)\b", question, re.I)
    if months and any(is_month(value) for _, column in columns for value in column.values[:1]):
        hints.append(f"The months asked about: {', '.join(map(_literal, months[:24]))}")
    elif is_dated or (months and not re.search(r"\d{4}", question)):
        hints.append(f"Today is {today}")
    return hints[-12:]


def _count_keys(data_set: DataSet) -> int:
    return sum(bool(column.references) for column in data_set.columns)


def _table(data_set: DataSet) -> str:
    # A note on how a column was read is in that column's description too.
    notes = [n for n in data_set.notes if not any(n in c.description for c in data_set.columns)]
    remarks = [f"-- {_one_line(n)}" for n in (data_set.description, *data_set.rules, *notes) if n]
    dialect = data_set.dialect
    items = [(f"{_name(c.name, dialect)} {c.type}".rstrip(), _remark(c)) for c in data_set.columns]
    for column in data_set.columns:
        if key := column.references:
            target = f"{_table_name(key.table, data_set)} ({_name(key.column, dialect)})"
            items.append((f"FOREIGN KEY ({_name(column.name, dialect)}) REFERENCES {target}", ""))
    lines = [
        f"  {item}{',' if number < len(items) else ''}{remark}"
        for number, (item, remark) in enumerate(items, 1)
    ]
    start = f"CREATE TABLE {_table_name(data_set.name, data_set)} ("
    return "\n".join([*remarks, start, *lines, ");"])


def _remark(column: Column) -> str:
    listed = ", ".join(map(_literal, column.values))
    is_short = len(column.values) <= _LISTED_VALUES and len(listed) <= 100
    is_category = is_short and not column.references
    note = " ".join(filter(None, [column.description, listed if is_category else ""]))
    return f" -- {_one_line(note)}" if note else ""


def _table_name(name: str, beside: DataSet) -> str:
    parts = name.split(".") if beside.database else [name]
    return ".".join(_name(part, beside.dialect) for part in parts)


def _name(name: str, dialect: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


def _literal(value: str) -> str:
    return exp.Literal.string(value).sql()


def _one_line(text: str) -> str:
    return " ".join(text.split())
