"""The data agent, and its way to the analyst."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from deskhand.agents.data.agent import DataAgent
from deskhand.agents.data.recent import RecentCatalogs
from deskhand.agents.data.statements import typed_sql
from deskhand.analyst.health import who_may_see
from deskhand.analyst.tokens import sign
from deskhand.app import App, part
from deskhand.app.analyst import rule_book, signing_key
from deskhand.app.backends import backend_for
from deskhand.app.embeddings import example_cache
from deskhand.connectors.analyst import Analyst
from deskhand.connectors.analyst_process import AnalystProcess
from deskhand.core.backend import Backend
from deskhand.core.errors import DeskhandError, SettingsError
from deskhand.core.examples import examples_for
from deskhand.core.health import Finding
from deskhand.core.people import Caller, local_operator
from deskhand.core.role import Role
from deskhand.insights.sql_eval import SqlExam
from deskhand.tools.data import data_tools, keeping_tool

log = logging.getLogger(__name__)

# Reading a new file comes on top of a query's own time limit.
_READING_SECONDS = 40


@part
def analyst(app: App) -> Analyst:
    settings = app.settings.analyst
    if not settings.model_fields_set & {"data", "url"}:
        # A home that was restored, and not made by `init`, has none.
        (app.settings.home / settings.data).mkdir(parents=True, exist_ok=True)
    child = AnalystProcess(app.settings.home, app.settings.home / settings.data)
    app.closing.push_async_callback(child.close)

    async def url() -> str:
        return settings.url or await child.url()

    def token_for(caller: Caller) -> str:
        return sign(signing_key(app), caller)

    return Analyst(url, token_for, settings.timeout_seconds + _READING_SECONDS)


@part
def recent_catalogs(app: App) -> RecentCatalogs:
    return RecentCatalogs()


@part
def data_role(app: App) -> Role:
    examples, suggestions = examples_for("data", "data_follow_up"), []
    # The analyst reports a wrong catalog, to the person who asks and to `deskhand doctor`.
    with suppress(SettingsError):
        rules = rule_book(app).current()
        for name, entry in rules.catalog.data_sets.items():
            own = [example for query in entry.saved_queries for example in query.examples]
            examples += own
            if rules.is_for_everyone(name):
                suggestions += own[:1]
    settings, tools = app.settings, data_tools(analyst(app))
    if not settings.analyst.url:  # Another analyst's data folder is out of reach.
        folder = settings.home / settings.analyst.data
        forget = recent_catalogs(app).forget
        tools.append(keeping_tool(analyst(app), folder, settings.service_desk_group, forget))
    return Role(
        name="data",
        description="Answer questions about the company's data, with a table and its SQL",
        examples=examples,
        syntax=typed_sql,
        suggestions=suggestions[:2],
        tools=partial(list, tools),
    )


def data_agent(app: App, backend: Backend | None, prompt: str | None) -> DataAgent:
    return DataAgent(example_cache(app), backend, prompt, recent=recent_catalogs(app))


def sql_exam(app: App, caller: Caller) -> SqlExam:
    settings = app.settings.agents.get("data")
    agent = data_agent(app, backend_for(app, "data"), settings.prompt if settings else None)
    return SqlExam(agent, data_tools(analyst(app)), caller)


async def warm(app: App) -> None:
    """Start the analyst and have it read its files, so that the first question needn't wait."""
    for finding in await findings(app) if app.settings.analyst.warm_up else ():
        if not finding.ok:
            log.warning("%s: %s", finding.subject, finding.detail)


async def findings(app: App) -> list[Finding]:
    """As the service desk finds it. It reads nothing that they may not see."""
    settings = app.settings
    folder = settings.home / settings.analyst.data
    has_files = await asyncio.to_thread(lambda: folder.is_dir() and any(folder.iterdir()))
    if not (has_files or settings.analyst.url or settings.analyst.databases):
        return [Finding("Data", True, f"none yet; put CSV, Excel or Parquet files in {folder}")]
    operator = local_operator(settings.service_desk_group)
    try:
        data_sets = (await analyst(app).call(operator, "get_data_catalog", {}))["data_sets"]
    except DeskhandError as error:
        return [Finding("Data", False, str(error), "Check [analyst] and catalog.toml.")]
    fix = "Correct the file, or its entry in catalog.toml."
    problems = [
        Finding(f"Data set {data_set['name']}", False, data_set["problem"], fix)
        for data_set in data_sets
        if data_set.get("problem")
    ]
    if not settings.analyst.url:
        rules = await asyncio.to_thread(rule_book(app).current)
        placements = {source.name: rules.of_source(source) for source in rules.sources}
        problems += [finding for finding in who_may_see(placements) if not finding.ok]
    return [
        Finding("Data", True, f"{len(data_sets)} data sets open to the service desk"),
        *problems,
    ]
