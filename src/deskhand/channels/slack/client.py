"""Calls to Slack's Web API, no faster than it allows."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from deskhand.channels.chat.errors import ChatRefusedError, ChatUnavailableError
from deskhand.channels.chat.events import Chat
from deskhand.channels.slack.blocks import Block, Post
from deskhand.core.retries import Patience, TryAgainError, asked_wait
from deskhand.settings.slack import SlackSettings

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 120
SECONDS_BETWEEN_MESSAGES = 1.0
"""In one channel."""
MOST_PAGES, PAGE_SIZE = 15, 999
"""Slack allows about 20 pages of users a minute."""
_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_SIGNED_OUT = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}

Request = Callable[[AsyncWebClient], Awaitable[AsyncSlackResponse]]


class TokenError(ChatUnavailableError):
    """What is to be sent waits for a new token."""


def web_client(settings: SlackSettings, token: str | None = None) -> AsyncWebClient:
    client = AsyncWebClient(token, base_url=settings.api_url, timeout=15, retry_handlers=[])
    if proxy_bypass(urlsplit(settings.api_url).netloc):
        client.proxy = None  # The SDK reads HTTPS_PROXY, but not NO_PROXY.
    return client


class SlackClient:
    def __init__(self, settings: SlackSettings) -> None:
        self.settings = settings
        self._web = web_client(settings, settings.bot_token.get_secret_value())
        self._not_before: dict[str, float] = {}

    async def aclose(self) -> None:
        if self._web.session:
            await self._web.session.close()

    async def send(self, chat: Chat, post: Post) -> tuple[str, str]:
        """The channel's id, which is new if the chat's was a user's, and the message's."""
        if picture := post.picture:
            uploaded = await self.call(
                "files.upload",
                lambda web: web.files_upload_v2(
                    channel=chat.id, thread_ts=chat.thread, filename=post.text, content=picture
                ),
            )
            return chat.id, uploaded["file"]["id"]
        quiet: dict[str, Any] = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        sent = await self.call(
            f"chat.postMessage {chat.id}",
            lambda web: web.chat_postMessage(
                channel=chat.id, thread_ts=chat.thread, **content_of(post), **quiet
            ),
            gap=SECONDS_BETWEEN_MESSAGES,
        )
        return sent["channel"], sent["ts"]

    async def edit(self, chat_id: str, ts: str, post: Post) -> None:
        await self.call(
            "chat.update", lambda web: web.chat_update(channel=chat_id, ts=ts, **content_of(post))
        )

    async def open_modal(self, trigger_id: str, view: Block) -> str:
        """The view's id. A trigger lasts three seconds and one use, so this is tried once."""
        opened = await self.call(
            "views.open", lambda web: web.views_open(trigger_id=trigger_id, view=view), attempts=1
        )
        return str(opened["view"]["id"])

    async def change_modal(self, view_id: str, view: Block) -> None:
        await self.call("views.update", lambda web: web.views_update(view_id=view_id, view=view))

    async def members(self, method: str, **given: str) -> AsyncIterator[Any]:
        """What `users.list` or `conversations.members` gives, page after page."""
        asked = given | {"limit": str(PAGE_SIZE)}
        for _ in range(MOST_PAGES):
            page = await self.call(
                method, lambda web: web.api_call(method, http_verb="GET", params=dict(asked))
            )
            for member in page["members"]:
                yield member
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return
            asked["cursor"] = cursor
        raise ChatRefusedError(f"{method} gives more than {MOST_PAGES} pages.")

    async def call(
        self, limit: str, request: Request, *, attempts: int = ATTEMPTS, gap: float = 0
    ) -> AsyncSlackResponse:
        """Calls that name the same rate `limit` all wait when Slack asks one of them to."""
        if self._web.session is None:
            self._web.session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=15))

        async def attempt() -> AsyncSlackResponse:
            await self._wait_for_turn(limit, gap)
            try:
                return await request(self._web)
            except (aiohttp.ClientError, TimeoutError, SlackRequestError) as error:
                raise TryAgainError(f"Slack can't be reached: {type(error).__name__}.") from None
            except SlackApiError as error:
                raise self._failure(limit, error.response) from None

        try:
            return await Patience(attempts, FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS).run(attempt)
        except TryAgainError as error:
            raise ChatUnavailableError(str(error)) from None

    async def _wait_for_turn(self, limit: str, gap: float) -> None:
        while (wait := self._not_before.get(limit, 0) - time.monotonic()) > 0:
            if wait > LONGEST_WAIT_SECONDS:
                raise ChatUnavailableError(f"Slack has asked for a pause of {wait:.0f} s.")
            await asyncio.sleep(wait)
        if gap:
            self._hold(limit, gap)

    def _hold(self, limit: str, seconds: float) -> None:
        now = time.monotonic()
        self._not_before = {key: at for key, at in self._not_before.items() if at > now}
        self._not_before[limit] = max(now + seconds, self._not_before.get(limit, 0))

    def _failure(self, limit: str, response: object) -> Exception:
        """It holds only the error's code, since the rest may quote what was sent."""
        if not isinstance(response, AsyncSlackResponse):
            return TryAgainError("Slack's answer was not JSON.")
        code = response.data.get("error") if isinstance(response.data, dict) else None
        problem = f"Slack answered {code or response.status_code}."
        if response.status_code == 429:
            seconds = min(asked_wait(response.headers) or 1, 3600)
            self._hold(limit, seconds)
            return TryAgainError(problem, seconds)
        if code in _SIGNED_OUT:
            return TokenError(problem)
        if code in _PASSING or response.status_code >= 500:
            return TryAgainError(problem)
        return ChatRefusedError(problem)


def content_of(post: Post) -> dict[str, Any]:
    """The text is for notifications, and is the one place where Slack would read markup."""
    text = post.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"blocks": post.blocks, "text": text, "parse": "none", "link_names": False}
