"""Does what each stored event asks for. After a crash, any of it may run again."""

import logging
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import OperationalError

from deskhand.channels.channel import Notice
from deskhand.channels.chat.courier import Courier, Live
from deskhand.channels.chat.errors import NOT_SENT, ChatRefusedError
from deskhand.channels.chat.events import Event, Feedback, Installed, Message
from deskhand.channels.chat.inbox import Progress, TakenOverError
from deskhand.core.errors import (
    BusyError,
    DeskhandError,
    InvalidInputError,
    NotFoundError,
    RefusedError,
)
from deskhand.core.people import Caller
from deskhand.core.reading import DESK
from deskhand.core.reply import Reply
from deskhand.core.sentences import say, speaking
from deskhand.desk.admission import Admission
from deskhand.desk.desk import Desk, TurnOptions
from deskhand.desk.people.service import AbsentError
from deskhand.desk.replies.greeting import Greeter
from deskhand.store import chats, undelivered
from deskhand.store.conversations import Conversation

log = logging.getLogger(__name__)


class Answering:
    def __init__(
        self, desk: Desk, admission: Admission, greeter: Greeter, courier: Courier[Any]
    ) -> None:
        self._desk = desk
        self._admission = admission
        self._greeter = greeter
        self._identities = courier.identities
        self._courier = courier

    async def handle(self, event: Event, progress: Progress) -> None:
        try:
            match event:
                case Notice():
                    await self._relay(event, progress)
                case Feedback():
                    await self._rate(event)
                case _:
                    event = await self._courier.completed(event)
                    with speaking(self._desk.readers.languages.for_locale(event.locale)):
                        await self._respond(event, progress)
        except AbsentError:
            raise  # They may be back in the directory when this is tried again.
        except (ChatRefusedError, RefusedError, NotFoundError) as error:
            log.info("Dropped a %s %s: %s", self._courier.service, event.kind, error)

    async def _respond(self, event: Message | Installed, progress: Progress) -> None:
        try:
            if isinstance(event, Installed):
                await self._welcome(event)
            else:
                await self._admit(event, progress)
                await self._answer(event, progress)
        except (*NOT_SENT, BusyError, TakenOverError, OperationalError):
            raise
        except DeskhandError as error:
            await self._courier.say(event.chat, str(error))
        except Exception:
            log.exception("Could not answer a %s message", self._courier.service)
            await self._courier.say(event.chat, say("turn.failed"))

    async def _welcome(self, event: Installed) -> None:
        caller = await self._identities.sender_of(event)
        await self._desk.readers.note_locale(caller.id, event.locale)
        if event.chat.shared:
            text, choices = say("chat.group_welcome"), self._greeter.suggestions(caller)
        else:
            greeting = await self._greeter.greet(caller)
            text, choices = greeting.text, greeting.choices
        welcome = self._courier.welcome(Reply(text=text, agent=DESK, choices=choices))
        await self._courier.post(event.chat, welcome)

    async def _admit(self, message: Message, progress: Progress) -> None:
        """A message that must wait is kept, and its sender is told so once.

        It may not hold up a notice or an emergency that is behind it in its lane.
        """
        if progress.has_room or any(event["kind"] == "notice" for event in progress.behind):
            return
        try:
            later = (event["text"] for event in progress.behind if event["kind"] == "message")
            await self._admission.admit(message.text, *later)
        except BusyError:
            if not progress.done("busy"):
                await self._identities.sender_of(message)
                words = f"{say('limit.busy_kept')} {self._admission.urgent_contact}"
                await self._courier.say(message.chat, words)
                await progress.advance("busy")
            raise

    async def _answer(self, message: Message, progress: Progress) -> None:
        chat, courier = message.chat, self._courier
        live = courier.live(chat)
        async with live.showing():
            caller = await self._identities.sender_of(message)
            if message.owner_id not in (None, caller.id):
                raise RefusedError(say("chat.not_your_button", name=caller.name))
            conversation = await self._conversation(caller, message)
            await self._keep_files(caller, conversation, message, progress)
            if message.files and not (message.text or progress.done("kept")):
                return
            reply = await self._reply(caller, conversation, message, live)
        await courier.deliver(chat, caller, reply, progress, live)
        await courier.catch_up(caller)

    async def _conversation(self, caller: Caller, message: Message) -> Conversation:
        conversations, chat = self._desk.conversations, message.chat
        if message.conversation_id and not chat.shared:
            with suppress(NotFoundError):
                return await conversations.get(caller, message.conversation_id)
        key = f"{self._courier.channel}:{chat.id}"
        if chat.shared and chat.thread:
            key += f":{chat.thread}"
        return await conversations.start(caller, key=key, shared=chat.shared)

    async def _keep_files(
        self, caller: Caller, conversation: Conversation, message: Message, progress: Progress
    ) -> None:
        conversations, courier = self._desk.conversations, self._courier
        for file in message.files[progress.done("files") :]:
            try:
                limit = conversations.max_file_bytes
                name, content = await courier.fetch(message.chat, file, limit)
                await conversations.add_file(caller, conversation.id, name, content)
                await progress.advance("kept")
            except InvalidInputError as error:
                await courier.say(message.chat, _not_kept(file.name, str(error)))
            await progress.advance("files")

    async def _reply(
        self, caller: Caller, conversation: Conversation, message: Message, live: Live[Any]
    ) -> Reply:
        # With neither words nor files, it is a bare mention or a sticker.
        text = message.text or ("" if message.files else say("chat.hello_message"))
        is_private = not message.chat.shared
        options = TurnOptions(on_delta=live.add if is_private else None, shows_notices=is_private)
        return await self._desk.take_message(caller, conversation.id, text, message.key, options)

    async def _rate(self, feedback: Feedback) -> None:
        caller = await self._identities.sender_of(feedback)
        shown = chats.Shown(self._courier.channel, feedback.chat.id, feedback.about)
        if place := await self._desk.database.read(chats.reply_shown_as, shown):
            await self._desk.conversations.rate(caller, *place, feedback.rating, feedback.comment)

    async def _relay(self, notice: Notice, progress: Progress) -> None:
        person = await self._identities.people.current(notice.person_id)
        place = (notice.conversation_id, notice.message_id)
        if reply := (await self._desk.conversations.message(person, *place)).reply:
            await self._courier.deliver_privately(person, reply, progress)
            await self._desk.database.write(undelivered.remove, [place])
            await self._courier.catch_up(person)


def _not_kept(name: str | None, reason: str) -> str:
    if name:
        return say("chat.file_not_kept", name=name, reason=reason)
    return say("chat.picture_not_kept", reason=reason)
