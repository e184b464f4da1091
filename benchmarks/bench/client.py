"""A person who talks to either design over HTTP.

With aiohttp, since a thousand of them share the cores with the server.
"""

import asyncio
import json
import math
import time
import uuid
from dataclasses import dataclass, field
from itertools import count

import aiohttp

from benchmarks.bench.mix import Json, Request, WrongReplyError, respaced

_numbers = count()


class LeftError(Exception):
    """The server was still busy when the person had to go."""


@dataclass
class Experience:
    """What a person has met with."""

    answered: list[tuple[str, str]] = field(default_factory=list)
    """The conversation and key of each message that got a reply."""
    refusals: list[float] = field(default_factory=list)
    """How many seconds each busy reply took."""
    confirmations: list[float] = field(default_factory=list)
    broken_connections: int = 0


class Person:
    def __init__(self, url: str, token: str, *, posts_first: bool = False) -> None:
        """The first release takes a message in one request, and replies in another."""
        self._posts_first = posts_first
        self.conversation = ""
        self.met = Experience()
        self.leaves_at = math.inf
        """Until then, they send again what a busy server refuses."""
        self.reconnects = False
        """Otherwise a broken connection is an error."""
        self._http = aiohttp.ClientSession(
            url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=aiohttp.ClientTimeout(120),
            # Shorter than the servers', which could otherwise close a connection as it is reused.
            connector=aiohttp.TCPConnector(keepalive_timeout=2),
        )

    async def start(self) -> None:
        self.conversation = json.loads(await self._post("/conversations", {}))["id"]

    async def turn(self, request: Request, *, streamed: bool = False) -> None:
        """Send the message, take up an offer, and confirm the form if it is a change."""
        reply, body = await self._say(respaced(request.text, next(_numbers)), streamed)
        if button := request.offered_in(reply):
            reply, _ = await self._say(button["message"], streamed)
        elif streamed and request.route == "knowledge" and "event: delta" not in body:
            raise WrongReplyError(f"The reply to “{request.text}” was not streamed: {body[:600]}")
        if request.changes and (action := reply.get("action")):
            started, broken = time.monotonic(), self.met.broken_connections
            reply = json.loads(await self._post(f"/actions/{action['id']}/confirm", {}))
            self.met.confirmations.append(time.monotonic() - started)
            if self.met.broken_connections > broken and reply["action"]["state"] == "running":
                return  # It died with its process, and is counted from the database.
        request.check(reply, was_offered=button is not None)

    async def _say(self, text: str, streamed: bool) -> tuple[Json, str]:
        path = f"/conversations/{self.conversation}"
        key, message = uuid.uuid4().hex, {"content": text}
        headers = {"Idempotency-Key": key}
        if self._posts_first:
            await self._post(f"{path}/messages", message, headers)
            message = {}
        headers["Accept"] = "text/event-stream" if streamed else "application/json"
        body = await self._post(f"{path}/agent-replies", message, headers)
        self.met.answered.append((self.conversation, key))
        return json.loads(body.rpartition("\ndata: ")[2] if streamed else body), body

    async def get(self, path: str) -> str:
        async with self._http.get(path, raise_for_status=True) as response:
            return await response.text()

    async def milliseconds(self, page: str) -> float:
        started = time.perf_counter()
        await self.get(page)
        return 1000 * (time.perf_counter() - started)

    async def close(self) -> None:
        await self._http.close()

    async def _post(self, path: str, body: Json, headers: dict[str, str] | None = None) -> str:
        while True:
            started = time.monotonic()
            try:
                async with self._http.post(path, json=body, headers=headers) as response:
                    text = await response.text()
            except aiohttp.ClientConnectionError:
                if not self.reconnects:
                    raise
                self.met.broken_connections += 1
                await asyncio.sleep(0.2)
                continue
            if response.ok:
                return text
            if response.status != 503 or "Retry-After" not in response.headers:
                raise WrongReplyError(f"HTTP {response.status} from {path}: {text[:300]}")
            self.met.refusals.append(time.monotonic() - started)
            if time.monotonic() + (wait := int(response.headers["Retry-After"])) > self.leaves_at:
                raise LeftError
            await asyncio.sleep(wait)
