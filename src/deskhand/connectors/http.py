"""Calls to an outside system over HTTP, where a write is never sent twice."""

import asyncio
import time
from base64 import b64encode
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import httpx2

from deskhand.connectors.faults import (
    ShutOutError,
    trusting,
    unclear,
    unreachable,
)
from deskhand.core.authorities import public_authorities
from deskhand.core.download import Download, download
from deskhand.core.retries import Patience, TryAgainError, asked_wait
from deskhand.settings.connection import Connection

Json = dict[str, Any]
T = TypeVar("T")

PATIENCE = Patience(tries=3, first_wait=1, longest_wait=5)
IN_BULK = Patience(tries=8, first_wait=1, longest_wait=300)
MOST_REDIRECTS, DOWNLOAD_SECONDS = 5, 600
# Zoho blocks a client that asks for more than ten tokens in ten minutes.
MOST_RENEWALS, RENEWAL_WINDOW_SECONDS = 4, 600

_NOTHING_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


@dataclass(frozen=True)
class OAuth:
    url: str
    form: dict[str, str] = field(repr=False)
    scheme: str = "Bearer"


class HttpSystem:
    def __init__(
        self,
        name: str,
        settings: Connection,
        sign_in: OAuth | dict[str, str],
        sign_in_fix: str,
    ) -> None:
        """`sign_in` is a way to get tokens, or fixed headers."""
        self.name = name
        self._settings = settings
        self._patience = PATIENCE
        self._busy_fix = (
            "Raise the rate limit of Deskhand's user, or operations.ticket_check_seconds."
        )
        self._sign_in = sign_in
        self._sign_in_fix = sign_in_fix
        self._token: dict[str, str] = {}
        self._token_ends = 0.0
        self._getting_token = asyncio.Lock()
        self._renewals: deque[float] = deque(maxlen=MOST_RENEWALS)

    def in_bulk(self) -> None:
        """For work that nobody waits for, which can sit out a rate limit."""
        self._patience, self._busy_fix = IN_BULK, "The next sync carries on."

    async def send(
        self, method: str, url: str, *, write: bool, headers: Json | None = None, **request: Any
    ) -> httpx2.Response:
        """Only a request that was turned away, as busy or with 401, is sent again."""
        renewed = False

        async def attempt() -> httpx2.Response:
            nonlocal renewed
            credentials = await self._credentials()
            response = await self._once(
                method, url, write, headers=credentials | (headers or {}), **request
            )
            self._wait_if_busy(response, write)
            if response.status_code != 401:
                return response
            if renewed or not self._drop_token(credentials):
                raise ShutOutError(self.name, "It doesn't accept the sign-in.", self._sign_in_fix)
            renewed = True
            raise TryAgainError(f"{self.name} wants a new token.", 0)

        return await self._patiently(attempt)

    async def download(
        self,
        address: str,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
        watch: Callable[[httpx2.Response], None] = lambda _response: None,
    ) -> Download:
        """`watch` sees each answer before its body, and may raise.

        `headers` are for that very address, and the sign-in for its host alone.
        """

        @asynccontextmanager
        async def opener(url: httpx2.URL) -> AsyncIterator[httpx2.Response]:
            first = httpx2.URL(address)
            is_own = url.netloc == first.netloc and url.scheme in (first.scheme, "https")
            sent = dict(await self._credentials()) if is_own else {}
            sent |= headers if headers and url == first else {}
            async with self._client.stream("GET", url, headers=sent) as response:
                self._wait_if_busy(response, write=False)
                watch(response)
                yield response

        async def attempt() -> Download:
            try:
                async with asyncio.timeout(DOWNLOAD_SECONDS):
                    return await download(httpx2.URL(address), opener, max_bytes, MOST_REDIRECTS)
            except (*_NOTHING_SENT, httpx2.InvalidURL) as error:
                raise unreachable(self.name, error) from None
            except (httpx2.RequestError, TimeoutError) as error:
                cause = f"No answer: {type(error).__name__}"
                raise unclear(self.name, cause, write=False) from None

        return await self._patiently(attempt)

    def json(self, response: httpx2.Response, *, write: bool) -> Json:
        """The body of a success or a refusal. A gateway's or a logon page's is neither."""
        body = _json_object(response)
        if body is None or not (response.is_success or response.is_client_error):
            raise unclear(self.name, describe(response), write=write)
        return body

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    def _wait_if_busy(self, response: httpx2.Response, write: bool) -> None:
        asks_to_wait = response.status_code == 503 and "retry-after" in response.headers
        if response.status_code == 429 or (asks_to_wait and not write):
            raise TryAgainError(f"{self.name} is busy.", asked_wait(response.headers))

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        try:
            return await self._patience.run(attempt)
        except TryAgainError:
            raise ShutOutError(self.name, "Its rate limit is reached.", self._busy_fix) from None

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        settings = self._settings
        if settings.ca_file:
            verify = trusting(self.name, httpx2.create_ssl_context(), settings.ca_file)
        else:
            verify = public_authorities()
        return httpx2.AsyncClient(
            verify=verify, proxy=settings.proxy, timeout=settings.timeout_seconds
        )

    async def _once(self, method: str, url: str, write: bool, **request: Any) -> httpx2.Response:
        try:
            return await self._client.request(method, url, **request)
        except (*_NOTHING_SENT, httpx2.InvalidURL) as error:
            raise unreachable(self.name, error) from None
        except httpx2.RequestError as error:
            raise unclear(self.name, f"No answer: {type(error).__name__}", write=write) from None

    async def _credentials(self) -> dict[str, str]:
        if isinstance(self._sign_in, dict):
            return self._sendable(self._sign_in)
        async with self._getting_token:
            if time.monotonic() >= self._token_ends:
                await self._get_token(self._sign_in)
            return self._token

    def _sendable(self, headers: dict[str, str]) -> dict[str, str]:
        """A secret that was pasted, or read from a file, often ends in a line break."""
        trimmed = {name: value.strip() for name, value in headers.items()}
        for name, value in trimmed.items():
            if not (value.isascii() and value.isprintable()):
                cause = f"Its {name} header would hold a line break or a letter outside ASCII."
                raise ShutOutError(self.name, cause, self._sign_in_fix)
        return trimmed

    async def _get_token(self, oauth: OAuth) -> None:
        response = await self._once("POST", oauth.url, False, data=oauth.form)
        self._wait_if_busy(response, write=False)
        body = self.json(response, write=False)
        # Zoho reports a failure with status 200.
        if "access_token" not in body:
            reason = body.get("error_description") or body.get("error")
            raise ShutOutError(self.name, f"It gave no token: {reason}", self._sign_in_fix)
        self._token = {"Authorization": f"{oauth.scheme} {body['access_token']}"}
        self._token_ends = time.monotonic() + 0.9 * float(body.get("expires_in", 600))

    def _drop_token(self, rejected: dict[str, str]) -> bool:
        """Whether there will be another token to try."""
        if isinstance(self._sign_in, dict):
            return False
        if rejected is self._token and self._token_ends:
            full = len(self._renewals) == MOST_RENEWALS
            if full and time.monotonic() - self._renewals[0] < RENEWAL_WINDOW_SECONDS:
                return False
            self._renewals.append(time.monotonic())
            self._token_ends = 0
        return True


def basic(username: str, secret: str) -> str:
    """The value of an `Authorization` header."""
    return "Basic " + b64encode(f"{username}:{secret}".encode()).decode()


def describe(response: httpx2.Response) -> str:
    kind = response.headers.get("Content-Type", "no content type").partition(";")[0]
    return f"{response.url.path} gave an unexpected answer: HTTP {response.status_code}, {kind}."


def _json_object(response: httpx2.Response) -> Json | None:
    try:
        body = {} if response.status_code == 204 else response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None
