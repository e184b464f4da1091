"""Actions. Each step of one is a single conditional update, so only one contender wins it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    String,
    Table,
    Text,
    bindparam,
    false,
    select,
)

from deskhand.core.clock import now
from deskhand.core.reply import ActionState
from deskhand.store.schema import Moment, metadata

ERASED = "(erased)"
ENDED = (
    ActionState.SUCCEEDED,
    ActionState.FAILED,
    ActionState.CANCELLED,
    ActionState.REJECTED,
    ActionState.EXPIRED,
)

actions = Table(
    "actions",
    metadata,
    Column("id", String, primary_key=True),
    # No foreign key: the record of a change outlives its conversation.
    Column("conversation_id", String, nullable=False, index=True),
    Column("requester_id", String, nullable=False),
    Column("agent", String, nullable=False),
    Column("tool", String, nullable=False),
    Column("title", String, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("state", String, nullable=False, index=True),
    Column("due_at", Moment, index=True),
    Column("version", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("approval", JSON(none_as_null=True)),
    Column("outcome", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("confirmed", Boolean, nullable=False, server_default=false()),
    Column("resumes", JSON(none_as_null=True)),
    Index(None, "requester_id", "state"),
    Index(None, "tool", "updated_at"),
)


@dataclass(frozen=True, kw_only=True)
class Action:
    id: str
    conversation_id: str
    requester_id: str
    agent: str
    tool: str
    title: str
    arguments: dict[str, Any]
    state: ActionState = ActionState.PROPOSED
    due_at: datetime | None = None
    """When the desk must look at it again: to expire, remind, run or check it."""
    version: int = 0
    attempts: int = 0
    approval: dict[str, Any] | None = None
    outcome: str = ""
    """What the requester was last told about it."""
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)
    confirmed: bool = False
    """Whether it ever got past its form. If not, its words go with its conversation."""
    resumes: dict[str, str] | None = None
    """While it is held after a restore: the `state` that it was in, or the `job` that it is."""


# Built once, because every change runs them several times.
_IT = actions.c.id == bindparam("action")
_GET = select(actions).where(_IT)
_LOCK = _GET.with_for_update()
_ADVANCE = actions.update().where(_IT, actions.c.version == bindparam("read")).returning(actions)
_INSERT = actions.insert()
_FORMS = select(actions.c.id, actions.c.arguments).filter_by(
    conversation_id=bindparam("place"), state=ActionState.PROPOSED
)
_TRIED = select(actions.c.id, actions.c.arguments).where(
    actions.c.tool == bindparam("tool"),
    actions.c.updated_at >= bindparam("since"),
    actions.c.state.in_((ActionState.RUNNING, ActionState.SUCCEEDED, ActionState.UNKNOWN)),
    actions.c.confirmed,
)

ArgumentsById = dict[str, dict[str, Any]]


def add(connection: Connection, action: Action) -> None:
    connection.execute(_INSERT, vars(action))


def get(connection: Connection, action_id: str, *, lock: bool = False) -> Action | None:
    row = connection.execute(_LOCK if lock else _GET, {"action": action_id}).first()
    return _action_in(row) if row else None


def with_ids(connection: Connection, ids: Collection[str]) -> dict[str, Action]:
    return {action.id: action for action in where(connection, actions.c.id.in_(ids))}


def due(connection: Connection) -> list[Action]:
    return where(connection, actions.c.due_at <= now())


def in_states(
    connection: Connection, /, states: Collection[ActionState], **equal: str
) -> list[Action]:
    matching = (actions.c[name] == value for name, value in equal.items())
    return where(connection, actions.c.state.in_(states), *matching)


def open_forms(connection: Connection, conversation_id: str) -> ArgumentsById:
    return dict(connection.execute(_FORMS, {"place": conversation_id}).all())


def tried_since(connection: Connection, tool: str, since: datetime) -> ArgumentsById:
    """Those that did change something, or may have, and still say what."""
    rows = connection.execute(_TRIED, {"tool": tool, "since": since})
    return {action_id: arguments for action_id, arguments in rows if arguments}


def advance(connection: Connection, action: Action, **changes: Any) -> Action | None:
    """Apply the changes unless somebody has moved the action since it was read."""
    step = {"action": action.id, "read": action.version, "version": action.version + 1}
    row = connection.execute(_ADVANCE, step | {"updated_at": now(), **changes}).first()
    return _action_in(row) if row else None


def where(
    connection: Connection, *conditions: ColumnElement[bool], lock: bool = False
) -> list[Action]:
    query = select(actions).where(*conditions).order_by(actions.c.created_at)
    return [
        _action_in(row) for row in connection.execute(query.with_for_update() if lock else query)
    ]


def _action_in(row: Any) -> Action:
    return Action(**row._asdict() | {"state": ActionState(row.state)})
