"""One agent's turn. Every tool call passes through here, whatever back end made it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.core.chat import Message, Usage, result_for_model
from deskhand.core.errors import DeskhandError, InvalidInputError
from deskhand.core.forms import draft, from_form, named_in
from deskhand.core.markdown import plain
from deskhand.core.people import Caller
from deskhand.core.reply import OFFER_TICKET, ActionView
from deskhand.core.sentences import say
from deskhand.core.tool import Arguments, Tool, ToolContext, ToolResult
from deskhand.store.turns import Step, TurnRecord

log = logging.getLogger(__name__)

KEPT_RESULT_CHARS = 2000


@dataclass(kw_only=True)
class DeskTurn:
    context: ToolContext
    record: TurnRecord
    propose: Callable[[Tool, Arguments], Awaitable[ActionView]]
    agent: str = ""
    tools: Sequence[Tool] = ()
    window: Sequence[Message] = ()
    profile: Sequence[str] = ()
    intent: str | None = None
    may_quote: bool = True
    is_follow_up: bool = False
    leans_on_context: bool = False
    memo: Mapping[str, Any] = field(default_factory=dict)

    results: list[ToolResult] = field(default_factory=list, init=False)
    ending: ToolResult | None = field(default=None, init=False)
    """The result that is the reply, whatever the agent goes on to say."""
    action: ActionView | None = field(default=None, init=False)
    # Frameworks run a model's calls in parallel, and a turn must make at most one proposal.
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    @property
    def caller(self) -> Caller:
        return self.context.caller

    def count_model_call(self, usage: Usage) -> None:
        self.record.model_calls += 1
        self.record.count_tokens(self.agent, usage.input_tokens, usage.output_tokens)

    def carry_on_without_model(self) -> None:
        self.record.model_down = True

    async def call_tool(
        self, name: str, arguments: Arguments, *, call_id: str | None = None
    ) -> ToolResult:
        async with self._one_at_a_time:
            if self.ending:
                return ToolResult("Not run: the turn has ended.", failed=True, final=True)
            started = time.perf_counter()
            tool = next((tool for tool in self.tools if tool.name == name), None)
            if tool is None:
                result = ToolResult("There is no such tool.", failed=True)
            else:
                result = await self._call(tool, arguments)
            seen = result_for_model(result)[:KEPT_RESULT_CHARS]
            # A made-up name stays out of the window, where a provider would reject it.
            by_model = call_id is not None and tool is not None
            took = round((time.perf_counter() - started) * 1000)
            step = Step(name[:100], arguments, seen, result.failed, by_model, took)
            self.record.steps.append(step)
            self.results.append(result)
            if result.final:
                self.ending = result
            return result

    async def _call(self, tool: Tool, arguments: Arguments) -> ToolResult:
        try:
            result = await self._run_or_propose(tool, arguments)
        except DeskhandError as error:
            choices = [OFFER_TICKET] if tool.name != "create_ticket" else []
            result = ToolResult(plain(str(error)), choices=choices, failed=True)
        except Exception:
            # The error's own text may hold private details, so only the log gets it.
            log.exception("Tool %s failed", tool.name)
            result = ToolResult(say("turn.tool_failed", title=plain(tool.label)), failed=True)
        return replace(
            result,
            final=tool.final or tool.changes,
            private=result.private or tool.private or tool.changes,
            secret=None,
        )

    async def _run_or_propose(self, tool: Tool, given: Arguments) -> ToolResult:
        request = self.context.request
        if tool.name == request.tool:
            fields = tool.schema.get("properties", {})
            given = given | {name: v for name, v in request.arguments.items() if name in fields}
        if tool.clarify and not given and (question := await tool.clarify(self.context)):
            return question
        arguments = from_form(tool.schema, await self._prefill(tool, given)) | from_form(
            tool.schema, given
        )
        if tool.changes:
            return await self._offer_form(tool, arguments)
        try:
            arguments = tool.validate(arguments)
        except InvalidInputError:
            if not tool.final:
                raise
            return await self._offer_form(tool, arguments)
        if tool.authorize:
            await tool.authorize(self.context, arguments)
        return await tool.run(self.context, arguments)

    async def _prefill(self, tool: Tool, given: Arguments) -> Arguments:
        if tool.prefill is None:
            return {} if given else named_in(tool.schema, self.context.message)
        return await tool.prefill(self.context)

    async def _offer_form(self, tool: Tool, arguments: Arguments) -> ToolResult:
        amended = await tool.amend(self.context, arguments) if tool.amend else arguments
        if isinstance(amended, ToolResult):
            return amended
        arguments = draft(tool.schema, amended)
        if tool.authorize:
            await tool.authorize(self.context, arguments)
        advice = await tool.advise(self.context, arguments) if tool.advise else None
        self.action = await self.propose(tool, arguments)
        if self.action.tool != tool.name:
            return ToolResult(say("form.ticket_instead", title=plain(tool.label)))
        is_complete = all(name in arguments for name in tool.schema.get("required", ()))
        whom = await tool.whom(self.context, arguments) if tool.whom else self.caller.name
        text = say("form.check") if is_complete else say("form.fill_in")
        if whom:
            text = say("form.for_whom", whom=plain(whom)) + " " + text
        if advice:
            return replace(advice, text=f"{advice.text}\n\n{text}")
        return ToolResult(text)
