"""The analyst, and the key that it shares with the desk."""

import secrets
import tempfile
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from deskhand.analyst.health import check_data
from deskhand.analyst.results import Limits
from deskhand.analyst.rules import RuleBook
from deskhand.analyst.service import Analyst, open_analyst
from deskhand.app import App, part
from deskhand.core.catalog import DataSet
from deskhand.core.clock import now
from deskhand.core.errors import SettingsError
from deskhand.core.health import Finding
from deskhand.settings.readers import groups_of

if TYPE_CHECKING:
    from deskhand.agents.data.statements import Statement

_SHORTEST_KEY = 32


def analyst_for(app: App, data: Path | None = None) -> AbstractAsyncContextManager[Analyst]:
    settings, home = app.settings.analyst, app.settings.home
    urls = {}
    for name, database in settings.databases.items():
        url = database.url.get_secret_value()
        path = url.removeprefix("sqlite:///")
        urls[name] = url if path == url else f"sqlite:///{home / path}"
    limits = Limits(settings.max_rows, settings.timeout_seconds, settings.memory_mb)
    return open_analyst(rule_book(app, data), urls, limits)


def rule_book(app: App, data: Path | None = None) -> RuleBook:
    settings = app.settings
    root = (data or settings.home / settings.analyst.data).resolve()
    readers = groups_of(settings.readers.data, settings.service_desk_group)
    return RuleBook(root, settings.home, settings.analyst.databases.keys(), readers)


async def findings(app: App) -> list[Finding]:
    async with analyst_for(app) as analyst:
        found = await check_data(analyst)
        with suppress(SettingsError):  # A wrong catalog is among those findings.
            found += await _saved_query_findings(app, analyst)
        return found


async def _saved_query_findings(app: App, analyst: Analyst) -> list[Finding]:
    # Imported here, since the analyst's own process has no use for the agent.
    from deskhand.agents.data.checkup import check_saved_queries
    from deskhand.app.embeddings import example_cache

    viewer = analyst.viewer(None)

    async def run(statement: "Statement") -> object:
        if statement.database:
            return await analyst.query_database(viewer, statement.sql, 1, statement.database)
        return await analyst.query_files(viewer, statement.sql, [])

    listed = (await analyst.catalog(viewer, all_values=True))["data_sets"]
    catalog = [DataSet.model_validate(entry) for entry in listed]
    return await check_saved_queries(example_cache(app), catalog, run, now().date())


@part
def signing_key(app: App) -> str:
    if configured := app.settings.analyst.signing_key:
        return configured.get_secret_value()
    path = app.settings.home / "analyst.key"
    if not path.exists():
        _create_key(path)
    key = path.read_text(encoding="utf-8").strip()
    if len(key) < _SHORTEST_KEY:
        raise SettingsError(f"The key in {path} is too short. Delete the file to get a new one.")
    return key


def _create_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The file has mode 0600. A link appears whole or not at all, and the first one made wins.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, encoding="utf-8") as draft:
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
