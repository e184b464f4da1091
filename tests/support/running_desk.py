"""A whole desk: the sample company, served by the real command, and people who write to it."""

import csv
import json
import shutil
import signal
from contextlib import contextmanager
from datetime import timedelta

import httpx2
from sqlalchemy import make_url

from deskhand.core.authorities import public_authorities
from deskhand.store import tokens
from deskhand.store.database import Database
from support.command import deskhand, start
from support.loopback import free_port, wait_until

EMPLOYEE, COLLEAGUE = "employee@example.com", "colleague@example.com"
MANAGER, ADMIN = "manager@example.com", "admin@example.com"


class Person:
    """Talks to the desk over HTTP, in one conversation unless told to start another."""

    def __init__(self, url, token):
        self.token = token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.Client(
            base_url=url, headers=headers, timeout=120, trust_env=False, verify=public_authorities()
        )
        self.conversation = None

    def start(self):
        self.conversation = _body(self.http.post("/conversations", json={}))["id"]
        return self

    @property
    def path(self):
        return f"/conversations/{self.conversation or self.start().conversation}"

    def post(self, text):
        return _body(self.http.post(f"{self.path}/messages", json={"content": text}))

    def say(self, text, agent_type=None):
        message = {"content": text, "agent_type": agent_type}
        return _body(self.http.post(f"{self.path}/agent-replies", json=message))

    def stream(self, text, agent_type=None):
        """The events of the reply, as (name, data) pairs."""
        self.post(text)
        return self.events(agent_type=agent_type)

    def events(self, **body):
        accept = {"Accept": "text/event-stream"}
        response = self.http.post(f"{self.path}/agent-replies", json=body, headers=accept)
        events = [block.splitlines() for block in response.text.strip().split("\n\n")]
        return [(name[7:], json.loads(data[6:])) for name, data in events]

    def press(self, reply, verb="confirm", **arguments):
        """The raw response to a button on a reply's form."""
        body = {"arguments": arguments} if arguments else None
        return self.http.post(f"/actions/{reply['action']['id']}/{verb}", json=body)

    def confirm(self, reply, **arguments):
        return _body(self.press(reply, **arguments))

    def messages(self, conversation=None):
        return _body(self.http.get(f"/conversations/{conversation or self.conversation}/messages"))

    def replies(self):
        """Everything that the desk has written to this person, in any conversation."""
        everything = (self.messages(c["id"]) for c in _body(self.http.get("/conversations")))
        return [m["reply"] for messages in everything for m in messages if m["reply"]]

    def hears(self, words, about=None):
        """Wait for a message with these words; with `about`, one on that reply's action."""

        def fits(reply):
            same = not about or (reply["action"] or {}).get("id") == about["action"]["id"]
            return words in reply["text"] and same

        return wait_until(lambda: next(filter(fits, self.replies()), None))


class RunningDesk:
    def __init__(self, home, environment, command, cold=False):
        self.home = home
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment
        self.log = home / "server.log"
        self._command = command
        self._cold = cold
        self._people = []
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            options = {"stderr": log, "environment": self.environment, "cold": self._cold}
            self.process = start(self.home, self._command, "--port", self.port, **options)
        assert self.url in self.process.stdout.readline(), self.log.read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.stdin.close()
        self.process.stdout.close()
        self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        for person in self._people:
            person.http.close()
        self.stop()

    @contextmanager
    def database(self):
        url = self.environment.get("DESKHAND_STORAGE__URL")
        database = Database(make_url(url) if url else self.home / "deskhand.db")
        try:
            yield database
        finally:
            database.close()

    def person(self, email=EMPLOYEE):
        person_id = next(row["id"] for row in self.directory() if row["email"] == email)
        with self.database() as database, database.writing() as connection:
            token = tokens.create(connection, person_id, timedelta(days=1))
        self._people.append(Person(self.url, token))
        return self._people[-1]

    def run(self, *arguments, **options):
        """Another command on the same desk."""
        return deskhand(self.home, *arguments, environment=self.environment, **options)

    def rows(self, sql):
        with self.database() as database, database.reading() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(sql)]

    def directory(self):
        with (self.home / "directory.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def change_person(self, email, **values):
        rows = [row | values if row["email"] == email else row for row in self.directory()]
        draft = self.home / "directory.draft"
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        draft.replace(self.home / "directory.csv")


def copy_of(sample, home, settings=""):
    """A home of its own. `settings` is TOML to add; `sample` is the `sample_home` fixture.

    A settings file that is already there stands in place of the sample's.
    """
    kept = ["deskhand.toml"] if (home / "deskhand.toml").exists() else []
    shutil.copytree(sample, home, ignore=shutil.ignore_patterns("cache", *kept), dirs_exist_ok=True)
    lend_training(sample, home)
    with (home / "deskhand.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{settings}\n")
    return home


def lend_training(sample, home):
    """Spares a home the training that any other desk has done."""
    if not (home / "cache").exists():
        (home / "cache").symlink_to((sample / "cache").resolve())


@contextmanager
def running_desk(
    sample, home, settings="", *, model=None, command="serve", cold=False, **environment
):
    """It takes a second to start, so share one in a module."""
    if not cold:
        # Most desks are never asked about data, and starting the analyst costs more than they do.
        environment.setdefault("DESKHAND_ANALYST__WARM_UP", "false")
    if model:
        environment |= {"DESKHAND_MODEL__BASE_URL": model.url, "DESKHAND_MODEL__NAME": "scripted"}
    desk = RunningDesk(copy_of(sample, home, settings), environment, command, cold)
    desk.start()
    try:
        yield desk
    finally:
        desk.close()


def _body(response):
    assert response.is_success, (response.status_code, response.text)
    return response.json()
