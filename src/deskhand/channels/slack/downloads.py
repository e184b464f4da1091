"""Fetches what a person attached, from Slack's own host only."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2

from deskhand.channels.chat.errors import ChatRefusedError
from deskhand.channels.slack.client import SlackClient
from deskhand.core.authorities import public_authorities
from deskhand.core.download import download
from deskhand.core.errors import InvalidInputError, RefusedError, TooLargeError
from deskhand.core.sentences import say

MAX_REDIRECTS = 3
SECONDS = 60


async def fetch(client: SlackClient, file_id: str, limit: int) -> tuple[str, bytes]:
    """The file's name and content."""
    refused = InvalidInputError(say("chat.file_refused", service="Slack"))
    origin = httpx2.URL(client.settings.files_url).join("/")
    headers = {"Authorization": f"Bearer {client.settings.bot_token.get_secret_value()}"}

    @asynccontextmanager
    async def opened(url: httpx2.URL) -> AsyncIterator[httpx2.Response]:
        if url.join("/") != origin:
            raise refused
        async with http.stream("GET", url, headers=headers) as response:
            yield response

    try:
        # The event itself may name no address, as in a channel shared with another company.
        file = (await client.call("files.info", lambda web: web.files_info(file=file_id)))["file"]
        if file.get("is_external"):
            raise InvalidInputError(say("slack.file_elsewhere"))
        http = httpx2.AsyncClient(timeout=None, verify=public_authorities())
        async with asyncio.timeout(SECONDS), http:
            url = httpx2.URL(file.get("url_private", ""))
            fetched = await download(url, opened, limit, MAX_REDIRECTS)
    except TooLargeError:
        raise TooLargeError(say("chat.file_too_large", limit=limit)) from None
    except (ChatRefusedError, RefusedError, httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        raise refused from None
    if fetched.media_type == "text/html" and len(fetched.content) != file.get("size"):
        raise refused  # Slack's sign-in page, which comes with status 200.
    return file.get("name") or "file", fetched.content
