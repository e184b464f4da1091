"""Puts jobs on the DBOS queue, inside the caller's transaction.

DBOS is slow to import, so a command that queues nothing never imports it.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from deskhand.core.later import Payload
from deskhand.store import workers
from deskhand.store.database import Database
from deskhand.store.history import StoreConnection

if TYPE_CHECKING:
    from dbos import DBOSClient, EnqueueOptions

# These are stored with queued work. DBOS runs only work of its own application version, which by
# default is a hash of the code, so changing any of them strands what was queued before an upgrade.
APPLICATION = "deskhand"
APPLICATION_VERSION = "1"
QUEUE = "jobs"
WORKFLOW = "run_job"


class JobQueue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.wake: Callable[[], None] = lambda: None
        """Set by this process's worker. Those of other processes find a job when they next look."""

    def prepare(self) -> None:
        """Create or upgrade the tables of DBOS. It writes, so call it outside any transaction."""
        release = version("dbos")
        with self._database.reading() as connection:
            if workers.is_prepared(connection, release):
                return
        from dbos import DBOS

        DBOS.migrate(self._database.url_with_password())
        with self._database.writing() as connection:
            workers.mark_prepared(connection, release)

    @cached_property
    def client(self) -> "DBOSClient":
        from dbos import DBOSClient, DBOSPortableJSONSerializer

        return DBOSClient(
            system_database_engine=self._database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def enqueue(
        self,
        connection: Connection,
        job: str,
        payload: Payload,
        *,
        delay: timedelta | None = None,
        attempt: int = 1,
    ) -> None:
        options = _options()
        if delay and delay > timedelta(0):
            options["delay_seconds"] = delay.total_seconds()
        self._put(connection, options, job, payload, attempt)

    def is_busy(self) -> bool:
        """Whether a job is running, or is due to."""
        return bool(self.client.list_workflows(status=["ENQUEUED", "PENDING"], limit=1))

    def unfinished(self) -> dict[str, tuple[str, Payload]]:
        """The name and payload of each job that is waiting or running, by its id."""
        records = self.client.list_workflows(
            status=["ENQUEUED", "DELAYED", "PENDING"], load_output=False
        )
        return {r.workflow_id: (r.input["args"][0], r.input["args"][1]) for r in records if r.input}

    def delete(self, ids: Collection[str]) -> None:
        """It writes, so call it outside any transaction."""
        if ids:
            self.client.delete_workflows(list(ids))

    def enqueue_scheduled(self, job: str, due: int) -> None:
        """Once, however many workers ask, and not while the job's last run is unfinished."""
        from dbos import error

        options = _options()
        options.update({"workflow_id": f"{job}@{due}", "deduplication_id": job})
        with suppress(error.DBOSQueueDeduplicatedError), self._database.writing() as connection:
            self._put(connection, options, job, {}, 1)

    def _put(self, connection: Connection, options: "EnqueueOptions", *arguments: object) -> None:
        self.client.enqueue_in_transaction(connection, options, *arguments)
        if isinstance(connection, StoreConnection) and "delay_seconds" not in options:
            connection.afterwards.append(self.wake)


def _options() -> "EnqueueOptions":
    return {"workflow_name": WORKFLOW, "queue_name": QUEUE, "app_version": APPLICATION_VERSION}
