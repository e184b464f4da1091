"""Lets new messages in only as fast as this process works them off.

It goes by how long work waits here for the event loop, a thread and the database's writer. A turn
that waits for a slow model uses none of them, so any number of those leave the door open. Only new
messages pass through it: accepted ones and confirmations go straight to the queues it keeps short.
"""

import asyncio
import logging
import math
import random
import time
from collections import deque

from deskhand.core import telemetry
from deskhand.core.errors import BusyError
from deskhand.core.sentences import say
from deskhand.desk.triage import Triage
from deskhand.settings import Settings
from deskhand.store.database import Database

log = logging.getLogger(__name__)

_SHORT_WAIT_SECONDS = 0.03
"""While work waits longer than this, nobody is let in. A turn waits several times."""
_APART_SECONDS = 0.005
"""A message's work begins a moment after it is let in, and only then shows in the wait."""
_CROWDED_SECONDS = 2
"""For this long after somebody was turned away, the next are told almost at once."""
_MOMENT_SECONDS = 0.2
"""Nobody waits longer for it to be seen whether their message can wait at all."""
_RETRY_SECONDS = (3, 9)
"""At random, so that those who were turned away together don't come back together."""
_WARN_EVERY_SECONDS = 60


class Admission:
    def __init__(self, triage: Triage, database: Database, settings: Settings) -> None:
        self._triage = triage
        self._database = database
        self._patience = settings.server.busy_after_seconds
        self._phone = settings.contact.emergency_phone or settings.contact.phone
        self._line: deque[asyncio.Future[None]] = deque()
        self._keeper: asyncio.Task[None] | None = None
        self._refused_at = self._warned_at = -math.inf

    @property
    def is_crowded(self) -> bool:
        return time.monotonic() < self._refused_at + _CROWDED_SECONDS

    @property
    def urgent_contact(self) -> str:
        """Every busy reply gives it, since the reader may have had no time, or be wrong."""
        if self._phone:
            return say("limit.busy_call_number", phone=self._phone)
        return say("limit.busy_call_desk")

    async def admit(self, *texts: str) -> None:
        """Raises `BusyError` unless there is room soon, or one of the texts can't wait."""
        patience = min(self._patience, _MOMENT_SECONDS if self.is_crowded else math.inf)
        place, deadline = self.turn(), time.monotonic() + patience
        try:
            await asyncio.wait([place], timeout=min(patience, _MOMENT_SECONDS))
            if place.done() or await self._triage.any_is_urgent(texts):
                return
            if (left := deadline - time.monotonic()) > 0:
                await asyncio.wait([place], timeout=left)
                if place.done():
                    return
        finally:
            place.cancel()
        self._note_refusal()
        words = f"{say('limit.busy')} {self.urgent_contact}"
        raise BusyError(words, random.randint(*_RETRY_SECONDS))

    def turn(self) -> asyncio.Future[None]:
        """A place in the line, which is done when there is room for its message."""
        self._line.append(place := asyncio.get_running_loop().create_future())
        if self._keeper is None or self._keeper.done():
            self._keeper = asyncio.create_task(self._let_in())
        return place

    def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        self._triage.close()

    async def _let_in(self) -> None:
        while self._first_in_line():
            asked_at = time.monotonic()
            # Looking for emergencies among the refused comes before any everyday message.
            await self._triage.catch_up()
            await asyncio.gather(asyncio.to_thread(int), self._database.queue_as_a_write())
            is_short = time.monotonic() - asked_at < _SHORT_WAIT_SECONDS
            if is_short and (place := self._first_in_line()):
                place.set_result(None)
                await asyncio.sleep(_APART_SECONDS)

    def _first_in_line(self) -> asyncio.Future[None] | None:
        while self._line and self._line[0].done():
            self._line.popleft()
        return self._line[0] if self._line else None

    def _note_refusal(self) -> None:
        self._refused_at = time.monotonic()
        telemetry.recorder.count_limit("busy")
        if self._refused_at > self._warned_at + _WARN_EVERY_SECONDS:
            self._warned_at = self._refused_at
            log.warning("People are being told that the desk is busy. It needs more processes.")
