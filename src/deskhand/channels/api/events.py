"""A reply as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from fastapi.sse import EventSourceResponse, format_sse_event
from sqlalchemy.exc import OperationalError

from deskhand.channels.api.shapes import RenderedReply, ShownMessage
from deskhand.core.errors import DeskhandError
from deskhand.core.reply import Reply
from deskhand.core.sentences import say
from deskhand.store.messages import StoredMessage

EVENT_STREAM = "text/event-stream"


class Events:
    """What a turn tells of while it runs."""

    def __init__(self) -> None:
        self._news: asyncio.Queue[bytes | None] = asyncio.Queue()

    def stored(self, message: StoredMessage) -> None:
        self._news.put_nowait(_event("stored", ShownMessage.of(message).model_dump(mode="json")))

    def delta(self, text: str) -> None:
        self._news.put_nowait(_event("delta", {"text": text}))

    async def response(self, work: Coroutine[Any, Any, Reply]) -> EventSourceResponse:
        turn = asyncio.create_task(work)
        turn.add_done_callback(lambda _: self._news.put_nowait(None))
        # Wait for the first news, so that a refusal still gets its own status code.
        if (first := await self._news.get()) is None:
            turn.result()
        return EventSourceResponse(self._all(first, turn), headers={"X-Accel-Buffering": "no"})

    async def _all(self, news: bytes | None, turn: asyncio.Task[Reply]) -> AsyncIterator[bytes]:
        while news is not None:
            yield news
            news = await self._news.get()
        try:
            reply = RenderedReply.of(turn.result()).model_dump(mode="json")
        except DeskhandError as error:
            yield _event("error", {"detail": str(error)})
        except OperationalError:
            yield _event("error", {"detail": say("turn.database_down")})
        else:
            failed = reply["kind"] == "error"
            yield (
                _event("error", reply | {"detail": reply["text"]})
                if failed
                else _event("complete", reply)
            )


def _event(name: str, data: object) -> bytes:
    return format_sse_event(event=name, data_str=json.dumps(data))
