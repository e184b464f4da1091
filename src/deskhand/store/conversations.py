"""Conversations, and the lease that orders their turns."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime, timedelta

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    String,
    Table,
    UniqueConstraint,
    bindparam,
    func,
    or_,
    select,
)

from deskhand.core.clock import now
from deskhand.core.errors import NotFoundError
from deskhand.store.history import history_of
from deskhand.store.schema import Moment, metadata

NOTIFICATIONS_KEY = "notifications"
"""Of the conversation that holds the messages which Deskhand starts."""
LAST_ID = 2**31 - 1
"""No message has a higher one."""

conversations = Table(
    "conversations",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, nullable=False),
    Column("key", String),
    Column("title", String, nullable=False),
    Column("shared", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
    Column("updated_at", Moment, nullable=False),
    Column("last_message_id", Integer, nullable=False, default=0),
    Column("answered_through", Integer, nullable=False, default=0),
    Column("read_through", Integer, nullable=False, default=0),
    Column("stopped_through", Integer, nullable=False, server_default="0"),
    Column("lease_holder", String),
    Column("lease_until", Moment),
    UniqueConstraint("owner_id", "key"),
    Index(None, "owner_id", "updated_at"),
)


@dataclass(frozen=True)
class Conversation:
    id: str
    owner_id: str
    key: str | None
    """Finds it again from outside, such as by a Teams chat's id."""
    title: str
    shared: bool
    """Other people can see it, as in a group chat. Each of them has a conversation of their own."""
    created_at: datetime
    updated_at: datetime
    last_message_id: int
    answered_through: int
    read_through: int
    stopped_through: int
    """Its owner no longer wants to wait for the answer to any message up to this one."""


_COLUMNS = [conversations.c[field.name] for field in fields(Conversation)]

# Built once, because every turn runs them. An update sets the columns that it is given.
_c = conversations.c
_IT = _c.id == bindparam("place")
_HELD = _c.lease_holder == bindparam("holder")
_INSERT = conversations.insert().returning(*_COLUMNS)
_GET = select(*_COLUMNS).where(_IT)
_HOLD = select(_c.id).where(_IT).with_for_update(read=True, key_share=True)
_UPDATE = conversations.update().where(_IT)
_COUNT = _UPDATE.values(last_message_id=_c.last_message_id + 1).returning(_c.last_message_id)
_FREE = or_(_c.lease_holder.is_(None), _HELD, _c.lease_until < bindparam("now"))
_TAKE = _UPDATE.where(_FREE, _c.answered_through < bindparam("through")).returning(*_COLUMNS)
_RELEASE = _UPDATE.where(_HELD)


def create(
    connection: Connection, owner_id: str, title: str, key: str | None = None, shared: bool = False
) -> Conversation:
    """A new conversation, or the one that the owner already has under this key."""
    if key is not None:
        keyed = select(*_COLUMNS).filter_by(owner_id=owner_id, key=key)
        if row := connection.execute(keyed).first():
            return Conversation(*row)
    new = {"id": uuid.uuid4().hex, "owner_id": owner_id, "key": key, "title": title}
    new_row = new | {"shared": shared, "created_at": now(), "updated_at": now()}
    return Conversation(*connection.execute(_INSERT, new_row).one())


def get(connection: Connection, conversation_id: str) -> Conversation | None:
    row = connection.execute(_GET, {"place": conversation_id}).first()
    return Conversation(*row) if row else None


def owned_by(
    connection: Connection, owner_id: str, limit: int | None, offset: int
) -> list[Conversation]:
    newest = (
        select(*_COLUMNS).filter_by(owner_id=owner_id).order_by(conversations.c.updated_at.desc())
    )
    return [Conversation(*row) for row in connection.execute(newest.limit(limit).offset(offset))]


def latest_updates(connection: Connection, owner_ids: Collection[str]) -> dict[str, datetime]:
    query = select(_c.owner_id, func.max(_c.updated_at)).where(_c.owner_id.in_(owner_ids))
    return dict(connection.execute(query.group_by(_c.owner_id)).all())


def hold(connection: Connection, conversation_id: str) -> bool:
    """Whether it exists. If so, nobody can delete it until the transaction ends."""
    return connection.scalar(_HOLD, {"place": conversation_id}) is not None


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Conversation]:
    """They stay locked until the transaction ends."""
    query = select(*_COLUMNS).where(*conditions).with_for_update()
    return [Conversation(*row) for row in connection.execute(query)]


def update(connection: Connection, /, conversation_id: str, **values: object) -> None:
    connection.execute(_UPDATE, {"place": conversation_id, **values})


def delete(connection: Connection, conversation_id: str) -> None:
    connection.execute(conversations.delete().filter_by(id=conversation_id))
    history_of(connection).delete(conversation_id)


def next_message_id(connection: Connection, conversation_id: str) -> int:
    counted = connection.scalar(_COUNT, {"place": conversation_id, "updated_at": now()})
    if counted is None:
        raise NotFoundError("The conversation has been deleted.")
    return int(counted)


def take_lease(
    connection: Connection,
    conversation_id: str,
    holder: str,
    span: timedelta,
    through: int = LAST_ID,
) -> Conversation | None:
    """Take or renew the right to answer in this conversation.

    None if another holds it, or if the message with the id `through` has been answered.
    """
    where = {"place": conversation_id, "holder": holder, "now": now(), "through": through}
    lease = {"lease_holder": holder, "lease_until": now() + span}
    row = connection.execute(_TAKE, where | lease).first()
    return Conversation(*row) if row else None


def release_lease(
    connection: Connection, /, conversation_id: str, holder: str, **values: object
) -> bool:
    """False if the lease was lost, and then `values` are not written."""
    where = {"place": conversation_id, "holder": holder}
    free = {"lease_holder": None, "lease_until": None, **values}
    return connection.execute(_RELEASE, where | free).rowcount == 1
