"""Tries each saved query on its own examples, for `deskhand doctor`."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date

from deskhand.agents.data.match import Match
from deskhand.agents.data.saved import saved_matches
from deskhand.agents.data.statements import Statement
from deskhand.core.catalog import Catalog, DataSet, SavedQuery
from deskhand.core.errors import DeskhandError
from deskhand.core.health import Finding
from deskhand.understanding.cache import Cache

Run = Callable[[Statement], Awaitable[object]]
_FIX = "Correct it in catalog.toml, or in saved_queries.toml if it was kept from an answer."


async def check_saved_queries(
    cache: Cache, catalog: Catalog, run: Run, today: date
) -> list[Finding]:
    findings, working = [], 0
    for data_set in catalog:
        faults = list(data_set.left_out.items())
        for saved in data_set.saved_queries:
            try:
                await _try(cache, data_set, saved, run, today)
                working += 1
            except DeskhandError as error:
                faults.append((saved.name, str(error).partition("\n")[0]))
        subject = f"of {data_set.name}"
        findings += [Finding(f"saved query {n} {subject}", False, why, _FIX) for n, why in faults]
    summary = Finding("saved queries", True, f"{working} run, and answer their own examples")
    return [*([summary] if working else []), *findings]


async def _try(cache: Cache, data_set: DataSet, saved: SavedQuery, run: Run, today: date) -> None:
    if saved.is_kept:
        await run(Statement(saved.sql, data_set.database, [data_set]))
        return
    some_values = Match(data_set, saved)
    some_values.take_any_values()
    tried = {some_values.statement().sql: some_values.statement()}
    alone = [data_set.model_copy(update={"saved_queries": [saved]})]
    asking = []
    for example in saved.examples:
        matches = await asyncio.to_thread(saved_matches, cache, alone, example, today, None)
        if not matches:
            raise DeskhandError(f"“{example}” names a column that {data_set.name} doesn't have.")
        if unmet := matches[0].unmet:
            raise DeskhandError(f"It has no parameter for {', '.join(unmet)} in “{example}”.")
        if matches[0].can_run:
            tried[matches[0].statement().sql] = matches[0].statement()
        else:
            asking.append(matches[0].missing[0])
    # An example may leave a value to be asked for, but if all do, its values are not recognised.
    if asking and len(asking) == len(saved.examples) and asking[0].kind == "choice":
        missing = asking[0]
        known = ", ".join(missing.choices[:8]) or "none"
        raise DeskhandError(f"No example names a value for {missing.name}. It knows: {known}.")
    for statement in tried.values():
        await run(statement)
