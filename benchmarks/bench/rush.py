"""One crowd: each person sends a message every ten seconds, and again if the server is busy."""

import asyncio
import math
import sys
import time
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Any

import aiohttp
from sqlalchemy import Connection

from benchmarks.bench.client import Experience, LeftError, Person
from benchmarks.bench.mix import Request, WrongReplyError
from benchmarks.bench.report import Crowd
from benchmarks.bench.servers import Server, Stage

MODEL_SECONDS = 1.0
EVERY_SECONDS = 10
_EMERGENCY = Request("My laptop was stolen on the train", "operations", "", shows="What to do now")
_LOOK_UP = Request("Show me all my open tickets", "operations", "", shows="open ticket")
_AS_USUAL_SECONDS = 0.25


@dataclass
class _Message:
    added: float = math.inf
    """Seconds on top of the model's. It stays infinite if no right reply comes."""
    met_busy: bool = False
    failed: bool = False


class Rush:
    def __init__(self, stage: Stage, server: Server, people: int) -> None:
        self._stage = stage
        self._server = server
        self._people = server.people[:people]
        self._seconds = stage.size.crowd_seconds
        self._messages: list[_Message] = []
        self._start = 0.0

    async def run(self, setup: str, *, kills: bool = False) -> Crowd:
        """With `kills`, one of the server's workers is killed halfway."""
        calls, random = await self._stage.calls_waited_for(self._server), Random(0)
        for person in self._people:
            person.met, person.reconnects = Experience(), kills
            await person.start()
        self._stage.model.delay, self._start = MODEL_SECONDS, time.monotonic()
        if kills:
            asyncio.get_running_loop().call_later(self._seconds / 2, self._server.kill_a_worker)
        talks = (self._talk(n, calls, random.random()) for n in range(len(self._people)))
        watch, *_ = await asyncio.gather(self._watch(kills), *talks)
        met = [person.met for person in self._people]
        answered = {message for one in met for message in one.answered}
        ours = {person.conversation for person in self._people}
        with self._server.database() as connection:
            audit = _audit(connection, ours, answered) if connection else (None, None, None)
        return Crowd(
            setup,
            len(self._people),
            messages=len(self._messages),
            told_busy=sum(message.met_busy for message in self._messages),
            unserved=sum(m.added == math.inf and not m.failed for m in self._messages),
            errors=sum(message.failed for message in self._messages),
            median=_percentile([message.added for message in self._messages], 50),
            slow=_percentile([message.added for message in self._messages], 95),
            slow_if_taken=_percentile(
                [m.added for m in self._messages if m.added < math.inf and not m.met_busy], 95
            ),
            slowest_busy=max((s for one in met for s in one.refusals), default=None),
            slowest_confirmation=max((s for one in met for s in one.confirmations), default=None),
            broken_connections=sum(one.broken_connections for one in met),
            **dict(zip(("lost", "twice", "unknown"), audit, strict=True)),
            **watch,
        )

    async def _talk(self, number: int, calls: dict[str, int], phase: float) -> None:
        person, mix = self._people[number], self._server.mix
        person.leaves_at = self._start + self._seconds
        # Each starts somewhere else, so that a short crowd still sends the whole mix.
        skipped, which = divmod(number, len(mix))
        messages = [_Message() for _ in range(math.ceil(self._seconds / EVERY_SECONDS))]
        self._messages += messages
        for place, message in enumerate(messages):
            request = mix[which][(skipped + place) % len(mix[which])]
            due = self._start + (phase + place) * self._seconds / len(messages)
            if time.monotonic() > person.leaves_at:
                return
            await asyncio.sleep(due - time.monotonic())
            refusals = len(person.met.refusals)
            try:
                await person.turn(request)
                # From when it was due, so that a slow reply can't hide by holding up the next.
                message.added = time.monotonic() - due - calls[request.text] * MODEL_SECONDS
            except LeftError:
                return
            except (WrongReplyError, aiohttp.ClientError, TimeoutError) as error:
                message.failed = True
                print(repr(error)[:400], file=sys.stderr)
            finally:
                message.met_busy = len(person.met.refusals) > refusals

    async def _watch(self, reconnects: bool) -> dict[str, float]:
        """One more person has emergencies meanwhile, and then waits for the desk to recover."""
        if not self._server.is_deskhand:
            return {}
        person, end = self._server.people[-1], self._start + self._seconds
        person.leaves_at, person.reconnects = 0, reconnects
        await person.start()
        emergencies = []
        while time.monotonic() < end - self._seconds / 10:
            await asyncio.sleep(self._seconds / 10)
            emergencies.append(await _seconds_for(person, _EMERGENCY))
        await person.start()
        await asyncio.sleep(end - time.monotonic())
        while await _seconds_for(person, _LOOK_UP) > _AS_USUAL_SECONDS:
            await asyncio.sleep(0.25)
        return {
            "emergencies": len(emergencies),
            "emergencies_refused": emergencies.count(math.inf),
            "slowest_emergency": max((s for s in emergencies if s < math.inf), default=math.inf),
            "recovery": time.monotonic() - end,
        }


async def _seconds_for(person: Person, request: Request) -> float:
    started = time.monotonic()
    try:
        await person.turn(request)
    except LeftError:
        return math.inf
    return time.monotonic() - started


def _percentile(seconds: list[float], share: int) -> float:
    return sorted(seconds)[math.ceil(len(seconds) * share / 100) - 1] if seconds else math.inf


def _audit(
    connection: Connection, ours: set[str], answered: set[tuple[str, str]]
) -> tuple[int, int, int]:
    """Messages that are gone or have no reply; what was done twice; changes left unknown."""

    def rows(columns: str, rest: str) -> list[tuple[Any, ...]]:
        found = connection.exec_driver_sql(f"SELECT conversation_id, {columns} FROM {rest}")
        return [tuple(row) for row in found if row[0] in ours]

    questions = rows("id, external_id", "messages WHERE role = 'user'")
    stored = Counter((place, key.removeprefix("api:")) for place, _, key in questions)
    replies = Counter(rows("reply_to", "messages WHERE reply_to IS NOT NULL"))
    runs = Counter(rows("action_id", "audit WHERE event = 'running'"))
    done = rows("id", "actions WHERE state = 'succeeded'")
    assert all(runs[action] for action in done), "The audit trail no longer shows each run."
    return (
        len(answered - set(stored)) + sum(not replies[row[:2]] for row in questions),
        sum(count - 1 for count in (*stored.values(), *replies.values(), *runs.values())),
        len(rows("id", "actions WHERE state IN ('running', 'unknown')")),
    )
