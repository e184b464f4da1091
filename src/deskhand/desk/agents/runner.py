"""Gives a request to an agent, and builds the reply from what came of it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from deskhand.core import telemetry
from deskhand.core.agent import Agent, AgentRequest, AgentResponse, StreamingAgent
from deskhand.core.answer import Answer
from deskhand.core.errors import AgentExecutionError
from deskhand.core.reading import DESK, REMOVE_ACCESS, TAKE_AWAY
from deskhand.core.registry import AgentRegistry
from deskhand.core.reply import Reply
from deskhand.core.sentences import say
from deskhand.core.tool import Tool
from deskhand.desk.actions.service import Actions
from deskhand.desk.agents.tracing import TracedTurn
from deskhand.desk.agents.turn import DeskTurn
from deskhand.desk.agents.window import window_for
from deskhand.desk.inquiry import Inquiry, OnDelta, Outcome
from deskhand.desk.people.rights import Rights
from deskhand.settings.desk import ConversationSettings
from deskhand.store.turns import TurnRecord
from deskhand.understanding.names import named_in

ChooseTools = Callable[[Sequence[Tool], str], Awaitable[Sequence[Tool]]]

_MAY_BE_TAKING_AWAY = 0.4


class _Try(NamedTuple):
    answer: Answer
    outcome: Outcome
    lead: str
    """Why a tool left the request to another agent."""
    asks: bool

    def noted_in(self, record: TurnRecord) -> Outcome:
        record.agent, record.memo = self.outcome.reply.agent, self.answer.memo
        is_offer = self.answer.related or self.answer.asks or self.asks
        record.status = (
            "offered" if is_offer else "unanswered" if self.answer.unanswered else "answered"
        )
        return self.outcome


@dataclass(frozen=True)
class AgentRunner:
    registry: AgentRegistry
    rights: Rights
    actions: Actions
    choose_tools: ChooseTools
    settings: ConversationSettings

    async def run(self, inquiry: Inquiry, record: TurnRecord, agent: str | None = None) -> Outcome:
        """By the request's own agent, unless another is named."""
        tried = await self._ask(inquiry, record, agent or inquiry.request.agent)
        other = tried.answer.pass_to
        if (
            other
            and inquiry.request.method != "corrected"
            and self.rights.may_use(inquiry.caller, other)
        ):
            passed = await self._ask(replace(inquiry, on_delta=None), record, other)
            # Titles that share a word with "our AWS bill" would only hide the missing data.
            is_vague = inquiry.request.is_sure and not tried.lead and not passed.answer.citations
            thing = inquiry.request.mentions.thing if tried.lead else ""
            if not (is_vague and inquiry.request.agent != DESK) and _is_better(
                passed.answer, thing
            ):
                reply = passed.outcome.reply
                reply.text = f"{tried.lead}\n\n{reply.text}".strip()
                tried = passed
        return tried.noted_in(record)

    async def attempt(
        self, inquiry: Inquiry, record: TurnRecord, agent: str, tools: Sequence[Tool] | None = None
    ) -> Outcome | None:
        """None unless the agent has something to show, so that another may be asked."""
        tried = await self._ask(replace(inquiry, on_delta=None), record, agent, tools)
        return None if tried.answer.unanswered else tried.noted_in(record)

    async def _ask(
        self, inquiry: Inquiry, record: TurnRecord, name: str, tools: Sequence[Tool] | None = None
    ) -> _Try:
        agent = self.registry.resolve(name)
        self.rights.require_agent(inquiry.caller, name)
        with telemetry.span("invoke_agent", name):
            turn = await self._turn(inquiry, record, name, tools)
            answer, result = await self._answer(agent, inquiry, turn)
        may_change = any(tool.changes for tool in self.rights.role(name).tools())
        is_claim = answer.generated and may_change and turn.action is None
        reply = Reply(
            text=f"{answer.reply}\n\n{say('turn.nothing_changed')}" if is_claim else answer.reply,
            agent=name,
            generated=answer.generated,
            private=any(result.private for result in turn.results),
            citations=answer.citations,
            related=answer.related,
            tables=answer.tables,
            images=answer.images,
            choices=answer.choices,
            action=turn.action,
        )
        lead = turn.ending.text if turn.ending and turn.ending.unserved else ""
        return _Try(answer, Outcome(reply, result), lead, bool(turn.ending and turn.ending.asks))

    async def _answer(
        self, agent: Agent, inquiry: Inquiry, turn: DeskTurn
    ) -> tuple[Answer, dict[str, Any]]:
        request = AgentRequest(turn.agent, inquiry.payload | {"message": inquiry.text})
        request.turn = turn
        if inquiry.request.arguments and inquiry.request.agent == turn.agent and not turn.intent:
            request.payload["pressed"] = inquiry.request.arguments
        try:
            async with asyncio.timeout(self.settings.turn_seconds):
                if turn.intent and inquiry.request.method == "button":
                    return Answer.of(await turn.call_tool(turn.intent, {})), {}
                response = await _response_of(agent, request, inquiry.on_delta)
            return Answer.of(turn.ending) if turn.ending else _answer_in(
                response
            ), response.result or {}
        except Exception:
            # A form that was made must be shown, even if the agent then fell over.
            if turn.ending is None:
                raise
            return Answer.of(turn.ending), {}

    async def _turn(
        self, inquiry: Inquiry, record: TurnRecord, name: str, tools: Sequence[Tool] | None
    ) -> DeskTurn:
        request, context = inquiry.request, inquiry.tool_context
        is_own = request.agent == name
        intent = request.tool if is_own else None
        if intent:
            self.rights.require_tool(inquiry.caller, name, intent)
        tools = self.rights.tools_for(inquiry.caller, name) if tools is None else tools
        chosen = await self.choose_tools(tools, inquiry.text)
        records = (turn.record for turn in reversed(inquiry.history))
        is_follow_up = is_own and request.is_follow_up
        # "What's her number?" is about another agent's reply, which no search would take in.
        is_adrift = request.leans_on_context and bool(inquiry.history) and not is_follow_up
        taking_away = sum(request.chances.get(name, 0) for name in (TAKE_AWAY, REMOVE_ACCESS))
        return TracedTurn(
            context=context,
            record=record,
            agent=name,
            propose=partial(self.actions.propose, context, inquiry.key, name),
            tools=[tool for tool in tools if tool in chosen or tool.name == intent],
            window=window_for(
                name,
                inquiry.history,
                max_messages=self.settings.window_messages,
                max_tokens=self.settings.window_tokens,
            ),
            profile=[fact.text for fact in inquiry.facts],
            intent=intent,
            may_quote=taking_away < _MAY_BE_TAKING_AWAY and not is_adrift,
            is_follow_up=is_follow_up,
            leans_on_context=request.leans_on_context,
            memo=next((r.memo for r in records if r and r.agent == name and r.memo), {}),
        )


async def _response_of(
    agent: Agent, request: AgentRequest, on_delta: OnDelta | None
) -> AgentResponse:
    if on_delta is None or not isinstance(agent, StreamingAgent):
        return await agent.handle(request)
    pieces = []
    response = None
    async for chunk in agent.stream(request):
        response = chunk.response or response
        if chunk.delta:
            pieces.append(chunk.delta)
            on_delta(chunk.delta)
    return response or AgentResponse("succeeded", {"reply": "".join(pieces)})


def _is_better(answer: Answer, thing: str) -> bool:
    """Than saying that it can't be done. Articles must at least name the thing, if there is one."""
    shown = [f"{article.title} {article.section}" for article in answer.related]
    shown += [f"{citation.title} {citation.passage}" for citation in answer.citations]
    return bool(named_in(thing, ["", *shown])) if thing else not answer.unanswered


def _answer_in(response: AgentResponse) -> Answer:
    if response.status != "succeeded":
        raise AgentExecutionError(response.error or say("turn.agent_failed"))
    try:
        return Answer.model_validate(response.result or {})
    except ValidationError as error:
        key = error.errors()[0]["loc"]
        raise AgentExecutionError(f"The agent's result has a wrong value at {key}.") from None
