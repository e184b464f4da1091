"""What was waiting in a backup may have run since, so nothing runs until it is settled."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from deskhand.app.actions import actions
from deskhand.app.incidents import incidents
from deskhand.app.people import leavers, personal_data
from deskhand.app.queue import queue
from deskhand.app.tasks import task_jobs, tasks
from deskhand.core.errors import ConflictError
from deskhand.jobs.backup import back_up, restore
from deskhand.store import chat_work, tokens
from support.running_desk import ADMIN, COLLEAGUE, MANAGER

pytestmark = pytest.mark.anyio


def back_up_and_restore(desk, file, **options):
    if not file.exists():
        back_up(desk.database, queue(desk.app), file)
    restore(desk.database, queue(desk.app), file, replace=True, **options)


def queued(desk, job):
    return [payload for name, payload in queue(desk.app).unfinished().values() if name == job]


@pytest.fixture
async def waiting(desk, tmp_path):
    """A form, a request for approval and an approved one, restored after all three have run."""
    me, manager = await desk.chat(), await desk.chat(MANAGER)
    form = await me.form("create_ticket", subject="The lamp flickers")
    asked, approved = [await me.form("request_phone_order", reason=why) for why in ("a", "b")]
    await me.confirm(asked)
    await me.confirm(approved)
    await manager.decide(approved)
    before = len(await me.subjects())
    back_up(desk.database, queue(desk.app), tmp_path / "backup.db")

    async def press_everything():
        """Gives the number of tickets that have been opened since the backup."""
        await me.confirm(form)
        await manager.decide(asked)
        await desk.run_due_actions()
        return len(await me.subjects()) - before

    assert await press_everything() == 3
    back_up_and_restore(desk, tmp_path / "backup.db")
    admin = (await desk.chat(ADMIN)).caller
    return SimpleNamespace(me=me, admin=admin, all=[form, asked, approved], press=press_everything)


async def test_nothing_runs_until_the_service_desk_finds_that_it_has_not(desk, waiting):
    assert await waiting.press() == 0
    assert "restored from a backup" in (await waiting.me.confirm(waiting.all[0])).text
    assert {a.id for a in await actions(desk.app).unsettled()} >= {a.id for a in waiting.all}

    for form in waiting.all:
        await actions(desk.app).settle(waiting.admin, form.id, happened=False)

    states = [(await desk.action(form)).state for form in waiting.all]
    assert states == ["proposed", "awaiting_approval", "approved"]
    assert await waiting.press() == 3
    with pytest.raises(ConflictError):
        await actions(desk.app).settle(waiting.admin, waiting.all[0].id, happened=False)


async def test_what_has_run_or_is_no_longer_wanted_never_runs(desk, waiting):
    form, asked, approved = waiting.all

    await actions(desk.app).settle(waiting.admin, form.id, happened=True)
    await actions(desk.app).cancel_restored(waiting.admin, asked.id)
    await leavers(desk.app).end_access(waiting.me.caller.id)
    await actions(desk.app).settle(waiting.admin, approved.id, happened=False)

    assert await waiting.press() == 0
    states = [(await desk.action(form)).state for form in waiting.all]
    assert states == ["succeeded", "cancelled", "failed"]


async def test_queued_work_waits_too_even_through_a_second_backup(desk, tmp_path):
    me, admin = await desk.chat(), (await desk.chat(ADMIN)).caller
    ran, not_run = [await tasks(desk.app).dispatch(me.caller, "echo", {"message": m}) for m in "ab"]
    await incidents(desk.app).open(admin, "The fax is down", "")
    [incident] = await incidents(desk.app).current()
    await incidents(desk.app).update(admin, incident.number, "A note for its ticket")
    await desk.database.write(chat_work.add, "slack", "key", "lane", {"text": "Order a phone"})

    back_up_and_restore(desk, tmp_path / "first.db")
    back_up_and_restore(desk, tmp_path / "second.db")

    assert queued(desk, "run_task") == queued(desk, "note_on_incident_ticket") == []
    assert await desk.database.read(chat_work.oldest, "slack", "lane") is None
    held = await actions(desk.app).unsettled()
    assert [action.tool for action in held].count("note_on_incident_ticket") == 1
    for task in (ran, not_run):
        [action] = [one for one in held if one.arguments == {"task_id": task.id}]
        await actions(desk.app).settle(admin, action.id, happened=task is ran)
    [payload] = queued(desk, "run_task")
    await task_jobs(desk.app)[0].run(payload)
    ended = [await tasks(desk.app).get(me.caller, task.id) for task in (ran, not_run)]
    assert [task.status for task in ended] == ["cancelled", "succeeded"]


async def test_what_was_said_after_the_backup_leaves_no_words_and_no_id_to_reuse(desk, tmp_path):
    me = await desk.chat()
    back_up(desk.database, queue(desk.app), tmp_path / "backup.db")
    lost = await me.say("Open a ticket: my wombat ate the cable")
    await (await desk.chat()).say("Hello from a wombat")

    back_up_and_restore(desk, tmp_path / "backup.db")

    assert desk.tables_with("wombat") == set()
    again = await me.say("Open a ticket: my chair is broken")
    assert again.message_id == lost.message_id
    assert again.action.id != lost.action.id


async def test_a_token_that_was_revoked_since_stays_revoked(desk, tmp_path):
    ids = [(await desk.chat(email)).caller.id for email in (COLLEAGUE, MANAGER, ADMIN)]
    revoked, left, untouched = ids
    await desk.database.write(tokens.create, untouched, timedelta(days=1))
    await desk.database.write(tokens.revoke_as_operator, untouched)
    made = [await desk.database.write(tokens.create, one, timedelta(days=1)) for one in ids]
    back_up(desk.database, queue(desk.app), tmp_path / "backup.db")
    await desk.database.write(tokens.revoke_as_operator, revoked)
    await leavers(desk.app).end_access(left, untouched)

    for _ in range(2):
        back_up_and_restore(desk, tmp_path / "backup.db")
        owners = [await desk.database.read(tokens.owner, token) for token in made]
        assert owners == [None, None, untouched]


async def test_somebody_who_was_erased_since_stays_erased(desk, tmp_path):
    gone, returned = await desk.chat(COLLEAGUE), await desk.chat(ADMIN)
    await gone.say("Where do I park my unicycle?")
    await gone.confirm(await gone.form("request_phone_order", reason="unicycle accident"))
    await personal_data(desk.app).erase(returned.caller.id)
    await (await desk.chat(ADMIN)).say("Where do I park my tandem?")
    back_up(desk.database, queue(desk.app), tmp_path / "backup.db")
    await personal_data(desk.app).erase(gone.caller.id)

    for _ in range(2):
        back_up_and_restore(desk, tmp_path / "backup.db")
        assert desk.tables_with("unicycle") == set()
        assert "messages" in desk.tables_with("tandem")
