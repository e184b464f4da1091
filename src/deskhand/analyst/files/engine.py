"""DuckDB, able to open nothing but the paths it is given."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import duckdb

from deskhand.analyst.files.columns import EMPTY, MISFIT
from deskhand.analyst.results import Limits, Rows, fetch
from deskhand.analyst.tables import STACK, FileTable, MisfitError, literal, quoted
from deskhand.core.errors import InvalidInputError, RefusedError

_SPREADSHEET_DIGITS = 15
_ENGINES_KEPT = 3


@contextmanager
def locked_engine(
    paths: Iterable[str], memory_mb: int, spill_folder: str = ""
) -> Iterator[duckdb.DuckDBPyConnection]:
    with _locked(paths, memory_mb, spill_folder) as engine:
        try:
            yield engine
        except duckdb.OutOfMemoryException:
            raise MemoryError from None


def _locked(paths: Iterable[str], memory_mb: int, spill_folder: str) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {
        "memory_limit": f"{memory_mb}MiB",
        "temp_directory": spill_folder,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
    }
    engine = duckdb.connect(config=config)
    engine.execute(f"""
        SET GLOBAL TimeZone = 'UTC';
        SET enable_progress_bar = false;
        SET enable_external_file_cache = false;
        SET allowed_paths = [{", ".join(map(literal, paths))}];
        SET enable_external_access = false;
        SET lock_configuration = true;
    """)
    return engine


# Opening one takes longer than most queries. It holds nothing: a query has its own connection.
_kept_engine = lru_cache(_ENGINES_KEPT)(_locked)


def query_files(sql: str, named: list[FileTable], stacked: list[FileTable], limits: Limits) -> Rows:
    tables = named + stacked
    paths = frozenset(table.reads for table in tables)
    views = {table.name: _rows_of(table) for table in named}
    if stacked:
        views[STACK] = " UNION ALL BY NAME ".join(map(_rows_of, stacked))
    try:
        with _kept_engine(paths, limits.memory_mb, "").cursor() as engine:
            # An allowed path could be written to, so DuckDB's own parser must agree it's a query.
            if [s.type for s in engine.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
                raise RefusedError("Send one SELECT statement.")
            for name, select in views.items():
                engine.execute(f"CREATE TEMP VIEW {quoted(name)} AS {select}")
            result = fetch(engine.execute(sql), limits.rows)
    except duckdb.Error as error:
        _kept_engine.cache_clear()  # After some errors DuckDB refuses all further work.
        message = str(error)
        # While rows stream, it has no class of its own.
        if isinstance(error, duckdb.OutOfMemoryException) or "Out of Memory Error" in message:
            raise MemoryError from None
        if any(table.sampled for table in tables) and re.search(f"{MISFIT}|CSV", message):
            raise MisfitError("A file changed while it was being read. Try again.") from None
        raise InvalidInputError(explain(error, paths)) from None
    rows = [[_rounded(value) for value in row] for row in result.rows]
    return Rows(result.columns, rows, result.truncated)


def explain(error: duckdb.Error, paths: Iterable[str]) -> str:
    message = str(error).split("\n\nLINE ")[0].split("\n\tCandidate functions")[0]
    for path in paths:
        message = message.replace(path, "the file")
    return message[:1000]


def _rows_of(table: FileTable) -> str:
    # An untyped NULL can be summed, compared, and stacked with any type.
    empty = [f"NULL AS {quoted(c.name)}" for c in table.columns if c.type == EMPTY]
    replace = f"REPLACE ({', '.join(empty)})" if empty else ""
    return f"SELECT * {replace} FROM ({table.select})"


def _rounded(value: Any) -> Any:
    """So that 0.1 + 0.2 is 0.3, as in the spreadsheet that the file came from."""
    return float(f"{value:.{_SPREADSHEET_DIGITS}g}") if isinstance(value, float) else value
