"""Fetches what a person attached, from Microsoft's hosts only."""

import asyncio
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from PIL import Image, UnidentifiedImageError

from deskhand.channels.chat.events import Chat, File
from deskhand.channels.teams.client import TeamsClient
from deskhand.core.authorities import public_authorities
from deskhand.core.download import download
from deskhand.core.errors import InvalidInputError, RefusedError, TooLargeError
from deskhand.core.sentences import say

FILE_HOSTS = (".sharepoint.com", ".sharepoint.us", ".sharepoint-mil.us", ".sharepoint.cn")
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
MAX_REDIRECTS = 3
SECONDS = 60


def is_decoration(chat: Chat, file: File) -> bool:
    """Emoji, stickers and GIFs arrive like pasted pictures, but from other hosts."""
    return file.name is None and not file.url.startswith(_origin(chat))


async def fetch(client: TeamsClient, chat: Chat, file: File, limit: int) -> tuple[str, bytes]:
    """The file's name and content."""

    @asynccontextmanager
    async def opened(url: httpx2.URL) -> AsyncIterator[httpx2.Response]:
        at_service = str(url).startswith(_origin(chat))
        if not at_service and not (url.scheme == "https" and url.host.endswith(FILE_HOSTS)):
            raise InvalidInputError(say("teams.file_elsewhere"))
        # An uploaded file's address carries its own permission. A pasted picture needs the bot's.
        needs_token = at_service and file.name is None
        headers = {"Authorization": f"Bearer {await client.token.get()}"} if needs_token else {}
        async with http.stream("GET", url, headers=headers) as response:
            yield response

    try:
        http = httpx2.AsyncClient(timeout=None, verify=public_authorities())
        async with asyncio.timeout(SECONDS), http:
            content = (await download(httpx2.URL(file.url), opened, limit, MAX_REDIRECTS)).content
    except TooLargeError:
        raise TooLargeError(say("chat.file_too_large", limit=limit)) from None
    except (RefusedError, httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        raise InvalidInputError(say("chat.file_refused", service="Teams")) from None
    return file.name or f"screenshot.{_picture_format(content)}", content


def _origin(chat: Chat) -> str:
    """Of the service URL, which Microsoft signed. It ends in a slash, so no longer host matches."""
    return str(httpx2.URL(chat.service_url).join("/"))


def _picture_format(content: bytes) -> str:
    try:
        return str(Image.open(io.BytesIO(content), formats=PICTURE_FORMATS).format).lower()
    except (UnidentifiedImageError, Image.DecompressionBombError):
        raise InvalidInputError(say("teams.picture_unreadable")) from None
