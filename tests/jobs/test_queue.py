import asyncio
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from deskhand.app import App
from deskhand.app.queue import queue, start_worker
from deskhand.app.storage import database
from deskhand.core.errors import ConflictError, RefusedError, UnavailableError
from deskhand.core.later import Job
from deskhand.settings import Settings
from support.loopback import wait_until
from support.migrated import migrated_in


@asynccontextmanager
async def working(home, *jobs, **settings):
    migrated_in(home)
    async with App(Settings(home=home, jobs=settings)) as app:
        await start_worker(app, jobs)
        yield app


def recorder(name="note", **options):
    seen = []

    async def run(payload):
        seen.append(payload)

    return Job(name, run, **options), seen


async def enqueue(app, job, payload=None, **options):
    await database(app).write(queue(app).enqueue, job, payload or {}, **options)


async def until(condition):
    await asyncio.to_thread(wait_until, condition, 30)


def sql(app, statement):
    with database(app).writing() as connection:
        result = connection.execute(text(statement))
        return result.all() if result.returns_rows else None


def idle(app):
    return not sql(app, "SELECT 1 FROM workflow_status WHERE status != 'SUCCESS'")


async def test_work_queued_with_no_worker_runs_later_only_if_its_transaction_committed(tmp_path):
    home = tmp_path / "a home? 100% #1"
    job, seen = recorder()

    def fail_after_queueing(connection):
        later.enqueue(connection, "note", {"kept": False})
        raise RefusedError

    async with App(Settings(home=home)) as app:
        later = queue(app)
        with pytest.raises(RefusedError):
            await database(app).write(fail_after_queueing)
        await enqueue(app, "note", {"kept": ["é", 1, None]})
        assert sql(app, "SELECT serialization FROM workflow_status") == [("portable_json",)]
    async with working(home, job) as app:
        await until(lambda: idle(app))
    assert seen == [{"kept": ["é", 1, None]}]


def test_a_command_that_queues_nothing_does_not_import_dbos(tmp_path):
    program = (
        "import sys; from deskhand.app import App; from deskhand.app.queue import queue;"
        "from deskhand.settings import Settings; queue(App(Settings(home=sys.argv[1])));"
        "print('dbos' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program, tmp_path]) for _ in range(2)]
    assert [run.strip() for run in runs] == [b"True", b"False"]


async def test_jobs_run_together_on_the_apps_loop_and_can_queue_more(tmp_path):
    everyone = asyncio.Barrier(40)
    note, seen = recorder()

    async def meet(payload):
        await everyone.wait()
        await enqueue(app, "note", payload)

    async with working(tmp_path, Job("meet", meet), note) as app:
        for number in range(40):
            await enqueue(app, "meet", {"number": number})
        await until(lambda: len(seen) == 40)
    assert sorted(payload["number"] for payload in seen) == list(range(40))


async def test_a_delayed_job_waits_and_an_overdue_one_does_not(tmp_path):
    job, seen = recorder()
    async with working(tmp_path, job) as app:
        await enqueue(app, "note", {"in": "an hour"}, delay=timedelta(hours=1))
        await enqueue(app, "note", {"in": "a moment"}, delay=timedelta(seconds=0.3))
        await enqueue(app, "note", {"in": "the past"}, delay=timedelta(seconds=-5))
        await until(lambda: len(seen) >= 2)
    assert {payload["in"] for payload in seen} == {"a moment", "the past"}


async def test_only_an_outage_is_retried_and_only_so_often(tmp_path, caplog):
    errors = {
        "down": UnavailableError(),
        "database": OperationalError(None, None, Exception("restarting")),
        "refused": RefusedError(),
        "broken": KeyError(),
    }
    tries = {how: [] for how in errors}

    async def fail(payload):
        tries[payload["how"]].append(time.time())
        raise errors[payload["how"]]

    async with working(tmp_path, Job("fail", fail), attempts=3, retry_seconds=0.6) as app:
        for how in tries:
            await enqueue(app, "fail", {"how": how})
        await until(lambda: idle(app))
    assert [len(times) for times in tries.values()] == [3, 3, 1, 1]
    assert tries["down"][2] - tries["down"][1] >= 1.2
    assert "Job fail gave up at attempt 3" in caplog.text


async def test_a_job_that_one_worker_does_not_know_is_left_for_another(tmp_path):
    job, seen = recorder()
    async with working(tmp_path, retry_seconds=0.5) as app:
        await enqueue(app, "note")
        await until(lambda: sql(app, "SELECT 1 FROM workflow_status WHERE status = 'DELAYED'"))
    async with working(tmp_path, job):
        await until(lambda: seen)


async def test_a_schedule_repeats_but_not_because_of_a_restart(tmp_path):
    often, often_seen = recorder("often", every=timedelta(seconds=0.1))
    rarely, rarely_seen = recorder("rarely", every=timedelta(days=36500))
    for runs in (3, 6):
        async with working(tmp_path, rarely, often):
            await until(lambda runs=runs: len(often_seen) >= runs)
    assert rarely_seen == [{}]


async def test_a_slow_scheduled_job_does_not_pile_up(tmp_path):
    clock, ticks = recorder(every=timedelta(seconds=0.1))
    started, release = [], asyncio.Event()

    async def slow(payload):
        started.append(payload)
        await release.wait()

    async with working(tmp_path, Job("slow", slow, clock.every), clock):
        await until(lambda: len(ticks) >= 4)
        assert len(started) == 1
        release.set()


async def test_stopping_hands_unfinished_work_to_the_next_worker(tmp_path, capfd):
    started = asyncio.Event()

    async def hang(_payload):
        started.set()
        await asyncio.Event().wait()

    async with working(tmp_path, Job("note", hang), dead_after_seconds=3600) as app:
        await enqueue(app, "note", {"n": 1})
        await started.wait()
    job, seen = recorder()
    async with working(tmp_path, job):
        await until(lambda: seen)
    assert seen == [{"n": 1}]
    assert capfd.readouterr() == ("", "")


async def test_old_records_are_deleted_unless_they_are_still_waiting(tmp_path):
    job, _ = recorder()
    async with working(tmp_path, job) as app:
        await enqueue(app, "note")
        await until(lambda: idle(app))
        await enqueue(app, "note", delay=timedelta(days=9))
        sql(app, "UPDATE workflow_status SET created_at = 1")
        await enqueue(app, "delete_old_job_records")
        old = "SELECT status FROM workflow_status WHERE created_at = 1"
        await until(lambda: sql(app, old) == [("DELAYED",)])


async def test_a_second_worker_in_one_process_is_refused_and_the_first_carries_on(tmp_path):
    job, seen = recorder()
    async with working(tmp_path / "first", job) as app:
        with pytest.raises(ConflictError, match="only one"):
            async with working(tmp_path / "second"):
                pass
        await enqueue(app, "note")
        await until(lambda: seen)


async def test_the_worker_is_woken_once_it_can_see_the_job(tmp_path):
    migrated_in(tmp_path)
    async with App(Settings(home=tmp_path)) as app:
        seen = []
        queue(app).wake = lambda: seen.append(
            [name for name, _ in queue(app).unfinished().values()]
        )

        await database(app).write(queue(app).enqueue, "now", {})
        await database(app).write(queue(app).enqueue, "later", {}, delay=timedelta(hours=1))

    assert seen == [["now"]]
