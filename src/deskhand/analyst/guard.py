"""Lets through one query statement, and says which tables it reads. It runs in a worker."""

import logging

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from deskhand.analyst.tables import Query
from deskhand.analyst.tsql_dialect import SqlServer, with_unicode_text
from deskhand.core.errors import InvalidInputError, RefusedError, TooLargeError

_ONE_QUERY = "The data is read-only. Send exactly one SELECT statement, with no INTO or lock."
_TOO_DEEP = "The query is nested too deeply. Flatten it with WITH."
_NOT_READING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
_SERVERS = ("postgres", "tsql")
_ROW_MAKERS = {"generate_series", "range", "unnest", "explode", "json_each", "json_tree"}
_PRYING = {"current_setting", "getenv", "load_extension"}
# A server has functions that read files or run SQL. So only the standard ones, which sqlglot
# knows, are allowed there, and these.
_PLAIN_FUNCTIONS = """
    age cardinality date_bin every gcd lcm isfinite make_date make_time num_nulls num_nonnulls
    octet_length regexp_match regexp_matches regexp_split_to_array scale timezone to_json to_jsonb
    json_build_object jsonb_build_object jsonb_agg jsonb_array_length json_array_length
    jsonb_typeof jsonb_extract_path_text row_to_json
    choose datalength datename getutcdate isdate isnumeric patindex stdevp str sysutcdatetime
    try_parse var varp datediff datediff_big format sysdatetime
"""
# T-SQL needs no semicolon before these, and sqlglot would take them for an alias.
_STARTS_A_STATEMENT = """
    alter backup begin checkpoint commit create dbcc declare delete deny drop exec execute grant
    insert kill merge print reconfigure restore revert revoke rollback set shutdown truncate
    update use waitfor
"""

logging.getLogger("sqlglot").setLevel(logging.ERROR)


def check(sql: str, dialect: str) -> Query:
    try:
        tree = _parse(sql, dialect)
        if dialect in _SERVERS:
            # A server gets the tree written out with every name quoted, so that it can't read
            # the text in another way than the checks did.
            named = (
                normalize_identifiers(tree, dialect)
                if dialect == "postgres"
                else with_unicode_text(tree)
            )
            sql = named.sql(dialect, identify=True, comments=False)
            tree = _parse(sql, dialect)
    except RecursionError:
        raise TooLargeError(_TOO_DEEP) from None
    except SqlglotError as error:
        if "recursion depth" in str(error):
            raise TooLargeError(_TOO_DEEP) from None
        raise InvalidInputError(f"That is not valid {dialect} SQL: {_why(error)}") from None
    tables = [
        (table.db, table.name)
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and not names_a_cte(table, dialect)
    ]
    columns = list(tree.find_all(exp.Column))
    return Query(
        sql,
        tables=tuple(dict.fromkeys(tables)),
        columns=frozenset(column.name.lower() for column in columns),
        computed=frozenset(c.name.lower() for c in columns if not _is_only_shown(c, tree)),
        selects_all=any(not isinstance(s.parent, exp.Count) for s in tree.find_all(exp.Star)),
    )


def _parse(sql: str, dialect: str) -> exp.Expr:
    parsed = sqlglot.parse(sql, SqlServer if dialect == "tsql" else dialect)
    statements = [s for s in parsed if s is not None and not isinstance(s, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Query):
        raise RefusedError(_ONE_QUERY)
    for node in tree.walk():
        if isinstance(node, _NOT_READING):
            raise RefusedError(_ONE_QUERY)
        if isinstance(node, exp.Table | exp.Lateral | exp.Unnest):
            _check_source(node, dialect)
        if isinstance(node, exp.Anonymous):
            _check_function(node.name.lower(), dialect)
        if dialect in _SERVERS:
            _check_for_server(node, dialect)
    return tree


def _check_source(source: exp.Expr, dialect: str) -> None:
    inner = source.this
    if isinstance(inner, exp.Subquery):
        return
    if isinstance(source, exp.Table) and isinstance(inner, exp.Identifier) and not source.catalog:
        return
    # In PostgreSQL `x.f` calls f(x) where x is a function's rows, which would pass for a column.
    if dialect not in _SERVERS:
        function = inner if isinstance(inner, exp.Func) else source
        name = function.sql(dialect).partition("(")[0].lower()
        if name in _ROW_MAKERS:
            return
    raise RefusedError(
        "FROM takes only subqueries and the tables in the data catalog, "
        "not files, functions or other databases. For a series, SELECT it in a subquery."
    )


def _check_function(name: str, dialect: str) -> None:
    if name in _PRYING or (dialect in _SERVERS and name not in _PLAIN_FUNCTIONS.split()):
        raise RefusedError(f"The function {name} is not allowed. Use standard SQL functions.")


def _check_for_server(node: exp.Expr, dialect: str) -> None:
    if isinstance(node, exp.Dot | exp.Operator | exp.Parameter):
        raise RefusedError("Variables, and a schema's own functions and operators, aren't allowed.")
    if isinstance(node.parent, exp.WithTableHint) and node.name.upper() != "NOLOCK":
        raise RefusedError(_ONE_QUERY)
    unquoted = isinstance(node, exp.Identifier) and not node.quoted
    if dialect == "tsql" and unquoted and node.name.lower() in _STARTS_A_STATEMENT.split():
        raise RefusedError(_ONE_QUERY)


def names_a_cte(table: exp.Table, dialect: str) -> bool:
    """Whether a WITH that is in scope defines this name. Where it isn't, a real table is read."""
    fold = str if dialect in _SERVERS else str.lower
    inner: exp.Expr = table
    while not table.db and (outer := inner.parent):
        ctes = []
        if isinstance(outer, exp.With):
            sees_all = outer.recursive or dialect == "sqlite"
            end = (inner.index or 0) + (dialect == "tsql")
            ctes = outer.expressions if sees_all else outer.expressions[:end]
        elif isinstance(outer, exp.Query) and not isinstance(inner, exp.With):
            ctes = outer.ctes
        if any(fold(cte.alias) == fold(table.name) for cte in ctes):
            return True
        inner = outer
    return False


def _is_only_shown(column: exp.Column, tree: exp.Expr) -> bool:
    shown = column.parent if isinstance(column.parent, exp.Alias) else column
    counted = isinstance(column.parent, exp.Count | exp.Is)
    return counted or (shown.parent is tree and not tree.args.get("order"))


def _why(error: SqlglotError) -> str:
    if isinstance(error, ParseError) and error.errors:
        first = error.errors[0]
        problem = first["description"].partition(" but got <")[0].partition(" for <class")[0]
        return (
            f"{problem}, near {first['highlight']!r} in line {first['line']}. "
            "Put double quotes around names that hold spaces or signs."
        )
    return "a quotation mark or a comment is not closed."
