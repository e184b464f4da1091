"""The sample company's desk in this process, with no worker: a test runs each job when it likes."""

from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass

import redis
from sqlalchemy import inspect

from deskhand.app import App
from deskhand.app.agents import rights
from deskhand.app.desk import desk
from deskhand.app.people import people
from deskhand.app.storage import database
from deskhand.app.systems import tickets
from deskhand.core.people import Caller
from deskhand.core.tool import ToolContext
from deskhand.desk.desk import TurnOptions
from deskhand.settings.load import load_settings
from deskhand.store import actions
from support.migrated import migrated_on
from support.redis_server import running_redis
from support.running_desk import EMPLOYEE, copy_of

STORES = ["sqlite", "postgres", "redis"]


@dataclass
class Chat:
    """One person, in one conversation."""

    app: App
    caller: Caller
    id: str
    forms: int = 0

    async def say(self, text, agent=None):
        options = TurnOptions(agent_type=agent)
        return await desk(self.app).take_message(self.caller, self.id, text, options=options)

    async def form(self, tool, **arguments):
        """As an agent would propose it, so that no test here depends on how a message is read."""
        self.forms += 1
        offered = rights(self.app).require_tool(self.caller, "operations", tool)
        context, key = ToolContext(self.caller, self.id), f"{self.id}:form:{self.forms}"
        return await desk(self.app).actions.propose(context, key, "operations", offered, arguments)

    async def confirm(self, form, **edits):
        return await desk(self.app).actions.confirm(self.caller, form.id, edits)

    async def cancel(self, form):
        return await desk(self.app).actions.cancel(self.caller, form.id)

    async def decide(self, form, approved=True):
        return await desk(self.app).actions.decide(self.caller, form.id, approved=approved)

    async def send(self, name, content=b"content"):
        await desk(self.app).conversations.add_file(self.caller, self.id, name, content)

    async def delete(self):
        await desk(self.app).conversations.delete(self.caller, self.id)

    async def replies(self):
        """Everything that the desk has written to this person, in any conversation."""
        conversations = desk(self.app).conversations
        places = await conversations.newest(self.caller, 100, 0)
        said = [await conversations.read(self.caller, place.id) for place in places]
        return [message.reply for messages in said for message in messages if message.reply]

    async def subjects(self):
        return [ticket.subject for ticket in await tickets(self.app).list_open(self.caller)]


@dataclass
class LocalDesk:
    app: App

    @property
    def database(self):
        return database(self.app)

    async def chat(self, email=EMPLOYEE):
        caller = await people(self.app).by_email(email)
        return Chat(self.app, caller, (await desk(self.app).conversations.start(caller)).id)

    async def action(self, form):
        return await self.database.read(actions.get, form.id)

    async def run_due_actions(self):
        await desk(self.app).actions.job().run({})

    def tables_with(self, word):
        """Every table that the database has, whoever made it, and Redis."""
        found = set()
        with self.database.reading() as connection:
            inspector = inspect(connection)
            for schema in set(inspector.get_schema_names()) - {"information_schema"}:
                for table in inspector.get_table_names(schema):
                    rows = connection.exec_driver_sql(f'select * from "{schema}"."{table}"').all()
                    if word.casefold() in repr([tuple(row) for row in rows]).casefold():
                        found.add(table)
        if url := self.app.settings.storage.redis_url:
            with redis.Redis.from_url(url.get_secret_value()) as server:
                kept = [server.hvals(key) for key in server.scan_iter()]
            found |= {"messages"} if word.casefold() in repr(kept).casefold() else set()
        return found


@asynccontextmanager
async def local_desk(request, store, settings="", *, alone=False):
    """`store` is one of `STORES`. With `redis`, the rest is in SQLite.

    With `alone`, the settings stand in place of the sample's.
    """
    home = request.getfixturevalue("tmp_path_factory").mktemp("desk")
    if alone:
        (home / "deskhand.toml").touch()
    with ExitStack() as servers:
        if store == "postgres":
            database = migrated_on(request.getfixturevalue("postgres"))
            settings += f'\n[storage]\nurl = "{database}"'
        elif store == "redis":
            settings += f'\n[storage]\nredis_url = "{servers.enter_context(running_redis())}"'
        copy_of(request.getfixturevalue("sample_home"), home, settings)
        async with App(load_settings(home)) as app:
            yield LocalDesk(app)
