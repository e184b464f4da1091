"""One general agent, wired from settings, with the desk's real turn and a few small tools."""

import os
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import pytest

from deskhand import AgentRequest, ToolContext, tool
from deskhand.agents.backends.extras import FOUNDRY, missing_extra
from deskhand.agents.general import GeneralAgent
from deskhand.app import App
from deskhand.app.backends import backend_for
from deskhand.core.people import local_operator
from deskhand.core.reply import ActionView
from deskhand.desk.agents.turn import DeskTurn
from deskhand.settings import Settings
from deskhand.store.turns import TurnRecord
from support.foundry_project import FoundryProject, sign_in_statically
from support.migrated import migrated_in
from support.scripted_model import ScriptedModel

COPILOT_CLI = Path(__file__).parents[1] / "backends" / "node_modules" / ".bin" / "copilot"


def needs(backend):
    if COPILOT_CLI.exists():
        os.environ["COPILOT_CLI_PATH"] = str(COPILOT_CLI)
    if problem := missing_extra(backend):
        pytest.skip(f"{problem} (for the Copilot CLI: npm ci in tests/backends)")


class Bench:
    def __init__(self, app, prompt, unavailable):
        self.app = app
        self.credential = sign_in_statically(app)
        self.backend = backend_for(app, "helper")
        self.agent = GeneralAgent("helper", self.backend, prompt, lambda: unavailable)
        self.ran = []
        self.proposed = []
        self.turn = None

        @tool(changes=False)
        async def printer_status(context: ToolContext, printer: str) -> str:
            """Look up the status of a printer."""
            self.ran.append(printer)
            return f"{printer} is out of toner"

        @tool(changes=True)
        async def order_toner(context: ToolContext, printer: str, count: int = 1) -> str:
            """Order toner for a printer."""
            self.ran.append("order")
            return "Ordered."

        self.tools = [printer_status, order_toner]

    async def ask(self, message="Is the printer working?", **turn):
        return await self.agent.handle(self.request(message, **turn))

    def request(self, message="Is the printer working?", **turn):
        request = AgentRequest("helper", {"message": message})
        request.turn = self.turn = DeskTurn(
            context=ToolContext(local_operator("service-desk"), message=message),
            record=TurnRecord(agent="helper", method="chosen"),
            propose=self._propose,
            **{"tools": self.tools} | turn,
        )
        return request

    async def _propose(self, tool, arguments):
        self.proposed.append((tool.name, arguments))
        return ActionView(id="1", tool=tool.name, arguments=arguments, state="proposed")


@contextmanager
def endpoint_for(backend, folder):
    """The model that this back end talks to."""
    needs(backend)
    with (
        pytest.MonkeyPatch.context() as patch,
        FoundryProject(folder, patch) if backend == FOUNDRY else ScriptedModel() as endpoint,
    ):
        yield endpoint


@asynccontextmanager
async def bench_for(home, url, *, agent=None, prompt=None, unavailable=(), **model):
    model = {"base_url": url, "name": "scripted"} | model if url else {}
    migrated_in(home)
    async with App(Settings(home=home, model=model, agents={"helper": agent or {}})) as app:
        yield Bench(app, prompt, list(unavailable))
