"""Runs a caller's SQL over files."""

from dataclasses import replace

from deskhand.analyst.access import Viewer
from deskhand.analyst.file_source import FileSet, FileSource
from deskhand.analyst.results import Rows
from deskhand.analyst.tables import STACK, Column, FileTable, MisfitError, Query
from deskhand.analyst.workers import Workers
from deskhand.core.errors import InvalidInputError, NotFoundError, TooLargeError

_COLUMNS_IN_A_HINT = 60


class FileQueries:
    def __init__(self, source: FileSource, workers: Workers) -> None:
        self._source = source
        self._workers = workers

    async def run(self, viewer: Viewer, sql: str, locations: list[str]) -> tuple[Rows, list[str]]:
        """The rows, and notes on how the files behind them were read."""
        query: Query = await self._workers.run("guard:check", sql, "duckdb")
        try:
            return await self._attempt(viewer, query, locations)
        except MisfitError:
            return await self._attempt(viewer, query, locations)

    async def _attempt(
        self, viewer: Viewer, query: Query, locations: list[str]
    ) -> tuple[Rows, list[str]]:
        named, stacked = await self._tables(viewer, query, locations)
        used = named + stacked
        tables = [[data_set.table for data_set in group] for group in (named, stacked)]
        notes = _notes(used, query)
        try:
            if any(_needs_more_than_a_sample(data_set.table, query) for data_set in used):
                raise MisfitError("A file changed while it was being read. Try again.")
            rows = await self._workers.run(
                "files.engine:query_files", query.sql, *tables, self._workers.limits
            )
        except MisfitError:
            self._source.stop_sampling(viewer, used)
            raise
        except TooLargeError:
            raise
        except InvalidInputError as error:
            hints = [column_hint(d.table.name, d.table.columns, query) for d in used]
            raise InvalidInputError("\n".join([str(error), *notes, *hints])) from None
        return rows, notes

    async def _tables(
        self, viewer: Viewer, query: Query, locations: list[str]
    ) -> tuple[list[FileSet], list[FileSet]]:
        listed = [(await self._source.at(viewer, location))[0] for location in locations]
        stacked = list({data_set.location: data_set for data_set in listed}.values())
        names = {
            name.lower(): name if schema.lower() in ("", "main") else f"{schema}.{name}"
            for schema, name in query.tables
        }
        if stacked and STACK in names:
            del names[STACK]
        else:
            stacked = []
        named = [await self._named(viewer, name) for name in names.values()]
        for data_set in named + stacked:
            if problem := data_set.table.problem:
                raise InvalidInputError(f"{data_set.table.name} can't be queried. {problem}")
        return named, stacked

    async def _named(self, viewer: Viewer, name: str) -> FileSet:
        try:
            found = await self._source.named(viewer, name)
        except NotFoundError as error:
            if name.lower() == STACK:
                raise InvalidInputError(f"List the files of `{STACK}` in file_locations.") from None
            raise NotFoundError(
                f"{error} A database's tables take execute_database_query."
            ) from None
        return replace(found, table=replace(found.table, name=name)) if found.table.sheet else found


def column_hint(table: str, columns: tuple[Column, ...], query: Query) -> str:
    likeliest = sorted(columns, key=lambda column: column.name.lower() not in query.columns)
    listed = ", ".join(f"{c.name} {c.type}" for c in likeliest[:_COLUMNS_IN_A_HINT])
    return f"The columns of {table}: {listed}{', …' * (len(columns) > _COLUMNS_IN_A_HINT)}"


def _needs_more_than_a_sample(table: FileTable, query: Query) -> bool:
    guessed = {column.name.lower() for column in table.columns if column.guessed}
    return bool(guessed if query.selects_all else guessed & query.columns)


def _notes(data_sets: list[FileSet], query: Query) -> list[str]:
    notes: list[str] = []
    for table in (data_set.table for data_set in data_sets):
        said = list(table.notes)
        for column in table.columns:
            if column.ambiguity and column.name.lower() in query.computed:
                raise InvalidInputError(f"In {table.name}, {column.ambiguity}")
            if query.selects_all or column.name.lower() in query.columns:
                said += filter(None, (column.note, column.ambiguity))
        notes += (f"{table.name}: {note}" for note in said)
    return notes
