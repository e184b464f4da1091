"""Where a person is reached in each chat service, and which message there shows which reply."""

from dataclasses import dataclass

from sqlalchemy import Column, Connection, Index, String, Table, select

from deskhand.store.conversations import conversations
from deskhand.store.messages import messages, one_row_a_message
from deskhand.store.schema import metadata

chat_people = Table(
    "chat_people",
    metadata,
    Column("person_id", String, primary_key=True),
    Column("channel", String, primary_key=True),
    Column("service_url", String, nullable=False),
    Column("user_id", String, nullable=False, index=True),
    Column("private_chat_id", String),
)

chat_replies = Table(
    "chat_replies",
    metadata,
    *one_row_a_message(),
    Column("channel", String, primary_key=True),
    Column("chat_id", String, nullable=False),
    Column("activity_id", String, nullable=False),
    Column("action_id", String),
    # As it was last drawn, while it is the card of an action that has not ended.
    Column("standing", String),
    Index(None, "activity_id"),
)


@dataclass(frozen=True)
class Address:
    service_url: str
    """Empty, for a service that has only one."""
    user_id: str
    private_chat_id: str | None = None


@dataclass(frozen=True)
class Shown:
    """A message in a chat service."""

    channel: str
    chat_id: str
    activity_id: str


def address_of(connection: Connection, channel: str, person_id: str) -> Address | None:
    c = chat_people.c
    query = select(c.service_url, c.user_id, c.private_chat_id)
    row = connection.execute(query.filter_by(channel=channel, person_id=person_id)).first()
    return Address(*row) if row else None


def set_address(connection: Connection, channel: str, person_id: str, address: Address) -> None:
    key = {"channel": channel, "person_id": person_id}
    connection.execute(chat_people.delete().filter_by(**key))
    connection.execute(chat_people.insert(), key | vars(address))


def set_private_chat(connection: Connection, channel: str, user_id: str, chat_id: str) -> None:
    theirs = chat_people.update().filter_by(channel=channel, user_id=user_id)
    connection.execute(theirs.values(private_chat_id=chat_id))


def has_private_chat(connection: Connection, channel: str, user_id: str) -> bool:
    query = select(chat_people.c.private_chat_id).filter_by(channel=channel, user_id=user_id)
    return any(connection.scalars(query))


def user_ids_of(connection: Connection, person_id: str) -> list[str]:
    return list(connection.scalars(select(chat_people.c.user_id).filter_by(person_id=person_id)))


def link_reply(connection: Connection, conversation_id: str, message_id: int, shown: Shown) -> None:
    exists = select(messages.c.id).filter_by(conversation_id=conversation_id, id=message_id)
    if connection.execute(exists).first():
        key = {"conversation_id": conversation_id, "message_id": message_id}
        connection.execute(chat_replies.delete().filter_by(**key, channel=shown.channel))
        connection.execute(chat_replies.insert(), key | vars(shown))


def reply_shown_as(connection: Connection, shown: Shown) -> tuple[str, int] | None:
    """The conversation's id and the message's."""
    query = select(chat_replies.c.conversation_id, chat_replies.c.message_id)
    row = connection.execute(query.filter_by(**vars(shown))).first()
    return (row.conversation_id, row.message_id) if row else None


def set_card(connection: Connection, shown: Shown, action_id: str, standing: str | None) -> None:
    it = chat_replies.update().filter_by(**vars(shown))
    connection.execute(it.values(action_id=action_id, standing=standing))


def pass_card_on(connection: Connection, shown: Shown, action_id: str, successor_id: str) -> None:
    it = chat_replies.update().filter_by(**vars(shown), action_id=action_id)
    connection.execute(it.values(action_id=successor_id, standing=""))


def note_drawn(connection: Connection, shown: Shown, action_id: str, standing: str | None) -> str:
    """Gives the action whose card it is, which is another if it has been passed on."""
    it = chat_replies.update().filter_by(**vars(shown), action_id=action_id)
    connection.execute(it.values(standing=standing))
    return connection.scalar(select(chat_replies.c.action_id).filter_by(**vars(shown))) or action_id


def open_cards(
    connection: Connection, channel: str, person_id: str
) -> list[tuple[Shown, str, str]]:
    """Each with its action's id, and the standing that it shows."""
    c = chat_replies.c
    own = select(conversations.c.id).filter_by(owner_id=person_id)
    query = select(c.chat_id, c.activity_id, c.action_id, c.standing).where(
        c.channel == channel, c.conversation_id.in_(own), c.standing.is_not(None)
    )
    return [(Shown(channel, *row[:2]), row[2], row[3]) for row in connection.execute(query)]
