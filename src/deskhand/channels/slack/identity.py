"""Matches a Slack user to the directory, and a person to their direct messages."""

import asyncio
import logging
import time
from typing import Any

from deskhand.channels.chat.errors import NOT_SENT, ChatRefusedError, ChatUnavailableError
from deskhand.channels.chat.events import Chat, FromUser
from deskhand.channels.slack.client import SlackClient
from deskhand.core.errors import NotFoundError, RefusedError
from deskhand.core.people import Caller
from deskhand.core.sentences import say
from deskhand.desk.people.languages import Readers
from deskhand.desk.people.service import People
from deskhand.store import chats
from deskhand.store.chats import Address

log = logging.getLogger(__name__)

User = dict[str, Any]

KEEP_SECONDS = 30
"""Slack allows about 100 look-ups a minute. The directory is still asked every time."""
INSIDERS_SECONDS = 600
"""How long somebody in a channel is known to be no guest. A newcomer is looked up at once."""
_LOOKED_UP_SINGLY = 20
_NOT_STAFF = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")


class Members:
    def __init__(self, client: SlackClient, people: People, readers: Readers) -> None:
        self.people = people
        self._client = client
        self._readers = readers
        self._database = readers.database
        self._team_id: str | None = None
        self._recent: dict[str, tuple[float, User]] = {}
        self._insiders: set[str] = set()
        self._insiders_until = 0.0
        self._listing: asyncio.Task[None] | None = None

    async def user(self, user_id: str) -> User:
        """Empty if Slack won't say."""
        now = time.monotonic()
        self._recent = {key: kept for key, kept in self._recent.items() if kept[0] > now}
        if kept := self._recent.get(user_id):
            return kept[1]
        try:
            found = await self._client.call(
                "users.info", lambda web: web.users_info(user=user_id, include_locale=True)
            )
        except ChatRefusedError:
            return {}
        user: User = found["user"]
        self._recent[user_id] = now + KEEP_SECONDS, user
        return user

    async def staff_address(self, user: User) -> str | None:
        """Anybody else's e-mail address proves nothing: another workspace vouches for it."""
        return _verified_address(user) if await self._is_staff(user) else None

    async def sender_of(self, event: FromUser) -> Caller:
        if not (user := await self.user(event.user_id)):
            raise RefusedError(say("chat.unidentified", service="Slack"))
        if not await self._is_staff(user):
            raise RefusedError(say("chat.no_guests"))
        if not (email := _verified_address(user)):
            raise RefusedError(say("slack.no_address"))
        try:
            caller = await self.people.by_email(email)
        except (NotFoundError, RefusedError) as error:
            why = say("chat.not_in_directory", service="Slack", reason=error)
            raise RefusedError(why) from None
        known = await self._database.read(chats.address_of, "slack", caller.id)
        seen = Address("", event.user_id, None if event.chat.shared else event.chat.id)
        if seen != known and not (event.chat.shared and known and known.user_id == seen.user_id):
            await self._database.write(chats.set_address, "slack", caller.id, seen)
        return caller

    async def private_chat(self, person: Caller) -> Chat:
        """Until the first message there, its id is the user's."""
        address = await self._database.read(chats.address_of, "slack", person.id)
        # An account can pass to somebody else, or become a guest's.
        if address is None or not await self._is(person, await self.user(address.user_id)):
            address = Address("", await self._find(person))
            await self._database.write(chats.set_address, "slack", person.id, address)
        return Chat(id=address.private_chat_id or address.user_id, shared=False)

    async def has_outsiders(self, group: Chat) -> bool:
        present = {
            one async for one in self._client.members("conversations.members", channel=group.id)
        }
        if time.monotonic() > self._insiders_until:
            self._insiders, self._listing = set(), None
            self._insiders_until = time.monotonic() + INSIDERS_SECONDS
        if len(present - self._insiders) > _LOOKED_UP_SINGLY:
            # In a large workspace it outlasts this answer, and then serves the next.
            self._listing = self._listing or asyncio.create_task(self._list_insiders())
            await asyncio.shield(self._listing)
        if len(unknown := present - self._insiders) <= _LOOKED_UP_SINGLY:
            for user_id in unknown:
                await self._note_if_insider(await self.user(user_id))
        return not present or bool(present - self._insiders)

    async def _list_insiders(self) -> None:
        try:
            async for user in self._client.members("users.list"):
                await self._note_if_insider(user)
        except NOT_SENT as error:
            log.warning("Can't list Slack's users, so large channels get no answers: %s", error)
            if isinstance(error, ChatUnavailableError):
                self._listing = None

    async def _note_if_insider(self, user: User) -> None:
        if user.get("is_bot") or user.get("deleted") or await self._is_staff(user):
            self._insiders.add(user["id"])

    async def _find(self, person: Caller) -> str:
        if not person.email:
            raise ChatRefusedError("This person has no e-mail address to find them by.")
        found = await self._client.call(
            "users.lookupByEmail", lambda web: web.users_lookupByEmail(email=person.email)
        )
        user = await self.user(found["user"]["id"])
        if not await self._is(person, user):
            raise ChatRefusedError("The Slack account with this address is not a full member's.")
        # The address must lead back to them alone.
        await self.people.by_email(person.email)
        await self._readers.note_locale(person.id, user.get("locale"))
        return str(user["id"])

    async def _is(self, person: Caller, user: User) -> bool:
        email = await self.staff_address(user)
        return email is not None and email.casefold() == person.email.casefold()

    async def _is_staff(self, user: User) -> bool:
        if self._team_id is None:
            me = await self._client.call("auth.test", lambda web: web.auth_test())
            self._team_id = me["team_id"]
        # Somebody from a connected workspace need not be marked as a stranger.
        teams = [user.get("team_id"), *(user.get("enterprise_user") or {}).get("teams", ())]
        return self._team_id in teams and not any(map(user.get, _NOT_STAFF))


def _verified_address(user: User) -> str | None:
    email: str | None = user.get("profile", {}).get("email")
    return None if user.get("is_email_confirmed") is False else email
