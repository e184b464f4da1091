"""How each reply came about: its route, tool calls and cost."""

from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    Integer,
    String,
    Table,
    bindparam,
    select,
)

from deskhand.core.reply import Reply
from deskhand.store.conversations import LAST_ID, conversations
from deskhand.store.history import history_of, message_field, turn_field
from deskhand.store.messages import LOST, Row, messages, one_row_a_message, reply_in, with_words
from deskhand.store.schema import metadata

turns = Table(
    "turns",
    metadata,
    *one_row_a_message(),
    Column("agent", String, nullable=False),
    Column("intent", String),
    Column("method", String, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("status", String, nullable=False),
    Column("starts_window", Boolean, nullable=False),
    # This and the memo are null when Redis has them.
    Column("steps", JSON(none_as_null=True)),
    Column("memo", JSON(none_as_null=True)),
    Column("model_down", Boolean, nullable=False),
    Column("model_calls", Integer, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("tokens_by_agent", JSON, nullable=False),
    Column("milliseconds", Integer, nullable=False),
    Column("routing_milliseconds", Integer, nullable=False),
    Column("chances", JSON, nullable=False),
)


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: dict[str, Any]
    result: str
    failed: bool = False
    by_model: bool = False
    milliseconds: int = 0


@dataclass
class TurnRecord:
    agent: str
    method: str
    intent: str | None = None
    confidence: float = 1.0
    status: Literal["answered", "offered", "unanswered", "failed"] = "answered"
    starts_window: bool = False
    steps: list[Step] = field(default_factory=list)
    memo: dict[str, Any] | None = None
    model_down: bool = False
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_by_agent: dict[str, list[int]] = field(default_factory=dict)
    """Input and output. Several agents can work on one message, each with its own model."""
    milliseconds: int = 0
    routing_milliseconds: int = 0
    chances: dict[str, dict[str, float]] = field(default_factory=dict)
    """How likely the reader found each intent, under `intents`."""

    def count_tokens(self, agent: str, input_tokens: int, output_tokens: int) -> None:
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        before_in, before_out = self.tokens_by_agent.get(agent, (0, 0))
        self.tokens_by_agent[agent] = [before_in + input_tokens, before_out + output_tokens]

    def include(self, other: "TurnRecord") -> None:
        """Count the work for a further request in the same message."""
        self.steps += [replace(step, by_model=False) for step in other.steps]
        self.model_down |= other.model_down
        self.model_calls += other.model_calls
        self.routing_milliseconds += other.routing_milliseconds
        for agent, tokens in other.tokens_by_agent.items():
            self.count_tokens(agent, *tokens)


@dataclass(frozen=True)
class PastTurn:
    """A reply and what led to it. A receipt or a notification has no question and no record."""

    question: str | None
    reply: Reply
    record: TurnRecord | None
    at: datetime


_questions = messages.alias("questions")
_RECORD = [column.name for column in fields(TurnRecord)]
# Built once, because every turn runs them.
_INSERT = turns.insert()
_LATEST = (
    select(messages, *(turns.c[name] for name in _RECORD), _questions.c.content.label("question"))
    .add_columns(_questions.c.id.label("question_id"))
    .select_from(
        messages.outerjoin(turns).outerjoin(
            _questions,
            (_questions.c.conversation_id == messages.c.conversation_id)
            & (_questions.c.id == messages.c.reply_to),
        )
    )
    .where(messages.c.conversation_id == bindparam("place"), messages.c.role == "assistant")
    .where(messages.c.id <= bindparam("through"))
    .order_by(messages.c.id.desc())
    .limit(bindparam("count"))
)
_NOTICES = 10


def add(connection: Connection, reply: Reply, record: TurnRecord) -> None:
    assert reply.conversation_id
    assert reply.message_id
    words = {"steps": [vars(step) for step in record.steps], "memo": record.memo}
    field = turn_field(reply.message_id)
    kept = history_of(connection).keep(reply.conversation_id, field, words)
    key = {"conversation_id": reply.conversation_id, "message_id": reply.message_id}
    connection.execute(_INSERT, key | vars(record) | kept)


def latest(
    connection: Connection, conversation_id: str, count: int, through: int = LAST_ID
) -> list[PastTurn]:
    """Oldest first. With `through`, none that comes after the message with that id."""
    found = connection.execute(
        _LATEST, {"place": conversation_id, "count": count, "through": through}
    )
    rows = with_words(connection, conversation_id, [row._asdict() for row in found])
    _fill_in(connection, conversation_id, rows)
    return [
        PastTurn(row["question"], reply_in(row), _record_in(row), row["created_at"])
        for row in reversed(rows)
    ]


def notices_since(connection: Connection, person_id: str, moment: datetime) -> list[PastTurn]:
    """The latest messages that Deskhand started, in any conversation of theirs. Oldest first."""
    query = (
        select(messages)
        .join(conversations)
        .where(conversations.c.owner_id == person_id, conversations.c.updated_at > moment)
        .where(messages.c.role == "assistant", messages.c.reply_to.is_(None))
        .where(messages.c.created_at > moment)
        .order_by(messages.c.created_at.desc())
        .limit(_NOTICES)
    )
    rows = [row._asdict() for row in connection.execute(query)]
    for row in rows:
        with_words(connection, row["conversation_id"], [row])
    return [PastTurn(None, reply_in(row), None, row["created_at"]) for row in reversed(rows)]


def with_steps(connection: Connection, row: Row) -> None:
    """Fill in what Redis has of a row of this table."""
    if row["steps"] is None:
        name = turn_field(row["message_id"])
        row |= history_of(connection).fetch(row["conversation_id"], [name]).get(name, {"steps": []})


def _fill_in(connection: Connection, conversation_id: str, rows: list[Row]) -> None:
    """Add the questions and steps that Redis has."""
    asked = {
        message_field(row["question_id"]): row
        for row in rows
        if row["question_id"] and row["question"] is None
    }
    ran = {turn_field(r["id"]): r for r in rows if r["agent"] and r["steps"] is None}
    found = history_of(connection).fetch(conversation_id, [*asked, *ran])
    for name, row in asked.items():
        row["question"] = found.get(name, {"content": LOST})["content"]
    for name, row in ran.items():
        row |= found.get(name, {"steps": []})


def _record_in(row: Row) -> TurnRecord | None:
    if row["agent"] is None:
        return None
    values = {name: row[name] for name in _RECORD}
    values["steps"] = [Step(**step) for step in row["steps"]]
    return TurnRecord(**values)
