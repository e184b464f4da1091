import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from azure.core.credentials import AccessToken
from sqlalchemy import make_url

from deskhand.app.storage import entra_password
from deskhand.core.errors import DeskhandError
from deskhand.core.people import Person
from deskhand.core.reply import ActionState
from deskhand.core.tickets import NewTicket
from deskhand.store import actions, allowances, chat_work, conversations, personal, tasks, tickets
from deskhand.store.actions import Action
from deskhand.store.database import Database
from deskhand.store.schema import all_tables
from support.command import deskhand
from support.loopback import free_port

ABOUT_NOBODY = {
    *("incidents", "tallies", "tool_switches", "mcp_switches", "sandbox_accounts"),
    "sandbox_holdings",
    *(
        "knowledge_collections",
        "knowledge_documents",
        "knowledge_multilingual",
        "knowledge_chunks",
        "knowledge_restrictions",
        "knowledge_syncs",
    ),
    *("workers", "queue_releases", "one_time_keys", "marks"),
    # Its text goes when it is answered, and the row after two days.
    "chat_work",
}


def at_once(database, work, *arguments):
    return asyncio.gather(*(database.write(work, *arguments) for _ in range(20)))


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_migrations_make_the_tables_that_the_code_declares(kind, request, tmp_path):
    place = tmp_path / "deskhand.db"
    if kind == "postgres":
        place = make_url(request.getfixturevalue("postgres").new_database())
    with closing(Database(place)) as database:
        database.migrate()
        with database.reading() as connection:
            assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_a_database_from_a_newer_version_is_refused(database):
    with database.writing() as connection:
        connection.exec_driver_sql("update alembic_version set version_num = '9999'")
    with pytest.raises(DeskhandError, match="newer Deskhand"):
        database.migrate()


def test_a_persons_export_covers_every_table_that_is_about_people():
    tables = all_tables().sorted_tables
    assert {t.name for t in tables if personal.rows_of(t, "ann") is None} == ABOUT_NOBODY


@pytest.mark.anyio
async def test_of_many_contenders_one_wins(database):
    action = Action(
        id="a", conversation_id="", requester_id="ann", agent="", tool="", title="", arguments={}
    )
    await database.write(actions.add, action)
    place = (await database.write(conversations.create, "ann", "")).id
    holders = iter(range(99))

    def take_lease(connection):
        return conversations.take_lease(connection, place, str(next(holders)), timedelta(hours=1))

    advance = partial(actions.advance, state=ActionState.RUNNING)
    assert sum(map(bool, await at_once(database, advance, action))) == 1
    assert sum(map(bool, await at_once(database, take_lease))) == 1
    assert sum(await at_once(database, chat_work.add, "teams", "key", "lane", {})) == 1
    same = (Person("ann", "ann@example.com", "Ann"), NewTicket("Subject", "", "mark"))
    assert len({ticket.id for ticket in await at_once(database, tickets.add, *same)}) == 1


@pytest.mark.anyio
async def test_counts_made_at_once_add_up(database):
    await at_once(database, allowances.spend_tokens, "ann", 5)
    waits = await at_once(database, allowances.take_message, "ann", 7, timedelta(hours=1))
    task = await database.write(tasks.add, "ann", "echo", {})
    attempts = await at_once(database, tasks.start, task.id)

    assert await database.read(allowances.tokens_today, "ann") == 100
    assert waits.count(0) == 7
    assert sorted(attempt.attempts for attempt in attempts) == list(range(1, 21))


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_several_processes_can_start_on_an_empty_database_at_once(kind, request, tmp_path):
    environment = {}
    (tmp_path / "deskhand.toml").touch()
    if kind == "postgres":
        environment["DESKHAND_STORAGE__URL"] = request.getfixturevalue("postgres").new_database()

    with ThreadPoolExecutor() as pool:
        run = partial(deskhand, tmp_path, "tasks", "list", "--json", environment=environment)
        results = [pool.submit(run) for _ in range(4)]

    assert [result.result().stderr for result in results] == [""] * 4


def test_each_new_connection_signs_in_with_the_token_of_the_moment(postgres):
    class Credential:
        token = ""

        def get_token(self, scope):
            assert scope == "https://ossrdbms-aad.database.windows.net/.default"
            return AccessToken(self.token, 0)

    credential = Credential()
    url = make_url(f"postgresql://managed@127.0.0.1:{postgres.port}/postgres")
    with (
        psycopg.connect(postgres.url(), autocommit=True) as owner,
        closing(Database(url, password=partial(entra_password, credential))) as database,
    ):
        owner.execute("create role managed login")
        for credential.token in ("first", "second"):
            owner.execute(f"alter role managed password '{credential.token}'")
            owner.execute(
                "select pg_terminate_backend(pid, 5000) from pg_stat_activity "
                "where usename = 'managed'"
            )
            with database.reading() as connection:
                assert connection.exec_driver_sql("select current_user").scalar() == "managed"


def test_a_server_that_is_not_there_is_named_without_its_password(tmp_path):
    url = f"postgresql://desk:hunter22@127.0.0.1:{free_port()}/desk"
    done = deskhand(
        tmp_path, "tasks", "list", environment={"DESKHAND_STORAGE__URL": url}, exit_code=1
    )
    assert "Can't open postgresql://desk:***@127.0.0.1" in done.stderr
    assert "hunter22" not in done.stderr
