"""The database: synchronous SQLAlchemy Core, with one thread hop for each transaction."""

import asyncio
import contextvars
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar
from uuid import uuid4

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Connection
from sqlalchemy.exc import DatabaseError, DBAPIError, OperationalError

from deskhand.core.errors import DeskhandError, UnavailableError
from deskhand.store import workers
from deskhand.store.engines import WAIT_SECONDS, postgres_engine, sqlite_engine, waiting
from deskhand.store.history import History, HistoryInRows, StoreConnection
from deskhand.store.schema import all_tables, lock

P = ParamSpec("P")
T = TypeVar("T")

_RARE_WORK_SECONDS = 30
_MIGRATION_SECONDS = 600
_HURRIED_SECONDS = 0.05
_CLEAN_UP_SECONDS = 1
"""A request that has failed gives back what it holds within this time."""
_ROOM_BYTES = 2**20
_RACE_ATTEMPTS = 5
# A unique key that another transaction took first, and a deadlock.
_LOST_A_RACE = ("23505", "40P01")


class Database:
    def __init__(
        self,
        place: Path | URL,
        *,
        password: Callable[[], str] | None = None,
        history: History | None = None,
    ) -> None:
        """A SQLite file or a PostgreSQL server. `password` is asked for each new connection."""
        self.is_sqlite = isinstance(place, Path)
        self.name = str(place if isinstance(place, Path) else place.set(query={}))
        self.engine = (
            sqlite_engine(place) if isinstance(place, Path) else postgres_engine(place, password)
        )
        self.history = history or HistoryInRows()
        self._password = password
        # SQLite has one writer at a time, and others would wait for it by sleeping.
        self._writer = ThreadPoolExecutor(1, "database-writer") if self.is_sqlite else None
        self._gave_up_at = float("-inf")
        self._has_room = False

    def url_with_password(self) -> str:
        url = self.engine.url.set(password=self._password()) if self._password else self.engine.url
        return url.render_as_string(hide_password=False)

    @contextmanager
    def writing(self, seconds: float = _RARE_WORK_SECONDS) -> Iterator[Connection]:
        """For rare work that blocks. Such transactions take turns, so none has to be run again."""
        with self._connect() as connection, connection.begin():
            self._begin(connection, seconds)
            lock(connection, "writing")
            yield connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connect() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every read sees the same moment, and no writer waits."""
        with self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """On PostgreSQL these run side by side, and `work` runs again if it loses a race."""

        def run(seconds: float) -> T:
            with _safe_to_repeat():
                connection = self._connect()
            with connection:
                with _safe_to_repeat():
                    self._begin(connection, seconds)
                    result = work(connection, *args, **kwargs)
                # A commit that gets no answer may have happened, so it is never repeated.
                connection.commit()
                return result

        try:
            return await self._patiently(run, self._writer)
        except OperationalError:
            self._has_room = False
            raise

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run(seconds: float) -> T:
            with _safe_to_repeat(), self.reading() as connection, waiting(connection, seconds):
                return work(connection, *args, **kwargs)

        return await self._patiently(run)

    async def look_up(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A `read` of a few rows by key. In SQLite that costs less than the hop to a thread."""
        if not self.is_sqlite:
            return await self.read(work, *args, **kwargs)
        with self.reading() as connection:
            return work(connection, *args, **kwargs)

    async def queue_as_a_write(self) -> None:
        """Waits as long as a write would now for its turn in this process, and does nothing."""
        await asyncio.get_running_loop().run_in_executor(self._writer, int)

    def migrate(self) -> None:
        """Bring the tables up to this version. The lock makes other processes wait."""
        try:
            with self.reading() as connection:
                if MigrationContext.configure(connection).get_current_revision() == _latest():
                    return
            with self.writing(_MIGRATION_SECONDS) as connection:
                command.upgrade(alembic_config(connection), "head")
        except CommandError:
            raise DeskhandError(
                f"{self.name} was written by a newer Deskhand. Upgrade this one."
            ) from None
        except DatabaseError as error:
            raise DeskhandError(f"Can't open {self.name}: {reason_of(error)}") from error

    async def check_writable(self) -> None:
        """Raises unless a message could be stored now. Only a real write can tell."""
        if self.is_sqlite and shutil.disk_usage(Path(self.name).parent).free < _ROOM_BYTES:
            raise UnavailableError(f"The disk that holds {self.name} is full.")
        # A small write may still fit where messages don't. A large one is too dear to repeat.
        await self.write(_trial, 1 if self._has_room or not self.is_sqlite else _ROOM_BYTES)
        self._has_room = True
        await asyncio.to_thread(self.history.check_writable)

    def close(self) -> None:
        if self._writer:
            self._writer.shutdown()
        self.engine.dispose()

    def _connect(self) -> Connection:
        return StoreConnection(self.engine, self.history)

    def _begin(self, connection: Connection, seconds: float) -> None:
        with waiting(connection, seconds):
            if self.is_sqlite:
                # Take the lock first: a reader that turns writer fails at once instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")

    async def _patiently(self, run: Callable[[float], T], threads: Executor | None = None) -> T:
        asked_at, races = time.monotonic(), 0

        def in_turn() -> T:
            # Or those who queued behind a lock would each wait for it in full, one after another.
            is_hurried = asked_at < self._gave_up_at + _CLEAN_UP_SECONDS
            try:
                return run(_HURRIED_SECONDS if is_hurried else WAIT_SECONDS)
            except _NothingWrittenError as failure:
                if _is_locked(failure.error) and not is_hurried:
                    self._gave_up_at = time.monotonic()
                raise

        deadline = asked_at + WAIT_SECONDS
        while True:
            try:
                # With the caller's context, which holds the language that `run` words things in.
                loop, context = asyncio.get_running_loop(), contextvars.copy_context()
                return await loop.run_in_executor(threads, context.run, in_turn)
            except _NothingWrittenError as failure:
                error = failure.error
            if getattr(error.orig, "sqlstate", None) in _LOST_A_RACE and races < _RACE_ATTEMPTS:
                races += 1
            elif _is_gone(error) and not self.is_sqlite and time.monotonic() < deadline:
                await asyncio.sleep(0.25)
            else:
                raise error


def _trial(connection: Connection, size: int) -> None:
    if connection.dialect.name == "postgresql":
        names = ", ".join(f'"{name}"' for name in all_tables().tables)
        connection.exec_driver_sql(f"LOCK TABLE {names} IN ROW EXCLUSIVE MODE")
    nobody = uuid4().hex.ljust(size)
    workers.beat(connection, nobody, timedelta(0))
    workers.leave(connection, nobody)


class _NothingWrittenError(Exception):
    def __init__(self, error: DBAPIError) -> None:
        self.error = error


@contextmanager
def _safe_to_repeat() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise _NothingWrittenError(error) from None


def _is_gone(error: DBAPIError) -> bool:
    could_not_connect = isinstance(error, OperationalError) and error.statement is None
    return error.connection_invalidated or could_not_connect


def _is_locked(error: DBAPIError) -> bool:
    in_sqlite = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return in_sqlite or getattr(error.orig, "sqlstate", None) == "55P03"


def reason_of(error: DBAPIError) -> str:
    """Later lines may quote a row."""
    return str(error.orig).partition("\n")[0]


@cache
def _latest() -> str | None:
    return ScriptDirectory.from_config(alembic_config()).get_current_head()


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "deskhand.store:migrations")
    return config
