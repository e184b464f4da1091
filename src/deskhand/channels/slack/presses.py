"""The buttons on an action's card, and the modal that shows a secret."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from deskhand.channels.chat.errors import NOT_SENT, ChatUnavailableError
from deskhand.channels.chat.events import FromUser
from deskhand.channels.chat.forms import Editing
from deskhand.channels.chat.inbox import Inbox
from deskhand.channels.chat.presses import CardPress, act_or_edit, send_later
from deskhand.channels.chat.sealing import MINUTES, seal, unsealed
from deskhand.channels.secret_words import secret_words
from deskhand.channels.slack.blocks import Post, button, code, line, modal, rows
from deskhand.channels.slack.courier import SlackCourier
from deskhand.core.errors import DeskhandError, RefusedError
from deskhand.core.people import Caller
from deskhand.core.reply import Reply
from deskhand.core.sentences import Language, say, speaking
from deskhand.desk.desk import Desk
from deskhand.store.chats import Shown

log = logging.getLogger(__name__)

REVEAL = "reveal"
QUIET_SECONDS = 5
"""A press that takes longer says that it is under way."""


class Presses:
    """They run after Slack has had its acknowledgement."""

    def __init__(self, desk: Desk, courier: SlackCourier, inbox: Inbox) -> None:
        self._desk = desk
        self._courier = courier
        self._client = courier.client
        self._inbox = inbox

    async def press(self, presser: FromUser, press: CardPress) -> None:
        with speaking(await self._language_of(presser)):
            try:
                caller = await self._caller(presser)
                async with self._desk.readers.answering(caller.id):
                    reply, editing = await self._act(presser, caller, press)
                    await self._show(presser, caller, press, reply, editing)
                await self._courier.catch_up(caller)
            except Exception as error:
                with suppress(*NOT_SENT):
                    await self._courier.say(presser.chat, _in_words(error))

    async def reveal(self, presser: FromUser, trigger_id: str, sealed: str) -> None:
        try:
            # First, since the trigger won't last. If it has expired, the key is not spent.
            view_id = await self._client.open_modal(trigger_id, modal(line("…")))
        except NOT_SENT as error:
            log.info("Could not open a Slack modal: %s", error)
            view_id = None
        with speaking(await self._language_of(presser)), suppress(*NOT_SENT):
            if view_id is None:
                await self._courier.say(presser.chat, say("slack.press_again"))
                return
            try:
                await self._show_secret(presser, view_id, sealed)
            except Exception as error:
                await self._client.change_modal(view_id, modal(line(_in_words(error))))

    async def _show_secret(self, presser: FromUser, view_id: str, sealed: str) -> None:
        caller = await self._caller(presser)
        async with (
            self._desk.readers.answering(caller.id),
            unsealed(self._desk.database, caller, sealed) as secret,
        ):
            heading = line(say("chat.shown_once"), bold=True)
            view = modal(heading, code(secret), line(say("chat.last_chance")))
            await self._client.change_modal(view_id, view)

    async def _language_of(self, presser: FromUser) -> Language:
        languages = self._desk.readers.languages
        with suppress(ChatUnavailableError):
            user = await self._courier.members.user(presser.user_id)
            return languages.for_locale(user.get("locale"))
        return languages.first

    async def _caller(self, presser: FromUser) -> Caller:
        if presser.chat.shared:
            raise RefusedError(say("chat.only_in_private"))
        return await self._courier.members.sender_of(presser)

    async def _act(
        self, presser: FromUser, caller: Caller, press: CardPress
    ) -> tuple[Reply, Editing | None]:
        work = self._desk.background.start(act_or_edit(self._desk.actions, caller, press))
        await asyncio.wait([work], timeout=QUIET_SECONDS)
        if not work.done():
            with suppress(*NOT_SENT):
                await self._courier.say(presser.chat, say("chat.working"))
        return await work

    async def _show(
        self,
        presser: FromUser,
        caller: Caller,
        press: CardPress,
        reply: Reply,
        editing: Editing | None,
    ) -> None:
        courier, chat = self._courier, presser.chat
        card = courier.renderer.card(reply, caller.id, editing)
        if reply.secret:
            # A message of its own, because a second press replaces the card.
            offer = await self._offer(caller, reply.secret, reply)
            try:
                await courier.post(chat, offer)
            except NOT_SENT:
                card = replace(card, blocks=card.blocks + offer.blocks)
        try:
            shown = Shown(courier.channel, chat.id, presser.activity_id)
            await courier.cards.show_outcome(caller, shown, press.action_id, card, reply.action)
            for extra in (await courier.parts(caller, reply))[1:]:
                await courier.post(chat, extra)
        except NOT_SENT as error:
            log.warning("Could not show the outcome of a press: %s", error)
            await send_later(self._inbox, caller, reply)

    async def _offer(self, owner: Caller, secret: str, receipt: Reply) -> Post:
        sealed = await seal(self._desk.database, owner, secret)
        ready = secret_words(receipt, "ready", minutes=MINUTES)
        show = button(REVEAL, secret_words(receipt, "show"), sealed, "primary")
        return Post(ready, [line(ready), *rows([show])])


def _in_words(error: Exception) -> str:
    if isinstance(error, ChatUnavailableError):
        return say("chat.unreachable", service="Slack")
    if isinstance(error, DeskhandError):
        return str(error)
    log.error("A press in Slack failed", exc_info=error)
    return say("turn.failed")
