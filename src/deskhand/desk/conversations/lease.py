"""One turn at a time in each conversation, across all processes."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from deskhand.core.errors import ConflictError, NotFoundError
from deskhand.core.facts import Fact
from deskhand.core.sentences import say
from deskhand.store import conversations, files, memories, messages, turns
from deskhand.store.conversations import LAST_ID
from deskhand.store.database import Database
from deskhand.store.leases import SPAN, kept
from deskhand.store.messages import StoredMessage
from deskhand.store.turns import PastTurn

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 0.5
"""Each try takes the database's writer, and the turn ahead may wait long for a model."""


class NothingToAnswerError(ConflictError):
    pass


@dataclass(frozen=True)
class Lease:
    holder: str
    conversation: conversations.Conversation
    question: StoredMessage
    history: list[PastTurn]
    new_files: files.Names
    facts: list[Fact]
    """What is remembered of its owner. One transaction reads all that every turn needs."""

    def finish(self, connection: Connection) -> None:
        """Mark the question answered, in the transaction that stores the answer."""
        done = {"answered_through": self.question.id}
        if not conversations.release_lease(connection, self.conversation.id, self.holder, **done):
            raise ConflictError(say("conversation.answered_elsewhere"))


def take(
    connection: Connection,
    owner_id: str,
    conversation_id: str,
    history: int,
    through: int = LAST_ID,
) -> Lease | None:
    """For its oldest unanswered message. None while another turn holds it.

    Nothing is taken for a message after the one with the id `through`.
    """
    holder = uuid.uuid4().hex
    taken = conversations.take_lease(connection, conversation_id, holder, SPAN, through)
    is_own = taken and taken.owner_id == owner_id
    conversation = taken if taken and is_own else owned(connection, owner_id, conversation_id)
    question = messages.question_after(connection, conversation_id, conversation.answered_through)
    if question is None or question.id > through:
        raise NothingToAnswerError(say("conversation.all_answered"))
    if not taken:
        return None
    return Lease(
        holder,
        conversation,
        question,
        history=turns.latest(connection, conversation_id, history),
        new_files=files.new(connection, conversation_id, question.id),
        facts=memories.facts(connection, owner_id),
    )


async def wait_for(
    database: Database, owner_id: str, conversation_id: str, history: int, through: int = LAST_ID
) -> Lease:
    pause = _FIRST_PAUSE_SECONDS
    while not (lease := await database.write(take, owner_id, conversation_id, history, through)):
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)
    return lease


@asynccontextmanager
async def holding(database: Database, lease: Lease) -> AsyncIterator[None]:
    """Renews it for as long as the turn takes, and gives it back if the turn fails."""
    place = lease.conversation.id, lease.holder
    try:
        with kept(partial(database.write, conversations.take_lease, *place, SPAN)):
            yield
    except BaseException:
        await database.write(conversations.release_lease, *place)
        raise


def owned(
    connection: Connection, owner_id: str, conversation_id: str
) -> conversations.Conversation:
    conversation = conversations.get(connection, conversation_id)
    if conversation is None or conversation.owner_id != owner_id:
        raise NotFoundError(say("conversation.not_found"))
    return conversation
