"""What the desk gives an agent for one turn."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from deskhand.core.chat import Message, Usage
from deskhand.core.people import Caller
from deskhand.core.tool import Arguments, Tool, ToolResult


class Turn(Protocol):
    @property
    def caller(self) -> Caller: ...

    @property
    def window(self) -> Sequence[Message]:
        """The recent conversation, without the message that is being answered."""

    @property
    def profile(self) -> Sequence[str]:
        """What is remembered about the caller, a sentence each. It grants nothing."""

    @property
    def intent(self) -> str | None:
        """The tool that the desk is sure of."""

    @property
    def may_quote(self) -> bool:
        """False if it asks for the reverse of what articles describe, or its subject is unknown."""

    @property
    def is_follow_up(self) -> bool:
        """The message continues this agent's latest turn."""

    @property
    def leans_on_context(self) -> bool:
        """It can't be understood alone. Unless it is a follow-up, what it needs is unknown."""

    @property
    def memo(self) -> Mapping[str, Any]:
        """The latest `Answer.memo` that this agent left in the window."""

    @property
    def tools(self) -> Sequence[Tool]:
        """This agent's tools that the caller may use."""

    @property
    def results(self) -> Sequence[ToolResult]:
        """What `call_tool` has returned so far, to this agent or to its back end."""

    async def call_tool(
        self, name: str, arguments: Arguments, *, call_id: str | None = None
    ) -> ToolResult:
        """Authorise, audit and run a tool, or propose it if it changes something.

        A refusal, an unknown tool or bad arguments give a `failed` result, not an error. After a
        `final` result, that is the reply whatever the agent says, and no other tool runs.
        Arguments that are left out are filled in from the message, where the tool knows how.
        Pass `call_id` for a call that a model made; it then stays in this agent's window.
        """

    def count_model_call(self, usage: Usage) -> None: ...

    def carry_on_without_model(self) -> None:
        """Record that the model failed. The desk tells the caller, once."""
