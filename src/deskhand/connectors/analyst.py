"""Calls the analyst over MCP, as the person who is asking."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import httpx2

from deskhand.core.authorities import public_authorities
from deskhand.core.errors import InvalidInputError, UnavailableError
from deskhand.core.people import Caller
from deskhand.core.retries import Patience, TryAgainError

# A child that has just died is restarted once its end has been noticed.
_FOR_A_RESTART = Patience(tries=2, first_wait=0.2, longest_wait=1)


class Analyst:
    def __init__(
        self, url: Callable[[], Awaitable[str]], token_for: Callable[[Caller], str], seconds: float
    ) -> None:
        self.url = url
        self._token_for = token_for
        self._seconds = seconds

    async def call(self, caller: Caller, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """A tool's structured result. Its error, which holds a hint, is `InvalidInputError`."""
        # The SDK is slow to import, and most commands never ask for data.
        from deskhand.connectors.mcp.transport import reason, was_never_sent

        async def attempt() -> dict[str, Any]:
            url = await self.url()
            try:
                async with asyncio.timeout(self._seconds):
                    return await self._call(url, caller, tool, arguments)
            except InvalidInputError:
                raise
            except Exception as error:
                failure = TryAgainError if was_never_sent(error) else UnavailableError
                raise failure(f"The data server is unavailable: {reason(error)}.") from error

        return await _FOR_A_RESTART.run(attempt)

    async def _call(
        self, url: str, caller: Caller, tool: str, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        from mcp import Client
        from mcp.client.streamable_http import streamable_http_client
        from mcp_types import TextContent
        from mcp_types.version import LATEST_MODERN_VERSION

        from deskhand.connectors.mcp.transport import raise_if_turned_away

        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self._token_for(caller)}"},
            verify=public_authorities(),
            timeout=None,
            trust_env=httpx2.URL(url).host != "127.0.0.1",
            event_hooks={"response": [raise_if_turned_away]},
        )
        streams = streamable_http_client(url, http_client=http, max_sse_event_size=None)
        # This revision has no handshake, so a connection for each caller costs one request.
        client = Client(streams, mode=LATEST_MODERN_VERSION, validate_tool_results=False)
        async with http, client:
            result = await client.call_tool(tool, arguments)
        if result.is_error:
            text = " ".join(part.text for part in result.content if isinstance(part, TextContent))
            raise InvalidInputError(text.removeprefix(f"Error executing tool {tool}: "))
        return dict(result.structured_content)
