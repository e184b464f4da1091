"""Takes a reply to a chat that may see it. Each service fills in how its messages are sent."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import ClassVar, Generic, Protocol, TypeVar

from deskhand.channels.chat.errors import NOT_SENT, ChatRefusedError
from deskhand.channels.chat.events import Chat, File, FromUser, Installed, Message
from deskhand.channels.chat.inbox import Progress
from deskhand.core.people import Caller
from deskhand.core.reply import Reply
from deskhand.core.sentences import say, speaking
from deskhand.desk.desk import Desk
from deskhand.desk.people.service import People
from deskhand.store import chats, images
from deskhand.store.chats import Shown

log = logging.getLogger(__name__)

_ROSTER_SECONDS = 5

Part = TypeVar("Part")
"""One message, in the service's own form."""


class Identities(Protocol):
    people: People

    async def sender_of(self, event: FromUser) -> Caller:
        """Raises `RefusedError` for anybody who is not staff."""

    async def private_chat(self, person: Caller) -> Chat:
        """Raises `ChatRefusedError` if they can't be reached."""

    async def has_outsiders(self, group: Chat) -> bool:
        """By its members. If it can't list them all, it says yes or raises."""


class Live(Generic[Part]):
    """Shows that an answer is coming. This one shows nothing."""

    def add(self, delta: str) -> None:
        pass

    @asynccontextmanager
    async def showing(self) -> AsyncIterator[None]:
        yield

    async def replace_with(self, message: Part) -> str | None:
        """End with this message, and give its id. None if it must be sent afresh."""
        return None


class Courier(ABC, Generic[Part]):
    channel: ClassVar[str]
    """Its name in the table."""
    service: ClassVar[str]
    """What people call it."""

    def __init__(self, desk: Desk, identities: Identities) -> None:
        self.identities = identities
        self._desk = desk

    @abstractmethod
    async def post(self, chat: Chat, part: Part) -> Shown: ...

    @abstractmethod
    async def parts(self, person: Caller, reply: Reply) -> list[Part]:
        """An action's card comes first."""

    @abstractmethod
    def remark(self, text: str) -> Part:
        """A few words of plain text."""

    @abstractmethod
    def welcome(self, reply: Reply) -> Part:
        """Anybody may press its buttons."""

    @abstractmethod
    async def fetch(self, chat: Chat, file: File, limit: int) -> tuple[str, bytes]:
        """The file's name and content."""

    @abstractmethod
    async def note_shown(self, part: Part, shown: Shown, reply: Reply) -> None:
        """To `link` a message that will be rated or drawn anew."""

    async def completed(self, event: Message | Installed) -> Message | Installed:
        """With what there was no time to ask for before the event was acknowledged."""
        return event

    def live(self, chat: Chat) -> Live[Part]:
        return Live()

    async def catch_up(self, person: Caller) -> None:
        """Called after each delivery, for a service whose cards don't ask to be drawn anew."""

    async def say(self, chat: Chat, text: str) -> None:
        await self.post(chat, self.remark(text))

    async def link(self, shown: Shown, reply: Reply) -> None:
        if reply.conversation_id and reply.message_id:
            place = (reply.conversation_id, reply.message_id)
            await self._desk.database.write(chats.link_reply, *place, shown)

    async def pictures(self, person: Caller, reply: Reply) -> list[tuple[str, bytes]]:
        """Each with its media type."""
        ids = [image.url.removeprefix("/images/") for image in reply.images]
        stored = [await self._desk.database.read(images.get, person.id, one) for one in ids]
        return list(filter(None, stored))

    async def deliver(
        self, chat: Chat, person: Caller, reply: Reply, progress: Progress, live: Live[Part]
    ) -> None:
        with speaking(self._desk.readers.languages.get(reply.language)):
            is_for_here = not chat.shared or not (
                reply.private or reply.action or await self._may_have_outsiders(chat)
            )
            if is_for_here:
                await self._send(chat, person, reply, progress, live)
                if not (chat.shared and reply.then):
                    return
            try:
                if is_for_here:
                    # Replies to further requests follow as notices, which are always private.
                    await self.identities.private_chat(person)
                    pointer = say("chat.rest_in_private", name=person.name)
                else:
                    await self.deliver_privately(person, reply, progress)
                    pointer = say("chat.answered_in_private", name=person.name)
            except ChatRefusedError:
                pointer = say("chat.no_private_chat", name=person.name)
            await self.say(chat, pointer)

    async def deliver_privately(self, person: Caller, reply: Reply, progress: Progress) -> None:
        chat = await self.identities.private_chat(person)
        with speaking(self._desk.readers.languages.get(reply.language)):
            await self._send(chat, person, reply, progress, Live())

    async def _send(
        self, chat: Chat, person: Caller, reply: Reply, progress: Progress, live: Live[Part]
    ) -> None:
        parts = await self.parts(person, reply)
        for index in range(progress.done("parts"), len(parts)):
            part = parts[index]
            await progress.renew()
            try:
                if index == 0 and (streamed := await live.replace_with(part)):
                    shown = Shown(self.channel, chat.id, streamed)
                else:
                    shown = await self.post(chat, part)
            except ChatRefusedError as error:
                log.warning("%s refused a message: %s", self.service, error)
                # If it is the chat that is closed to the bot, this raises too.
                refused = self.remark(say("chat.part_refused", service=self.service))
                shown = await self.post(chat, refused)
            # A service may name a private chat only once it has been written to.
            chat = chat.model_copy(update={"id": shown.chat_id})
            await self.note_shown(part, shown, reply)
            await progress.advance("parts")

    async def _may_have_outsiders(self, group: Chat) -> bool:
        try:
            # The person's later messages wait behind this one, and may be urgent.
            async with asyncio.timeout(_ROSTER_SECONDS):
                return group.has_outsiders or await self.identities.has_outsiders(group)
        except (*NOT_SENT, TimeoutError) as error:
            log.warning(
                "Can't tell who reads a %s group, so it gets no answers: %r", self.service, error
            )
            return True
