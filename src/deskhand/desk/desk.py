"""The turn: take the oldest unanswered message, get a reply, store both with the audit record."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from deskhand.core import telemetry
from deskhand.core.agent import AgentResponse
from deskhand.core.budget import Budget
from deskhand.core.later import Notifier
from deskhand.core.people import Caller
from deskhand.core.reading import DESK, Request
from deskhand.core.registry import AgentRegistry
from deskhand.core.reply import Choice, Reply
from deskhand.core.sentences import Language, say, speaking
from deskhand.desk.actions.service import Actions
from deskhand.desk.agents.tracing import describe_turn
from deskhand.desk.agents.window import visible_turns
from deskhand.desk.background import Background
from deskhand.desk.conversations.intake import checked_message
from deskhand.desk.conversations.lease import Lease, NothingToAnswerError, holding, take, wait_for
from deskhand.desk.conversations.limits import Limits
from deskhand.desk.conversations.pictures import look_at_pictures
from deskhand.desk.conversations.service import Conversations
from deskhand.desk.conversations.stopping import unless_stopped
from deskhand.desk.inquiry import Inquiry, OnDelta, Outcome
from deskhand.desk.oversight.meter import Meter
from deskhand.desk.people.languages import Readers
from deskhand.desk.people.memory import Memory, lasting
from deskhand.desk.people.rights import Rights
from deskhand.desk.replies.presses import thread_of
from deskhand.desk.replies.waiting import WAITS_FOR_WORDS, awaited_in
from deskhand.desk.responder import Responder
from deskhand.settings.desk import ConversationSettings
from deskhand.store import allowances, audit, messages, turns, undelivered
from deskhand.store.conversations import LAST_ID
from deskhand.store.database import Database
from deskhand.store.messages import StoredMessage
from deskhand.store.turns import PastTurn, TurnRecord
from deskhand.understanding.language import Teller


@dataclass(frozen=True, kw_only=True)
class TurnOptions:
    agent_type: str | None = None
    """Skips routing."""
    payload: dict[str, Any] = field(default_factory=dict)
    on_delta: OnDelta | None = None
    shows_notices: bool = False
    """For a chat into which the notices of all conversations are relayed."""


_AS_USUAL = TurnOptions()


@dataclass(frozen=True, kw_only=True)
class Desk:
    conversations: Conversations
    actions: Actions
    rights: Rights
    database: Database
    registry: AgentRegistry
    responder: Responder
    notifier: Notifier
    memory: Memory | None
    readers: Readers
    teller: Teller
    meter: Meter
    limits: Limits
    background: Background
    settings: ConversationSettings

    async def take_message(
        self,
        caller: Caller,
        conversation_id: str,
        text: str,
        key: str | None = None,
        options: TurnOptions = _AS_USUAL,
        on_stored: Callable[[StoredMessage], object] | None = None,
    ) -> Reply:
        """Store a message and reply to it, after any earlier ones that wait.

        One that comes again with the same key gets the reply that it had. A turn that fails gives
        an `error` reply.
        """
        self._require(caller, options.agent_type)
        depth = self.settings.window_messages

        def store(connection: Connection) -> tuple[StoredMessage, Lease | None]:
            question = self.conversations.post_in(connection, caller, conversation_id, text, key)
            with suppress(NothingToAnswerError):
                return question, take(connection, caller.id, conversation_id, depth, question.id)
            return question, None

        async def work() -> Reply:
            question, lease = await self.database.write(store)
            if on_stored:
                on_stored(question)
            return await self._reply_to(caller, conversation_id, question.id, lease, options)

        return await self.background.outlive_caller(work())

    async def answer(
        self, caller: Caller, conversation_id: str, options: TurnOptions = _AS_USUAL
    ) -> Reply:
        """Reply to the oldest unanswered message."""
        self._require(caller, options.agent_type)

        async def work() -> Reply:
            lease = await self._lease(caller, conversation_id)
            return (await self._take_turn(caller, lease, options))[0].reply

        return await self.background.outlive_caller(work())

    async def ask(self, caller: Caller, text: str) -> Reply:
        """One reply in a new conversation."""
        checked_message(text)
        conversation = await self.conversations.start(caller)
        return await self.take_message(caller, conversation.id, text)

    async def invoke(
        self, caller: Caller, agent_type: str, payload: dict[str, Any], *, key: str | None = None
    ) -> AgentResponse:
        """One turn of one agent. With a key, a turn that succeeded is not run again."""
        self._require(caller, agent_type)
        text = checked_message(str(payload.get("message") or ""))
        conversation = await self.conversations.start(caller, key=key)
        earlier = await self.database.read(turns.latest, conversation.id, 50)
        for turn in earlier:
            if turn.record and turn.record.status != "failed":
                return _as_response(text, Outcome(turn.reply), turn.record)
        answered_through = (earlier[-1].reply.message_id or 0) if earlier else 0
        if conversation.last_message_id == answered_through:
            await self.conversations.post(caller, conversation.id, text)
        lease = await self._lease(caller, conversation.id)
        options = TurnOptions(agent_type=agent_type, payload=payload)
        return _as_response(text, *await self._take_turn(caller, lease, options))

    def _require(self, caller: Caller, agent_type: str | None) -> None:
        if agent_type is not None:
            self.registry.resolve(agent_type)
            self.rights.require_agent(caller, agent_type)

    async def _lease(self, caller: Caller, conversation_id: str, through: int = LAST_ID) -> Lease:
        depth = self.settings.window_messages
        return await wait_for(self.database, caller.id, conversation_id, depth, through)

    async def _reply_to(
        self,
        caller: Caller,
        conversation_id: str,
        message_id: int,
        lease: Lease | None,
        options: TurnOptions,
    ) -> Reply:
        while True:
            try:
                lease = lease or await self._lease(caller, conversation_id, message_id)
            except NothingToAnswerError:
                # Before a crash, or by another process.
                if reply := await self.conversations.reply_to(caller, conversation_id, message_id):
                    return reply
                raise
            if lease.question.id == message_id:
                return (await self._take_turn(caller, lease, options))[0].reply
            await self._take_turn(caller, lease, TurnOptions(shows_notices=options.shows_notices))
            lease = None

    async def _take_turn(
        self, caller: Caller, lease: Lease, options: TurnOptions
    ) -> tuple[Outcome, TurnRecord]:
        agent_type, shows_notices = options.agent_type, options.shows_notices
        async with holding(self.database, lease), self.limits.budget_of(caller) as budget:
            started = time.perf_counter()
            shared = lease.conversation.shared
            idle = timedelta(minutes=self.settings.idle_minutes)
            thread, at = thread_of(lease.question.content, lease.history, lease.question.created_at)
            inquiry = Inquiry(
                caller=caller,
                conversation_id=lease.conversation.id,
                message_id=lease.question.id,
                request=Request(text=lease.question.content),
                history=visible_turns(thread, at=at, idle=idle, shared=shared),
                awaited=None if shared or agent_type else await self._awaited(lease, shows_notices),
                choices=[c for turn in reversed(lease.history) for c in turn.reply.choices],
                facts=lasting(lease.facts) if self.memory and not shared else [],
                payload=options.payload,
                on_delta=options.on_delta,
            )
            record = TurnRecord(agent=agent_type or DESK, method="desk")
            language = await self._language_of(inquiry, lease.history)
            with speaking(language), telemetry.span("invoke_workflow", "turn") as span:
                work = self._respond(inquiry, agent_type, record, lease, budget)
                outcome = await unless_stopped(self.database, lease, work) or _stopped(record)
                record.milliseconds = round((time.perf_counter() - started) * 1000)
                used = budget.unsaved
                stored = await self.database.write(self._store, lease, outcome, record, used)
                budget.unsaved -= used
                describe_turn(span, inquiry.text, stored, record)
        return replace(outcome, reply=stored), record

    async def _awaited(self, lease: Lease, shows_notices: bool) -> Choice | None:
        seen, since = lease.history, lease.question.created_at - WAITS_FOR_WORDS
        if shows_notices:
            notices = await self.database.read(
                turns.notices_since, lease.conversation.owner_id, since
            )
            seen = sorted([*seen, *notices], key=lambda turn: turn.at)
        return awaited_in([turn for turn in seen if since < turn.at <= lease.question.created_at])

    async def _language_of(self, inquiry: Inquiry, past: Sequence[PastTurn]) -> Language:
        """The message's, or else the conversation's, or else the channel's."""
        languages, told = self.readers.languages, None
        # A button's words are the desk's, and may name an article in any language.
        is_press = any(choice.message.strip() == inquiry.text for choice in inquiry.choices)
        if languages.are_several and not is_press:
            told = await asyncio.to_thread(self.teller.language_of, inquiry.text)
        earlier = (turn.reply.language for turn in reversed(past))
        return languages.first_of([told, *earlier]) or languages.of_channel()

    async def _respond(
        self,
        inquiry: Inquiry,
        agent_type: str | None,
        record: TurnRecord,
        lease: Lease,
        budget: Budget,
    ) -> Outcome:
        seen = await look_at_pictures(self.database, lease.new_files)
        inquiry = replace(inquiry, pictured=seen.gist)
        outcome = await self.responder.respond(inquiry, agent_type, record)
        if seen.notes:
            outcome.reply.text += "\n\n" + " ".join(seen.notes)
        if record.model_down and not _was_told_model_is_down(lease.history):
            why = say("turn.model_allowance_used") if budget.was_refused else say("turn.model_down")
            outcome.reply.text += f"\n\n{why}"
        return outcome

    def _store(
        self,
        connection: Connection,
        lease: Lease,
        outcome: Outcome,
        record: TurnRecord,
        tokens: int,
    ) -> Reply:
        lease.finish(connection)
        conversation, reply = lease.conversation, outcome.reply
        stored = messages.add_reply(connection, conversation.id, reply, lease.question.id)
        turns.add(connection, stored, record)
        self.readers.remember(connection, conversation.owner_id, stored.language)
        self.meter.count_turn(connection, lease.question, stored, record)
        if tokens:
            allowances.spend_tokens(connection, conversation.owner_id, tokens)
        for later in reply.then:
            self.notifier.notify(
                connection, conversation.owner_id, later.model_copy, conversation_id=conversation.id
            )
        if reply.then and stored.message_id:
            # They come with the reply, so no e-mail need tell of them.
            ids = range(stored.message_id + 1, stored.message_id + 1 + len(reply.then))
            undelivered.remove(connection, [(conversation.id, n) for n in ids])
        for step in record.steps:
            audit.record(
                connection,
                conversation.owner_id,
                "tool_refused_or_failed" if step.failed else "tool_called",
                tool=step.tool,
                conversation_id=conversation.id,
                message_id=stored.message_id,
            )
        if self.memory:
            said_at = lease.question.created_at
            self.memory.learn(connection, conversation.owner_id, outcome.facts, said_at)
        return stored


def _stopped(record: TurnRecord) -> Outcome:
    """What had been written is dropped, since nothing has checked it against its sources."""
    record.status = "failed"
    reply = Reply(text=say("conversation.stopped"), agent=record.agent, kind="notice")
    return Outcome(reply, {"error": reply.text, "retryable": False})


def _was_told_model_is_down(history: Sequence[PastTurn]) -> bool:
    for record in (turn.record for turn in reversed(history)):
        if record and (record.model_down or record.model_calls):
            return record.model_down
    return False


def _as_response(text: str, outcome: Outcome, record: TurnRecord) -> AgentResponse:
    reply = outcome.reply
    if record.status == "failed":
        retryable = {"retryable": True} if outcome.result["retryable"] else None
        return AgentResponse("failed", retryable, outcome.result["error"])
    shown = reply.model_dump(mode="json", include={"citations", "tables", "images", "action"})
    calls = [{"name": step.tool, "args": step.arguments} for step in record.steps]
    own = {key: value for key, value in outcome.result.items() if key != "memo"}
    return AgentResponse(
        "succeeded", own | shown | {"message": text, "reply": reply.text, "tool_calls": calls}
    )
