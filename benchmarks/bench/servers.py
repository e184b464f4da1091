"""The sample company, served by either design in a process of its own."""

import asyncio
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path

import psutil
from sqlalchemy import URL, Connection, make_url

from benchmarks.bench import ROOT, first_release
from benchmarks.bench.client import Person
from benchmarks.bench.mix import Conversation, WrongReplyError, load_mix
from benchmarks.bench.model import Model
from deskhand.store import tokens
from deskhand.store.database import Database

DESKHAND, USUAL, FIRST = "Deskhand", "Usual design", "First release"
DESIGNS = (DESKHAND, USUAL)
PEOPLE = 1001
"""The largest crowd, and one who watches it."""
COMMAND = [sys.executable, "-m", "deskhand"]

# Limits are still checked, but one person here asks more than any real one does.
_SETTINGS = {
    "DESKHAND_MODEL__NAME": "scripted",
    "DESKHAND_OPERATIONS__RESETS_PER_DAY": "1000",
    "DESKHAND_LIMITS__MESSAGES_PER_HOUR": "100000",
}


@dataclass(frozen=True)
class Size:
    """How much of everything is run."""

    conversations: int | None = None
    rounds: int = 2
    long_conversation: int = 5_000
    stored: int = 500_000
    """Messages. Each million takes 2 GB of disk, twice over while it is written."""
    crowds: dict[int, tuple[int, ...]] = field(
        default_factory=lambda: {1: (100, 200, 300), 2: (300, 500, 1000)}
    )
    """How many people, for each number of workers."""
    on_usual_design: int = 200
    on_postgres: int = 150
    crowd_seconds: float = 20


class Server:
    def __init__(
        self,
        design: str,
        home: Path,
        url: str,
        process_id: int,
        sample: "Sample",
        place: Path | URL,
    ) -> None:
        self.is_deskhand = design != USUAL
        self.home = home
        self.url = url
        self.mix = sample.mix
        self.people = [Person(url, token, posts_first=design == FIRST) for token in sample.tokens]
        self.process = psutil.Process(process_id)
        self._place = place
        self._in_turn = cycle(self.people)
        self._children: list[psutil.Process] = []

    async def newcomer(self) -> Person:
        """The next person, in a new conversation."""
        person = next(self._in_turn)
        await person.start()
        return person

    async def warm_up(self, workers: int) -> None:
        """Several at once, so that every worker gets some."""
        wrong, places = [], asyncio.Semaphore(2 * workers)

        async def talk(conversation: Conversation) -> None:
            async with places:
                person = await self.newcomer()
                for request in conversation:
                    try:
                        await person.turn(request)
                    except WrongReplyError as error:
                        wrong.append(str(error))

        await asyncio.gather(*map(talk, self.mix * workers))
        if wrong:
            raise WrongReplyError("\n".join(wrong))
        self._children = self.process.children(recursive=True)

    def kill_a_worker(self) -> None:
        self.process.children()[0].kill()

    @contextmanager
    def database(self) -> Iterator[Connection | None]:
        """The usual design keeps its messages elsewhere."""
        with closing(Database(self._place)) as database, database.reading() as connection:
            yield connection if self.is_deskhand else None

    def cpu_seconds(self) -> tuple[float, float]:
        """So far: the server's own, and that of the analyst with its workers."""
        own, *others = (sum(p.cpu_times()[:2]) for p in (self.process, *self._children))
        return own, sum(others)

    def megabytes(self) -> tuple[float, float]:
        """The server's resident memory, and what the analyst and its workers add to it."""
        children = self.process.children(recursive=True)
        added = sum(child.memory_full_info().uss for child in children)
        return self.process.memory_info().rss / 1e6, added / 1e6


@dataclass(frozen=True)
class Sample:
    """The company, as one release sets it up."""

    home: Path
    command: list[str | Path]
    environment: dict[str, str]
    tokens: list[str]
    mix: list[Conversation]


