"""Calls to the Teams service, tried again when and as it asks."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import httpx
from microsoft_teams.api import Account, ActivityParams, ApiClient, TeamsChannelAccount
from microsoft_teams.api.clients.conversation import ConversationClient, CreateConversationParams
from microsoft_teams.common import Client, ClientOptions

from deskhand.channels.chat.errors import ChatRefusedError, ChatUnavailableError
from deskhand.channels.chat.events import Chat
from deskhand.channels.teams.credentials import BotToken
from deskhand.core.retries import Patience, TryAgainError, asked_wait
from deskhand.settings.teams import TeamsSettings

T = TypeVar("T")

TRY_AGAIN = {401, 412, 429, 502, 503, 504}
ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 120
ROSTER_PAGES, PAGE_SIZE = 10, 500


class TeamsClient:
    def __init__(self, settings: TeamsSettings) -> None:
        self._tenant_id = settings.tenant_id
        sdk_client = Client(ClientOptions(timeout=15))
        self._http: httpx.AsyncClient = sdk_client.http
        self.token = BotToken(settings, self._http)
        sdk_client.token = self.token.get
        self._api = ApiClient(settings.cloud.service_url, sdk_client)

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, chat: Chat, activity: ActivityParams, attempts: int = ATTEMPTS) -> str:
        """The new message's id."""
        api = self._at(chat.service_url)
        return (await self._call(lambda: api.create_activity(chat.id, activity), attempts)).id

    async def edit(self, chat: Chat, activity_id: str, activity: ActivityParams) -> None:
        api = self._at(chat.service_url)
        await self._call(lambda: api.update_activity(chat.id, activity_id, activity))

    async def member(self, chat: Chat, user_id: str) -> TeamsChannelAccount:
        api = self._at(chat.service_url)
        member: TeamsChannelAccount = await self._call(
            lambda: api.get_member_by_id(chat.id, user_id)
        )
        return member

    async def members(self, chat: Chat) -> list[TeamsChannelAccount]:
        api, found, token = self._at(chat.service_url), [], None
        for _ in range(ROSTER_PAGES):
            page = await self._call(partial(api.get_paged_members, chat.id, PAGE_SIZE, token))
            found += page.members
            if not (token := page.continuation_token):
                return found
        raise ChatRefusedError(f"It has more than {len(found):,} members.")

    async def open_private_chat(self, service_url: str, user_id: str) -> str:
        api = self._at(service_url)
        wanted = CreateConversationParams(
            members=[Account(id=user_id)],
            tenant_id=self._tenant_id,
            channel_data={"tenant": {"id": self._tenant_id}},
        )
        return (await self._call(lambda: api.create(wanted))).id

    def _at(self, service_url: str) -> ConversationClient:
        return self._api.from_service_url(service_url).conversations

    async def _call(self, request: Callable[[], Awaitable[T]], attempts: int = ATTEMPTS) -> T:
        async def attempt() -> T:
            try:
                return await request()
            except httpx.TransportError as error:
                raise TryAgainError(f"Teams can't be reached: {error!r}") from None
            except httpx.HTTPStatusError as error:
                response = error.response
                problem = f"Teams answered {response.status_code}: {response.text[:300]}"
                if response.status_code not in TRY_AGAIN:
                    raise ChatRefusedError(problem) from None
                if response.status_code == 401:
                    self.token.forget()
                raise TryAgainError(problem, asked_wait(response.headers)) from None

        try:
            return await Patience(attempts, FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS).run(attempt)
        except TryAgainError as error:
            raise ChatUnavailableError(str(error)) from None
