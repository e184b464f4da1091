"""Reads and fills in SQL. Whether it may run is for the analyst to say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from deskhand.analyst.guard import names_a_cte
from deskhand.core.catalog import Catalog, DataSet

_FENCED = re.compile(r"```(?:[a-z]*[ \t]*\n)?(.*?)(?:```|$)", re.DOTALL | re.IGNORECASE)
_START = re.compile(r"\b(?:SELECT|WITH(?=\s+(?:RECURSIVE\s+)?\S+\s+AS\b))\s", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    sql: str
    database: str
    data_sets: Catalog
    """Those that it reads."""

    def within_reach(self, catalog: Catalog) -> Catalog:
        """The data sets that it could read: those of its own source."""
        return [data_set for data_set in catalog if data_set.database == self.database]


def parse(sql: str, dialect: str) -> exp.Expr | None:
    try:
        return sqlglot.parse_one(sql, dialect=dialect)
    except (SqlglotError, RecursionError):
        return None


def placed(sql: str, catalog: Catalog) -> Statement:
    """The statement with the source that has most of its tables; on a tie, the earlier one."""
    best = Statement(sql, catalog[0].database if catalog else "", [])
    for database, dialect in dict.fromkeys((d.database, d.dialect) for d in catalog):
        tree = parse(sql, dialect)
        # SQL that doesn't parse still goes where it belongs, for that engine's own complaint.
        names = _tables_read(tree) if tree else re.findall(r"\w+", sql)
        wanted = {name.lower() for name in names}
        found = [d for d in catalog if d.database == database and d.bare_name in wanted]
        if len(found) > len(best.data_sets):
            best = Statement(sql, database, found)
    return best


def _tables_read(tree: exp.Expr) -> list[str]:
    """Not those that a WITH defines, even under a data set's name."""
    return [table.name for table in tree.find_all(exp.Table) if not names_a_cte(table, "duckdb")]


def tables_of(select: exp.Select | None, catalog: Catalog) -> dict[str, DataSet]:
    """The data sets that it reads, by alias and in order, or none if it reads anything else."""
    clauses = [select.args.get("from_"), *select.args.get("joins", ())] if select else []
    sources = [clause.this for clause in clauses if clause]
    own_names = {cte.alias.lower() for cte in select.root().find_all(exp.CTE)} if select else ()
    by_name = {d.bare_name: d for d in catalog if d.bare_name not in own_names}
    if not all(isinstance(s, exp.Table) and s.name.lower() in by_name for s in sources):
        return {}
    return {source.alias_or_name.lower(): by_name[source.name.lower()] for source in sources}


def typed_sql(message: str) -> str | None:
    """The message's SQL, if it is a query and not a sentence that starts with "select"."""
    text = message.strip()
    text = (fenced[1] if (fenced := _FENCED.fullmatch(text)) else text).strip("`; \n")
    if not _START.match(text) or not re.search(r"\bfrom\s", text, re.IGNORECASE):
        return None
    if text[:4].isupper() or re.search(r"[*(=_]", text):
        return text
    is_prose = re.search(r"\b(?:the|all|me|our)\b", text) or not parse(text, "duckdb")
    return None if is_prose else text


def sql_in(reply: str) -> str | None:
    """The first query in a model's reply, without the talk around it."""
    text = fenced[1] if (fenced := _FENCED.search(reply)) else reply
    starts = list(_START.finditer(text))
    start = next((s for s in starts if s[0].isupper()), starts[0] if starts else None)
    if start is None:
        return None
    sql = re.match(r"(?:'[^']*'|[^;])*", text[start.start() :])
    assert sql
    return (sql[0] if fenced else re.split(r"\n\s*\n(?=[A-Z][a-z])", sql[0])[0]).strip("` \r\n")


def states_only_constants(statement: Statement) -> bool:
    """Whether its figures are the writer's own, as in `SELECT 4200 AS bill`."""
    if not statement.data_sets:
        tree = parse(statement.sql, "duckdb")
        return tree is not None and not _tables_read(tree)
    tree = parse(statement.sql, statement.data_sets[0].dialect)
    if not isinstance(tree, exp.Select):
        return False
    return not any(shown.find(exp.Column, exp.Star, exp.Count) for shown in tree.selects)


def filled(tree: exp.Query, values: Mapping[str, Sequence[str]]) -> exp.Query:
    """A saved query with its parameters as literals. Several values give rows for each."""
    tree = tree.copy()
    for name, given in sorted(values.items(), key=lambda item: len(item[1])):
        if len(given) == 1:
            tree = _with_value(tree, name, given[0])
        elif tests := _widenable_tests(tree, name):
            for test in tests:
                test.replace(test.this.isin(*map(exp.Literal.string, given)))
        else:
            tree = exp.union(*(_labelled(tree, name, value) for value in given), distinct=False)
    return tree


def _with_value(tree: exp.Query, name: str, value: str) -> exp.Query:
    tree = tree.copy()
    for placeholder in _placeholders(tree, name):
        placeholder.replace(exp.Literal.string(value))
    return tree


def _placeholders(tree: exp.Query, name: str) -> list[exp.Placeholder]:
    return [found for found in tree.find_all(exp.Placeholder) if found.name == name]


def _widenable_tests(tree: exp.Query, name: str) -> list[exp.EQ]:
    """`column = :name` can become `IN` only where the rows show that column."""
    parents = [found.parent for found in _placeholders(tree, name)]
    tests = [parent for parent in parents if isinstance(parent, exp.EQ)]
    shown = [column.unalias() for column in tree.selects]
    fits = all(test.this in shown and test.parent_select is tree for test in tests)
    is_plain = not tree.find(exp.Limit, exp.Window)
    return tests if fits and is_plain and len(tests) == len(parents) else []


def _labelled(tree: exp.Query, name: str, value: str) -> exp.Select:
    one = _with_value(tree, name, value)
    if not one.args.get("limit"):
        one.set("order", None)  # SQL Server allows none in a subquery.
    label = exp.alias_(exp.Literal.string(value), f"for_{name}")
    return exp.select(label, "*").from_(one.subquery("part"))
