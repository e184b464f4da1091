"""A person's conversations. Every call checks that the conversation is the caller's own."""

import mimetypes
import textwrap
from dataclasses import replace
from pathlib import PureWindowsPath

from sqlalchemy import Connection

from deskhand.core.errors import InvalidInputError, NotFoundError, TooLargeError
from deskhand.core.people import Caller
from deskhand.core.reply import Reply
from deskhand.core.sentences import say
from deskhand.core.tickets import Attachment
from deskhand.desk.actions.ledger import Ledger
from deskhand.desk.conversations.intake import ONLY_FILES, checked_message, storable
from deskhand.desk.conversations.lease import owned
from deskhand.desk.conversations.limits import Limits
from deskhand.desk.conversations.search import matching
from deskhand.desk.oversight import meter
from deskhand.store import actions, conversations, erasure, files, messages
from deskhand.store.conversations import Conversation
from deskhand.store.database import Database
from deskhand.store.messages import Rating, StoredMessage

MAX_WAITING_FILES = 10
TITLE_CHARS = 60


class Conversations:
    def __init__(
        self, database: Database, ledger: Ledger, limits: Limits, max_file_bytes: int
    ) -> None:
        self._database = database
        self._ledger = ledger
        self._limits = limits
        self.max_file_bytes = max_file_bytes

    async def start(
        self, caller: Caller, title: str = "", *, key: str | None = None, shared: bool = False
    ) -> Conversation:
        """A new conversation, or the one that the caller already has under this key."""
        return await self._database.write(
            conversations.create, caller.id, storable(title), key, shared
        )

    async def newest(
        self, caller: Caller, limit: int, offset: int, search: str = ""
    ) -> list[Conversation]:
        if search.strip():
            return await self._database.read(matching, caller.id, search, limit, offset)
        return await self._database.read(conversations.owned_by, caller.id, limit, offset)

    async def get(self, caller: Caller, conversation_id: str) -> Conversation:
        return await self._database.read(owned, caller.id, conversation_id)

    async def rename(self, caller: Caller, conversation_id: str, title: str) -> Conversation:
        if not (name := " ".join(storable(title).split())):
            raise InvalidInputError(say("conversation.empty_title"))

        def rename(connection: Connection) -> Conversation:
            conversation = owned(connection, caller.id, conversation_id)
            conversations.update(connection, conversation_id, title=name)
            return replace(conversation, title=name)

        return await self._database.write(rename)

    async def stop(self, caller: Caller, conversation_id: str) -> None:
        """Cuts short the turns for the messages so far."""

        def stop(connection: Connection) -> None:
            last = owned(connection, caller.id, conversation_id).last_message_id
            conversations.update(connection, conversation_id, stopped_through=last)

        await self._database.write(stop)

    async def delete(self, caller: Caller, conversation_id: str) -> None:
        def delete(connection: Connection) -> None:
            owned(connection, caller.id, conversation_id)
            self._ledger.cancel_forms(connection, caller, conversation_id)
            erasure.delete_conversation(connection, conversation_id)

        await self._database.write(delete)

    async def post(
        self, caller: Caller, conversation_id: str, text: str, key: str | None = None
    ) -> StoredMessage:
        return await self._database.write(self.post_in, caller, conversation_id, text, key)

    def post_in(
        self,
        connection: Connection,
        caller: Caller,
        conversation_id: str,
        text: str,
        key: str | None = None,
    ) -> StoredMessage:
        """A message that comes again with the same key is stored once."""
        content = checked_message(text if text.strip() else ONLY_FILES)
        conversation = owned(connection, caller.id, conversation_id)
        if key and (known := messages.with_external_id(connection, conversation_id, key)):
            if known.content not in (content, messages.LOST):
                raise InvalidInputError("This idempotency key was used for another message.")
            return known
        words = content
        if not text.strip():
            sent = files.new(connection, conversation_id, conversation.last_message_id + 1)
            words = checked_message(", ".join(sent.values()))
        self._limits.count_message(connection, caller)
        if not conversation.title:
            title = textwrap.shorten(words, TITLE_CHARS, placeholder="…").removeprefix("…")
            conversations.update(connection, conversation_id, title=title or words[:TITLE_CHARS])
        return messages.add_question(connection, conversation_id, content, key)

    async def has_message(self, caller: Caller, conversation_id: str, key: str) -> bool:
        def has(connection: Connection) -> bool:
            owned(connection, caller.id, conversation_id)
            return messages.with_external_id(connection, conversation_id, key) is not None

        return await self._database.look_up(has)

    async def reply_to(self, caller: Caller, conversation_id: str, message_id: int) -> Reply | None:
        def find(connection: Connection) -> Reply | None:
            owned(connection, caller.id, conversation_id)
            later = messages.after(connection, conversation_id, message_id)
            found = [message for message in later if message.reply_to == message_id]
            shown = self._up_to_date(connection, caller, conversation_id, found)
            return next((message.reply for message in shown), None)

        return await self._database.read(find)

    async def add_file(
        self, caller: Caller, conversation_id: str, filename: str, content: bytes
    ) -> str:
        """Keep a file for the next ticket from this conversation, and return its name."""
        # Windows paths part at both kinds of slash.
        name = "".join(c for c in PureWindowsPath(filename).name if c.isprintable())[-200:]
        if not name or not content:
            raise InvalidInputError(say("conversation.empty_file"))
        if len(content) > self.max_file_bytes:
            raise TooLargeError(say("limit.file_size", name=name, limit=self.max_file_bytes))
        file = Attachment(
            name, mimetypes.guess_type(name)[0] or "application/octet-stream", content
        )

        def add(connection: Connection) -> None:
            conversation = owned(connection, caller.id, conversation_id)
            waiting = files.waiting(connection, conversation_id)
            if any(files.load(connection, n) == file for n in waiting if waiting[n] == name):
                return  # Sent again, as after a lost response.
            self._limits.count_message(connection, caller)
            if len(waiting) >= MAX_WAITING_FILES:
                raise TooLargeError(say("limit.files_at_a_time", limit=MAX_WAITING_FILES))
            self._limits.require_room(connection, caller, len(content))
            files.add(connection, conversation_id, conversation.last_message_id + 1, file)

        await self._database.write(add)
        return name

    async def read(
        self, caller: Caller, conversation_id: str, after: int = 0
    ) -> list[StoredMessage]:
        """The messages, oldest first. The conversation then counts as read."""

        def read(connection: Connection) -> tuple[Conversation, list[StoredMessage]]:
            conversation = owned(connection, caller.id, conversation_id)
            found = messages.after(connection, conversation_id, after)
            return conversation, self._up_to_date(connection, caller, conversation_id, found)

        conversation, found = await self._database.read(read)
        if conversation.read_through < conversation.last_message_id:
            seen = conversation.last_message_id
            await self._database.write(conversations.update, conversation_id, read_through=seen)
        return found

    async def message(self, caller: Caller, conversation_id: str, message_id: int) -> StoredMessage:
        def get(connection: Connection) -> StoredMessage:
            found = _own_message(connection, caller, conversation_id, message_id)
            return self._up_to_date(connection, caller, conversation_id, [found])[0]

        return await self._database.read(get)

    async def rate(
        self, caller: Caller, conversation_id: str, message_id: int, rating: Rating, comment: str
    ) -> None:
        def rate(connection: Connection) -> None:
            if _own_message(connection, caller, conversation_id, message_id).reply is None:
                raise InvalidInputError(say("conversation.not_rateable"))
            meter.rate(connection, conversation_id, message_id, rating, storable(comment))

        await self._database.write(rate)

    def _up_to_date(
        self,
        connection: Connection,
        caller: Caller,
        conversation_id: str,
        found: list[StoredMessage],
    ) -> list[StoredMessage]:
        """Add the names of files, and show each action as it stands now."""
        names = files.names_by_message(connection, conversation_id)
        replies = [message.reply for message in found if message.reply]
        live = actions.with_ids(connection, {reply.action.id for reply in replies if reply.action})
        with self._ledger.notifier.wording_for(connection, caller.id):
            cards = {key: self._ledger.card(connection, one, caller) for key, one in live.items()}
        for reply in replies:
            if reply.action:
                reply.action = cards[reply.action.id]
        return [replace(message, files=names.get(message.id, ())) for message in found]


def _own_message(
    connection: Connection, caller: Caller, conversation_id: str, message_id: int
) -> StoredMessage:
    exists = 0 < message_id <= owned(connection, caller.id, conversation_id).last_message_id
    if not exists or not (found := messages.get(connection, conversation_id, message_id)):
        raise NotFoundError(say("conversation.message_not_found"))
    return found
