"""Files sent with a request. Each is kept until it is on a ticket; its name stays.

A file is loose until a form takes it. From then on it goes with that request or nowhere.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    Executable,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    bindparam,
    func,
    select,
)

from deskhand.core.clock import now
from deskhand.core.tickets import Attachment
from deskhand.store import actions
from deskhand.store.conversations import conversations
from deskhand.store.schema import Moment, metadata

files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column(
        "conversation_id",
        ForeignKey("conversations.id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("message_id", Integer, nullable=False),
    Column("filename", String, nullable=False),
    Column("media_type", String, nullable=False),
    Column("content", LargeBinary),
    Column("action_id", String, index=True),
    # The ticket that it could not be attached to. The next comment there tries again.
    Column("ticket_number", String),
    # What a picture shows, masked. Null until a turn has looked, and once the content has gone.
    Column("text", String),
    Column("created_at", Moment, default=now),
)
_c = files.c
_KEPT = _c.content.is_not(None)
_LOOSE = _c.action_id.is_(None) & _c.ticket_number.is_(None)
_IS_NEW = (_c.message_id == bindparam("message")) | (
    _c.text.is_(None) & (_c.message_id < bindparam("message"))
)
# Built once, because every turn or every form runs them.
_NAMES = select(_c.id, _c.filename).where(_KEPT).order_by(_c.id)
_HERE = _NAMES.where(_c.conversation_id == bindparam("place"))
_NEW, _WAITING = _HERE.where(_IS_NEW), _HERE.where(_LOOSE)
_FOR_FORM = _HERE.where(
    _LOOSE | _c.action_id.in_(bindparam("forms")) | (_c.ticket_number == bindparam("number"))
)
_OF_ACTION = _NAMES.where(_c.action_id == bindparam("action"))

Names = dict[int, str]
"""By the file's id."""


def add(connection: Connection, conversation_id: str, message_id: int, file: Attachment) -> None:
    place = {"conversation_id": conversation_id, "message_id": message_id}
    connection.execute(files.insert(), place | vars(file))


def names_by_message(connection: Connection, conversation_id: str) -> dict[int, tuple[str, ...]]:
    query = select(_c.message_id, _c.filename).filter_by(conversation_id=conversation_id)
    names: dict[int, tuple[str, ...]] = {}
    for message_id, filename in connection.execute(query.order_by(_c.id)):
        names[message_id] = (*names.get(message_id, ()), filename)
    return names


def waiting(connection: Connection, conversation_id: str) -> Names:
    """Those that no form has taken yet."""
    return _names(connection, _WAITING, place=conversation_id)


def new(connection: Connection, conversation_id: str, message_id: int) -> Names:
    """Those that came with this message, or before it and after the last turn."""
    return _names(connection, _NEW, place=conversation_id, message=message_id)


def set_text(connection: Connection, file_id: int, text: str) -> None:
    connection.execute(files.update().where(_c.id == file_id, _KEPT).values(text=text))


def waiting_texts(connection: Connection, conversation_id: str) -> list[tuple[str, str]]:
    """The name and the text of each picture that no form has taken yet."""
    query = select(_c.filename, _c.text).filter_by(conversation_id=conversation_id)
    rows = connection.execute(query.where(_LOOSE, _c.text != "").order_by(_c.id))
    return [(name, text) for name, text in rows]


def for_form(connection: Connection, conversation_id: str, arguments: Mapping[str, Any]) -> Names:
    """The loose ones, those of an open form that this one repeats, and those its ticket lacks."""
    forms = actions.open_forms(connection, conversation_id)
    repeated = [form for form, earlier in forms.items() if _repeats(arguments, earlier)]
    number = str(arguments.get("number"))
    return _names(connection, _FOR_FORM, place=conversation_id, forms=repeated, number=number)


def of_action(connection: Connection, action_id: str) -> Names:
    return _names(connection, _OF_ACTION, action=action_id)


def assign(
    connection: Connection,
    ids: Collection[int],
    *,
    action_id: str | None = None,
    ticket_number: str | None = None,
) -> None:
    if ids:
        update = files.update().where(_c.id.in_(ids))
        connection.execute(update.values(action_id=action_id, ticket_number=ticket_number))


def load(connection: Connection, file_id: int) -> Attachment | None:
    query = select(_c.filename, _c.media_type, _c.content).where(_c.id == file_id, _KEPT)
    row = connection.execute(query).first()
    return Attachment(*row) if row else None


def forget_content(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        connection.execute(files.update().where(_c.id.in_(ids)).values(content=None, text=None))


def forget_unused(connection: Connection, sent_before: datetime) -> None:
    unused = files.update().where(_KEPT, _c.action_id.is_(None), _c.created_at < sent_before)
    connection.execute(unused.values(content=None, text=None))


def delete_before(connection: Connection, conversation_id: str, moment: datetime) -> None:
    """Not one that a request is still to put on its ticket."""
    old = files.delete().where(_c.conversation_id == conversation_id, _c.created_at < moment)
    connection.execute(old.where(~_KEPT | _c.action_id.is_(None)))


def bytes_kept(connection: Connection, person_id: str) -> int:
    total = select(func.sum(func.length(_c.content))).select_from(files.join(conversations))
    return connection.scalar(total.where(conversations.c.owner_id == person_id)) or 0


def _names(connection: Connection, query: Executable, **values: object) -> Names:
    return dict(connection.execute(query, values).all())


def _repeats(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """As when a new ticket's text becomes a comment on an old one. One word may be any choice."""
    text = max(_texts(new), key=len, default="")
    return " " in text and any(text in earlier for earlier in _texts(old))


def _texts(arguments: Mapping[str, Any]) -> list[str]:
    return [" ".join(value.split()) for value in arguments.values() if isinstance(value, str)]
