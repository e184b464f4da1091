import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
import pytest

from deskhand.analyst.tokens import sign
from deskhand.core.authorities import public_authorities
from deskhand.core.people import Person
from support import command
from support.forked import Forked
from support.forking import COLD_CHILDREN


@dataclass(frozen=True)
class Analyst:
    """A running `deskhand analyst serve`, as one caller sees it."""

    home: Path
    url: str
    process: Forked
    http: httpx2.Client
    groups: tuple[str, ...] = ()

    @property
    def data(self):
        return self.home / "data"

    @property
    def key(self):
        return (self.home / "analyst.key").read_text()

    @property
    def token(self):
        return sign(self.key, Person("1", "kim@example.com", "Kim", groups=frozenset(self.groups)))

    def member_of(self, *groups):
        return replace(self, groups=groups)

    def narrowed_to(self, function):
        return replace(self, url=f"{self.url}?function={function}")

    def write(self, name, content):
        path = self.data / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def sqlite(self, name, script):
        with closing(sqlite3.connect(self.data / f"{name}.sqlite")) as connection:
            connection.executescript(script)
        return self.data / f"{name}.sqlite"

    def post(self, tool, arguments, headers=(), **options):
        call = {"name": tool, "arguments": arguments}
        return self.http.post(
            self.url,
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
            headers={"Authorization": f"Bearer {self.token}"} | dict(headers),
            **options,
        )

    def call(self, tool, **arguments):
        result = self.post(tool, arguments).json()["result"]
        assert not result.get("isError"), result["content"][0]["text"]
        return result["structuredContent"]

    def error(self, tool, **arguments):
        result = self.post(tool, arguments).json()["result"]
        assert result.get("isError"), result
        return result["content"][0]["text"]

    def rows(self, query, **arguments):
        return self.call(_tool(arguments), query=query, **arguments)["rows"]

    def refusal(self, query, **arguments):
        return self.error(_tool(arguments), query=query, **arguments)

    def catalog(self):
        return {found["name"]: found for found in self.call("get_data_catalog")["data_sets"]}


def _tool(arguments):
    return "execute_database_query" if "database" in arguments else "execute_polars_sql"


@pytest.fixture(scope="session")
def start_analyst(tmp_path_factory):
    @contextmanager
    def start(settings="", *, real_engines=False):
        home = tmp_path_factory.mktemp("analyst")
        for folder in ("data", "temp"):
            (home / folder).mkdir()
        (home / "deskhand.toml").write_text(settings)
        arguments = ("analyst", "serve", "--port", 0, "--exit-with-stdin")
        environment = {"TMPDIR": str(home / "temp"), COLD_CHILDREN: "1" * real_engines}
        process = command.start(home, *arguments, environment=environment)
        headers = {"Accept": "application/json, text/event-stream"}
        options = {"timeout": 150, "trust_env": False, "verify": public_authorities()}
        try:
            with process.stdin, process.stdout, httpx2.Client(headers=headers, **options) as http:
                yield Analyst(home, process.stdout.readline().split()[-1], process, http)
        finally:
            process.wait(60)

    return start


@pytest.fixture(scope="session")
def shared_analyst(start_analyst):
    with start_analyst("[analyst]\ntimeout_seconds = 120") as analyst:
        yield analyst


@pytest.fixture
def analyst(shared_analyst):
    """Its data folder starts empty."""
    shutil.rmtree(shared_analyst.data)
    shared_analyst.data.mkdir()
    return shared_analyst
