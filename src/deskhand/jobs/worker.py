"""Starts and stops DBOS in this process."""

import asyncio
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, error

from deskhand.core.errors import ConflictError
from deskhand.core.later import Job, Payload
from deskhand.jobs.queue import APPLICATION, APPLICATION_VERSION, QUEUE, WORKFLOW, JobQueue
from deskhand.jobs.runner import Interrupted, Runner
from deskhand.jobs.upkeep import Upkeep, clean_up_job
from deskhand.settings.jobs import JobsSettings
from deskhand.store.database import Database

POLL_SECONDS = 0.5
"""How soon it finds a job that another process has queued, or that was put off."""
_RECORDING_SECONDS = 0.02
"""A job's place is free only once DBOS has recorded its end."""
_LISTENING_SECONDS = 0.1
GRACE_SECONDS = 2
"""How long running jobs get to finish when the worker stops."""
MAX_RECOVERIES = 30
"""A job that kills its worker is dropped in the end. A task runs out of attempts before that."""

_dbos_in_use = threading.Lock()


class Worker:
    def __init__(
        self, jobs: Sequence[Job], queue: JobQueue, database: Database, settings: JobsSettings
    ) -> None:
        jobs = [*jobs, clean_up_job(queue, jobs)]
        dead_after = timedelta(seconds=settings.dead_after_seconds)
        self._id = uuid.uuid4().hex
        self._queue = queue
        self._database = database
        self._settings = settings
        self._runner = Runner(jobs, queue, database, settings)
        self._upkeep = Upkeep(self._id, jobs, queue, database, dead_after)
        self._interrupted: set[str | None] = set()
        self._undo = ExitStack()

    async def start(self) -> None:
        await asyncio.to_thread(self._launch)

    async def stop(self) -> None:
        await self._runner.stop(GRACE_SECONDS)
        await asyncio.to_thread(self._undo.close)

    def _launch(self) -> None:
        if not _dbos_in_use.acquire(blocking=False):
            raise ConflictError("This process already runs a worker, and DBOS allows only one.")
        self._undo.callback(_dbos_in_use.release)
        self._upkeep.beat()
        self._undo.callback(self._upkeep.leave)
        # Before the launch, or DBOS takes a second to notice the queue.
        self._queue.client.register_queue(
            QUEUE, worker_concurrency=self._settings.concurrency, polling_interval_sec=POLL_SECONDS
        )
        DBOS(
            config={
                "name": APPLICATION,
                "application_version": APPLICATION_VERSION,
                "executor_id": self._id,
                **self._connection(),
                "run_migrations": False,
                "serializer": DBOSPortableJSONSerializer(),
                "enable_otlp": False,
                "log_level": "WARNING",
                # Shutting down waits for one such sleep.
                "notification_listener_polling_interval_sec": _LISTENING_SECONDS,
            }
        )
        self._undo.callback(DBOS.destroy, destroy_registry=True)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MAX_RECOVERIES)
        def run_job(name: str, payload: Payload, attempt: int) -> None:
            try:
                self._runner.run(name, payload, attempt)
            except Interrupted:
                self._interrupted.add(DBOS.workflow_id)
                raise
            threading.Timer(_RECORDING_SECONDS, _wake).start()

        DBOS.launch()
        self._queue.wake = _wake
        self._undo.callback(self._wait_for_records)
        self._upkeep.start()
        self._undo.callback(self._upkeep.stop)

    def _connection(self) -> DBOSConfig:
        if self._database.is_sqlite:
            # DBOS sets up its own SQLite connections to take the write lock first.
            url = self._database.url_with_password()
            return {"system_database_url": url, "db_engine_kwargs": {"hide_parameters": True}}
        # Ours gets a fresh Entra token for each connection.
        return {"system_database_engine": self._database.engine, "use_listen_notify": False}

    def _wait_for_records(self) -> None:
        """A job that has finished would run again if DBOS stopped before recording that."""
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline:
            mine = DBOS.list_workflows(
                status="PENDING", executor_id=self._id, load_input=False, load_output=False
            )
            if all(record.workflow_id in self._interrupted for record in mine):
                return
            time.sleep(0.02)


def _wake() -> None:
    with suppress(error.DBOSException):  # It has stopped.
        DBOS.wake_queue(QUEUE)
