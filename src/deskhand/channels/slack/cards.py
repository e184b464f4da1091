"""Keeps the cards in Slack up to date, so that old buttons go.

Presses and notices draw the same card, in any process, and their edits can land in any order. So
whoever has made an edit looks again afterwards, and draws anew if it is no longer right.
"""

import logging

from deskhand.channels.chat.errors import ChatUnavailableError
from deskhand.channels.slack.blocks import Post
from deskhand.channels.slack.client import SlackClient
from deskhand.channels.slack.render import Renderer
from deskhand.core.errors import DeskhandError
from deskhand.core.people import Caller
from deskhand.core.reply import ActionView
from deskhand.desk.desk import Desk
from deskhand.store import chats
from deskhand.store.actions import ENDED
from deskhand.store.chats import Shown

log = logging.getLogger(__name__)

Drawn = tuple[str, str | None]
"""An action's id, and its state and buttons. It has none of those once it has ended."""


class Cards:
    def __init__(self, desk: Desk, channel: str, client: SlackClient, renderer: Renderer) -> None:
        self._desk = desk
        self._database = desk.database
        self._channel = channel
        self._client = client
        self._renderer = renderer

    async def note_posted(self, shown: Shown, action: ActionView) -> None:
        await self._database.write(chats.set_card, shown, *_drawn(action))

    async def show_outcome(
        self, person: Caller, shown: Shown, pressed_id: str, card: Post, action: ActionView | None
    ) -> None:
        drawn = _drawn(action) if action else (pressed_id, None)
        if drawn[0] != pressed_id:  # A changed request takes the place of the old one.
            await self._database.write(chats.pass_card_on, shown, pressed_id, drawn[0])
        await self._put_right(person, shown, drawn, await self._draw(shown, card, drawn))

    async def catch_up(self, person: Caller) -> None:
        """Draws anew each of their cards whose request has moved on."""
        cards = await self._database.read(chats.open_cards, self._channel, person.id)
        for shown, action_id, standing in cards:
            async with self._desk.readers.answering(person.id):
                if not await self._put_right(person, shown, (action_id, standing), action_id):
                    return

    async def _put_right(self, person: Caller, shown: Shown, drawn: Drawn, action_id: str) -> bool:
        """False if Slack can't be used just now."""
        try:
            while drawn != (action_id, None):
                reply = await self._desk.actions.look(person, action_id)
                if not reply.action or _drawn(reply.action) == drawn:
                    break
                drawn = _drawn(reply.action)
                action_id = await self._draw(shown, self._renderer.card(reply, person.id), drawn)
        except ChatUnavailableError as error:
            log.info("Old Slack cards stay until the next message: %s", error)
            return False
        except DeskhandError:  # The message or the request is gone.
            await self._database.write(chats.note_drawn, shown, action_id, None)
        return True

    async def _draw(self, shown: Shown, card: Post, drawn: Drawn) -> str:
        """Gives the action that the card is for by then."""
        await self._client.edit(shown.chat_id, shown.activity_id, card)
        return await self._database.write(chats.note_drawn, shown, *drawn)


def _drawn(action: ActionView) -> Drawn:
    return action.id, None if action.state in ENDED else " ".join([action.state, *action.verbs])
