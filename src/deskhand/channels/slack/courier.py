"""Sends the messages of a reply to Slack."""

import asyncio

from deskhand.channels.chat.courier import Courier
from deskhand.channels.chat.events import Chat, File, Installed, Message
from deskhand.channels.slack import downloads
from deskhand.channels.slack.blocks import Post
from deskhand.channels.slack.cards import Cards
from deskhand.channels.slack.client import SlackClient
from deskhand.channels.slack.events import MENTION
from deskhand.channels.slack.identity import Members
from deskhand.channels.slack.render import Renderer, remark
from deskhand.core.people import Caller
from deskhand.core.reply import Reply
from deskhand.desk.desk import Desk
from deskhand.store import chats
from deskhand.store.chats import Shown

MAX_MENTIONS = 10


class SlackCourier(Courier[Post]):
    channel, service = "slack", "Slack"

    def __init__(
        self, desk: Desk, members: Members, client: SlackClient, renderer: Renderer
    ) -> None:
        super().__init__(desk, members)
        self.members = members
        self.client = client
        self.renderer = renderer
        self.cards = Cards(desk, self.channel, client, renderer)

    async def post(self, chat: Chat, part: Post) -> Shown:
        chat_id, ts = await self.client.send(chat, part)
        if chat_id != chat.id:
            await self._desk.database.write(chats.set_private_chat, self.channel, chat.id, chat_id)
        return Shown(self.channel, chat_id, ts)

    async def parts(self, person: Caller, reply: Reply) -> list[Post]:
        pictures = await self.pictures(person, reply)
        return await asyncio.to_thread(self.renderer.posts, reply, person.id, pictures)

    def remark(self, text: str) -> Post:
        return remark(text)

    def welcome(self, reply: Reply) -> Post:
        return self.renderer.card(reply, None)

    async def fetch(self, chat: Chat, file: File, limit: int) -> tuple[str, bytes]:
        return await downloads.fetch(self.client, file.url, limit)

    async def note_shown(self, part: Post, shown: Shown, reply: Reply) -> None:
        if part.is_card or any(block["type"] == "context_actions" for block in part.blocks):
            await self.link(shown, reply)
        if part.is_card and reply.action:
            await self.cards.note_posted(shown, reply.action)

    async def completed(self, event: Message | Installed) -> Message | Installed:
        """With the sender's locale, and an e-mail address for each colleague who is mentioned."""
        changes = {"locale": (await self.members.user(event.user_id)).get("locale")}
        if isinstance(event, Message):
            names = {}
            for user_id in list(dict.fromkeys(MENTION.findall(event.text)))[:MAX_MENTIONS]:
                names[user_id] = await self.members.staff_address(await self.members.user(user_id))
            changes["text"] = MENTION.sub(lambda m: names.get(m[1]) or f"@{m[1]}", event.text)
        return event.model_copy(update=changes)

    async def catch_up(self, person: Caller) -> None:
        await self.cards.catch_up(person)
