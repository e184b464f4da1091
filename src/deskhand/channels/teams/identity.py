"""Matches a Teams user to the directory, and a person to their private chat."""

from dataclasses import replace

from microsoft_teams.api import TeamsChannelAccount

from deskhand.channels.chat.errors import ChatRefusedError
from deskhand.channels.chat.events import Chat, FromUser
from deskhand.channels.teams.client import TeamsClient
from deskhand.core.errors import NotFoundError, RefusedError
from deskhand.core.people import Caller
from deskhand.core.sentences import say
from deskhand.desk.people.service import People
from deskhand.settings.teams import TeamsSettings
from deskhand.store import chats
from deskhand.store.chats import Address
from deskhand.store.database import Database


class Identities:
    def __init__(
        self, client: TeamsClient, people: People, database: Database, settings: TeamsSettings
    ) -> None:
        self._client = client
        self.people = people
        self._database = database
        self._settings = settings

    async def sender_of(self, event: FromUser) -> Caller:
        # Only the roster says who is a guest, and what a member's principal name is.
        try:
            member = await self._client.member(event.chat, event.user_id)
        except ChatRefusedError as error:
            raise RefusedError(say("chat.unidentified", service="Teams")) from error
        if self._is_outsider(member):
            raise RefusedError(say("chat.no_guests"))
        caller = await self._match(member)
        known = await self._database.read(chats.address_of, "teams", caller.id)
        seen = Address(event.chat.service_url, event.user_id, event.chat.id)
        if event.chat.shared:
            is_same = known is not None and known.user_id == event.user_id
            seen = known if known and is_same else replace(seen, private_chat_id=None)
        if seen != known:
            await self._database.write(chats.set_address, "teams", caller.id, seen)
        return caller

    async def private_chat(self, person: Caller) -> Chat:
        """Raises `ChatRefusedError` if they can't be reached, as when they don't have the app."""
        address = await self._database.read(chats.address_of, "teams", person.id)
        if address is None:
            if not self._settings.matches_directory_id:
                raise ChatRefusedError("This person has never used Deskhand in Teams.")
            address = Address(self._settings.cloud.service_url, person.id)
        chat_id = address.private_chat_id
        if chat_id is None:
            chat_id = await self._client.open_private_chat(address.service_url, address.user_id)
            opened = replace(address, private_chat_id=chat_id)
            await self._database.write(chats.set_address, "teams", person.id, opened)
        return Chat(service_url=address.service_url, id=chat_id, shared=False)

    async def has_outsiders(self, group: Chat) -> bool:
        members = await self._client.members(group)
        return not members or any(map(self._is_outsider, members))

    def _is_outsider(self, member: TeamsChannelAccount) -> bool:
        tenant_id = self._settings.tenant_id
        return (
            (member.user_role or "user").lower() in ("guest", "anonymous")
            or "#ext#" in (member.user_principal_name or "").lower()
            or (member.tenant_id or tenant_id).lower() != tenant_id
            or not member.aad_object_id
        )

    async def _match(self, member: TeamsChannelAccount) -> Caller:
        settings = self._settings
        value = member.model_dump(by_alias=True).get(settings.match_by)
        if not value:
            raise RefusedError(say("teams.lacks_attribute", attribute=settings.match_by))
        try:
            if settings.matches_directory_id:
                return await self.people.by_id(value)
            attribute = settings.directory_attribute or settings.match_by
            return await self.people.by_attribute(attribute, value)
        except (NotFoundError, RefusedError) as error:
            raise RefusedError(
                say("chat.not_in_directory", service="Teams", reason=error)
            ) from None
