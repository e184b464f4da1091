"""Opens a connection to an MCP server, and says in plain words why one failed."""

import os
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp.client._transport import TransportStreams
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

from deskhand.connectors.faults import for_private_authority
from deskhand.core.authorities import public_authorities
from deskhand.core.errors import DeskhandError, SettingsError
from deskhand.settings.mcp import McpServerSettings


@asynccontextmanager
async def transport(settings: McpServerSettings, home: Path) -> AsyncIterator[TransportStreams]:
    if settings.url is None:
        async with stdio_client(_program(settings, home)) as streams:
            yield streams
        return
    bundle = settings.ca_bundle
    http = httpx2.AsyncClient(
        headers={name: value.get_secret_value() for name, value in settings.headers.items()},
        verify=_authorities(home / bundle) if bundle else public_authorities(),
        # The stream of change notices is silent for long. Each request has its own deadline.
        timeout=httpx2.Timeout(10, read=None),
        event_hooks={"response": [raise_if_turned_away]},
    )
    async with (
        http,
        streamable_http_client(
            settings.url, http_client=http, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


async def raise_if_turned_away(response: httpx2.Response) -> None:
    """The SDK reports every HTTP error alike, and this one has a fix of its own."""
    if response.status_code == 401:
        raise _TurnedAwayError("it refused the credentials (HTTP 401)")


class _TurnedAwayError(httpx2.RequestError):
    pass


def _program(settings: McpServerSettings, home: Path) -> StdioServerParameters:
    inherited = {name: os.environ[name] for name in settings.inherit_env if name in os.environ}
    given = {name: value.get_secret_value() for name, value in settings.env.items()}
    return StdioServerParameters(
        command=settings.command[0], args=settings.command[1:], env=inherited | given, cwd=home
    )


def _authorities(bundle: Path) -> ssl.SSLContext:
    try:
        return for_private_authority(ssl.create_default_context(cafile=bundle))
    except OSError:
        raise SettingsError(f"its ca_bundle, {bundle}, is not a readable PEM file") from None


def was_never_sent(error: BaseException) -> bool:
    unsent = httpx2.ConnectError | httpx2.ConnectTimeout | _TurnedAwayError
    return any(isinstance(cause, unsent) for cause in _causes(error))


def reason(error: BaseException) -> str:
    """Our own words, since a library's may hold an address or a credential."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, DeskhandError | _TurnedAwayError):
            return str(cause)
    for kind, words in _REASONS:
        if any(isinstance(cause, kind) for cause in causes):
            return words
    return "its answer is not valid MCP"


_REASONS: list[tuple[type[BaseException] | tuple[type[BaseException], ...], str]] = [
    (ssl.SSLCertVerificationError, "its certificate is not trusted; set its ca_bundle"),
    ((TimeoutError, RequestTimeoutError, httpx2.TimeoutException), "it did not answer in time"),
    (httpx2.ConnectError, "it can't be reached"),
    ((FileNotFoundError, PermissionError), "its command can't be run"),
    ((ConnectionClosedError, httpx2.TransportError), "it closed the connection"),
    (MCPError, "it answered with an error, or not in MCP"),
]


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _causes(inner)
    elif cause := error.__cause__ or error.__context__:
        yield from _causes(cause)
