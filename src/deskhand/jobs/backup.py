"""A backup is a SQLite database, whatever it was taken from, so migrations keep old ones usable.

Beside our own tables it has one for the jobs that were waiting.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import JSON, Column, Connection, MetaData, String, Table, inspect, select, true
from sqlalchemy.exc import DatabaseError

from deskhand.core.clock import now
from deskhand.core.errors import ConflictError, InvalidInputError
from deskhand.core.later import Payload
from deskhand.core.people import LOCAL_OPERATOR_ID
from deskhand.core.sentences import say
from deskhand.desk.actions import restored
from deskhand.jobs.queue import JobQueue
from deskhand.jobs.tasks import RUN_JOB
from deskhand.store import (
    chat_work,
    copying,
    endings,
    erasure,
    marks,
    tasks,
    tokens,
    vector_tables,
    workers,
)
from deskhand.store.audit import Entry
from deskhand.store.conversations import conversations
from deskhand.store.database import Database

_waiting_jobs = Table(
    "backup_jobs", MetaData(), Column("job", String), Column("payload", JSON(none_as_null=True))
)
_HARMLESS = ("learn",)
_FOR_CHANNELS = ("_work", "_relay")
"""What jobs with these endings would send has been sent, or is stale. The web chat has it too."""


def back_up(database: Database, queue: JobQueue, file: Path) -> int:
    """Safe while the desk runs. Gives the number of rows."""
    if file.exists():
        raise ConflictError(f"{file} already exists. Choose another name.")
    if not file.parent.is_dir():
        raise InvalidInputError(f"There is no folder {file.parent}.")
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, "backup.db")
        draft.touch(mode=0o600)
        with closing(Database(draft)) as copy:
            copy.migrate()
            # Before and after the snapshot: a job may run twice, but must not be lost.
            jobs = queue.unfinished()
            with database.snapshot() as source, copy.writing() as target:
                count = copying.copy(source, target, copying.data_tables())
                _waiting_jobs.create(target)
                for job, payload in (jobs | queue.unfinished()).values():
                    target.execute(_waiting_jobs.insert(), {"job": job, "payload": payload})
        draft.rename(file)
    return count


def restore(
    database: Database, queue: JobQueue, file: Path, *, replace: bool, nothing_ran: bool = False
) -> int:
    """All or nothing. Gives the number of rows.

    Unless `nothing_ran` since the backup was taken, what was waiting in it is held.
    """
    overwritten = queue.unfinished()
    with database.reading() as connection:
        erased = erasure.erasures(connection)
    with _opened(file, erased) as source, database.writing() as target:
        if workers.alive(target):
            raise ConflictError("A server or worker is using this database. Stop it first.")
        if not replace and copying.holds_data(target):
            raise ConflictError(f"{database.name} holds data. Add --replace to overwrite it all.")
        places = target.scalars(select(conversations.c.id)).all()
        revocations = tokens.last_revocations(target)
        vector_tables.drop_all(target)  # Built anew, far quicker than row by row.
        copying.empty(target, copying.data_tables())
        count = copying.copy(source, target, copying.data_tables())
        for person_id, moment in revocations.items():
            tokens.revoke_as_operator(target, person_id, moment)
        marks.put(target, "restored_at", now().isoformat())
        jobs = [(job, payload) for job, payload in source.execute(select(_waiting_jobs))]
        for job, payload in jobs if nothing_ran else _hold(target, jobs):
            queue.enqueue(target, job, payload)
    queue.delete(overwritten)
    # The restored words are in their rows, so nothing else would ever delete those kept apart.
    for conversation_id in places:
        database.history.delete(conversation_id)
    return count


def _hold(connection: Connection, jobs: list[tuple[str, Payload]]) -> list[tuple[str, Payload]]:
    """Gives the jobs that may run again."""
    restored.hold_requests(connection)
    endings.doubt_all(connection)
    for task in tasks.put_back(connection, say("restore.in_doubt")):
        title = f"Background task for the {task.agent_type} agent"
        restored.hold_job(connection, RUN_JOB, {"task_id": task.id}, task.person_id, title)
    chat_work.drop(connection, true())
    harmless = []
    for job, payload in jobs:
        # One with no payload only looks for what is due.
        if not payload or job in _HARMLESS:
            harmless.append((job, payload))
        elif job != RUN_JOB and not job.endswith(_FOR_CHANNELS):
            title = job.replace("_", " ").capitalize()
            restored.hold_job(connection, job, payload, LOCAL_OPERATOR_ID, title)
    return harmless


@contextmanager
def _opened(file: Path, erased: list[Entry]) -> Iterator[Connection]:
    """A copy, brought up to this version, and without those who have been erased since."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(file, Path(folder, file.name)))
        with closing(Database(copy)) as backup:
            try:
                is_backup = inspect(backup.engine).has_table(_waiting_jobs.name)
            except DatabaseError:
                is_backup = False
            if not is_backup:
                raise InvalidInputError(f"{file} is not a whole file from `deskhand backup`.")
            backup.migrate()
            with backup.writing() as connection:
                erasure.finish_old_deletions(connection)
                erasure.repeat_later_erasures(connection, erased)
            with backup.reading() as connection:
                yield connection