class Stage:
    """What all measures share: the company, the mix and the model."""

    def __init__(self, folder: Path, size: Size, kept: Path | None = None) -> None:
        """`kept` holds the training and the first release from one run to the next."""
        self.size = size
        self._folder = folder
        self._kept = kept or folder
        self._today = self._sample("today", COMMAND, _environment())
        self.mix = self._today.mix
        self.model = Model(self.mix)
        self._calls: dict[bool, dict[str, int]] = {}

    async def calls_waited_for(self, server: Server) -> dict[str, int]:
        """By message, counted one at a time: in a crowd a call can't be traced to its turn."""
        if not (calls := self._calls.setdefault(server.is_deskhand, {})):
            self.model.delay = 0
            for conversation in self.mix:
                person = await server.newcomer()
                for request in conversation:
                    before = self.model.calls - self.model.memory_calls
                    await person.turn(request)
                    calls[request.text] = self.model.calls - self.model.memory_calls - before
        return calls

    @cached_property
    def _first(self) -> Sample:
        command = first_release.install(self._kept / first_release.COMMIT)
        return self._sample("first", command, first_release.apart(_environment()))

    def _sample(self, name: str, command: list[str | Path], environment: dict[str, str]) -> Sample:
        home, cache = self._folder / name, self._kept / f"cache-{name}"
        run = partial(subprocess.run, env=environment, check=True, capture_output=True)
        run([*command, "init", home, "--sample"])
        if cache.exists():
            shutil.copytree(cache, home / "cache", dirs_exist_ok=True)
        run([*command, "--home", home, "doctor"])
        shutil.copytree(home / "cache", cache, dirs_exist_ok=True)
        mix = load_mix(home / "data")[: self.size.conversations]
        return Sample(home, command, environment, _add_people(home), mix)

    @asynccontextmanager
    async def serve(
        self, design: str, *, workers: int = 1, database: str = ""
    ) -> AsyncIterator[Server]:
        """A new desk that has been through the mix, so that nothing is left to load.

        `database` is the URL of an empty one in PostgreSQL.
        """
        sample = self._first if design == FIRST else self._today
        home = Path(tempfile.mkdtemp(dir=self._folder))
        shutil.copytree(sample.home, home, dirs_exist_ok=True)
        command = [*sample.command, "--home", home, "serve", "--port", "0"]
        command += ["--workers", str(workers)] if workers > 1 else []
        if design == USUAL:
            command = [sys.executable, "-m", "benchmarks.usual_design", home]
        environment = sample.environment | _SETTINGS | {"DESKHAND_MODEL__BASE_URL": self.model.url}
        if database:
            run = partial(subprocess.run, check=True, capture_output=True)
            run([*COMMAND, "--home", home, "backup", home / "moved.db"], env=environment)
            environment["DESKHAND_STORAGE__URL"] = database
            run([*COMMAND, "--home", home, "restore", home / "moved.db"], env=environment)
        log = home / "server.log"
        with log.open("w") as errors:
            process = await asyncio.create_subprocess_exec(
                *command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=errors
            )
        try:
            url = (await process.stdout.readline()).decode().rpartition(" ")[2].strip()
            if not url:
                raise RuntimeError(f"{design} did not start.")
            place = make_url(database) if database else home / "deskhand.db"
            server = Server(design, home, url, process.pid, sample, place)
            self.model.delay = 0
            try:
                await server.warm_up(workers)
                yield server
            finally:
                await asyncio.gather(*(person.close() for person in server.people))
        except Exception as error:
            await asyncio.sleep(0.5)  # A server logs an error after it has answered.
            error.add_note(f"The end of the log of {design}:\n{log.read_text()[-3000:]}")
            raise
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.communicate()
            shutil.rmtree(home)


def cpu_seconds_of(process: psutil.Process) -> float:
    """With its descendants, and those of them that have ended."""
    seconds = 0.0
    for one in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(one.cpu_times()[:4])
    return seconds


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")}


def _add_people(home: Path) -> list[str]:
    """Their tokens. Each is like the sample's employee, with accounts of their own."""
    with (home / "directory.csv").open("r+", encoding="utf-8", newline="") as file:
        employee, *_ = csv.DictReader(file)
        names = [f"person{number}" for number in range(PEOPLE)]
        csv.DictWriter(file, employee).writerows(
            employee
            | {"id": n, "email": f"{n}@example.com", "accounts": f"sap:{n.upper()};windows:{n}"}
            for n in names
        )
    database = Database(home / "deskhand.db")
    with database.writing() as connection:
        created = [tokens.create(connection, name, timedelta(days=1)) for name in names]
    database.close()
    return created
