"""Finds, among the messages that there is no room for, those that can't wait.

Looking at one costs a fifth of answering it, so in a large crowd the looking would take the place
of the answers. The likeliest are looked at first, and the unlikely only with a little of the time.
"""

import asyncio
import hashlib
import re
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import PriorityQueue

from deskhand.core.errors import DeskhandError
from deskhand.core.reading import EMERGENCY, NO, YES
from deskhand.desk.conversations.intake import MAX_MESSAGE_CHARS, storable
from deskhand.understanding.odds import Odds
from deskhand.understanding.urgency import UNLIKELY_BELOW, Urgency

_READING_SECONDS = 1.5
_EMERGENCY_FROM, _ANSWER_FROM = 0.1, 0.5
"""Far below the bars for acting, since a message that is let in for nothing costs one turn."""
_EMERGENCY_IN_ENDING_FROM = 0.5
_LINE_END, _SENTENCE_END = re.compile(r"\n"), re.compile(r"(?<=[.!?])\s|\n")
_SHARE_FOR_UNLIKELY, _SAVED_UP_SECONDS = 0.05, 5
"""Of a core, averaged over that long."""
_VERDICTS_KEPT = 10_000


@dataclass(frozen=True, order=True)
class _Look:
    calmness: float
    key: bytes
    text: str = field(compare=False)
    verdict: Future[bool] = field(compare=False, default_factory=Future)


class Triage:
    def __init__(self, glance: Callable[[str], Odds], urgency: Urgency) -> None:
        self._glance = glance
        self._urgency = urgency
        # Its own thread, since the others are what everybody is waiting for.
        self._thread = ThreadPoolExecutor(1, "triage")
        self._waiting: PriorityQueue[_Look] = PriorityQueue()
        self._verdicts: OrderedDict[bytes, bool] = OrderedDict()
        self._spent_until = 0.0

    async def any_is_urgent(self, texts: Sequence[str]) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(_READING_SECONDS):
                for text in texts:
                    if await self._is_urgent(text):
                        return True
        return False

    async def catch_up(self) -> None:
        """Waits until those that wait now have been looked at."""
        if not self._waiting.empty():
            await asyncio.wrap_future(self._thread.submit(int))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _is_urgent(self, text: str) -> bool:
        key = hashlib.sha256(text.encode(errors="replace")).digest()
        if (known := self._verdicts.get(key)) is not None:
            return known
        text = text[:MAX_MESSAGE_CHARS].strip()
        look = _Look(-max(map(self._urgency.of, {text, *_endings(text)})), key, text)
        self._waiting.put(look)
        self._thread.submit(self._look_at_likeliest)
        return await asyncio.wrap_future(look.verdict)

    def _look_at_likeliest(self) -> None:
        look = self._waiting.get()
        if not look.verdict.set_running_or_notify_cancel():
            return
        try:
            look.verdict.set_result(self._verdict_on(look))
        except DeskhandError:
            look.verdict.set_result(False)
        except Exception as error:
            look.verdict.set_exception(error)

    def _verdict_on(self, look: _Look) -> bool:
        """It is kept for when the message comes again, even if it is too late now."""
        is_unlikely, started = -look.calmness < UNLIKELY_BELOW, time.thread_time()
        if is_unlikely and self._spent_until > time.monotonic() + _SAVED_UP_SECONDS:
            return False
        is_urgent = self._cannot_wait(storable(look.text))
        if is_unlikely:
            earned_in = (time.thread_time() - started) / _SHARE_FOR_UNLIKELY
            self._spent_until = max(self._spent_until, time.monotonic()) + earned_in
        if len(self._verdicts) >= _VERDICTS_KEPT:
            self._verdicts.popitem(last=False)
        self._verdicts[look.key] = is_urgent
        return is_urgent

    def _cannot_wait(self, text: str) -> bool:
        whole = self._glance(text)
        if whole.of(EMERGENCY) >= _EMERGENCY_FROM or whole.of(YES) + whole.of(NO) >= _ANSWER_FROM:
            return True
        endings = map(self._glance, _endings(text))
        return any(one.of(EMERGENCY) >= _EMERGENCY_IN_ENDING_FROM for one in endings)


def _endings(text: str) -> set[str]:
    """A refused message is still in its box, so an emergency is typed after it."""
    return {end.split(text)[-1].strip() for end in (_LINE_END, _SENTENCE_END)} - {text}
