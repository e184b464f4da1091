"""Runs a confirmed action at most once, and writes the receipt from what the system said."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from deskhand.core import telemetry
from deskhand.core.errors import DeskhandError, OutcomeUnknownError, UnavailableError
from deskhand.core.markdown import plain
from deskhand.core.reply import OFFER_TICKET, ActionState, Reply
from deskhand.core.sentences import say
from deskhand.core.tool import Arguments, Tool, ToolContext, ToolResult
from deskhand.desk.actions.cards import new_secret_button
from deskhand.desk.actions.ledger import Ledger, Telling
from deskhand.desk.actions.ticket_instead import ticket_for
from deskhand.desk.oversight import meter
from deskhand.desk.people.rights import Rights
from deskhand.desk.people.service import People
from deskhand.store import actions, tool_switches
from deskhand.store.actions import Action
from deskhand.store.audit import DESKHAND
from deskhand.store.database import Database

log = logging.getLogger(__name__)

GRACE = timedelta(seconds=3)
"""Lets a live process record its own time-out before another takes it for dead."""
CHECKS = 12
"""With the back-off below, an unknown outcome is looked for during about 25 minutes."""
HELD_ATTEMPTS = 900
"""About three days."""


def back_off(attempts: int) -> timedelta:
    return timedelta(seconds=min(2**attempts, 300))


@dataclass(frozen=True)
class Outcome:
    state: ActionState
    result: ToolResult
    due_in: timedelta | None = None
    attempts: int = 0
    is_news: bool = True
    """False for one more try that changes nothing for the requester."""


class Execution:
    def __init__(
        self, database: Database, ledger: Ledger, people: People, rights: Rights, seconds: float
    ) -> None:
        self._database = database
        self._ledger = ledger
        self._people = people
        self._rights = rights
        self._seconds = seconds

    async def run(
        self, action: Action, arguments: Arguments, actor_id: str, telling: Telling
    ) -> Reply | None:
        """None if somebody else got to it first."""
        if action.tool in await self._database.look_up(tool_switches.diverted):
            return await self._database.write(self._divert, action, arguments, telling)
        running = await self._database.write(
            self._ledger.move,
            action,
            actor_id,
            ActionState.RUNNING,
            due_in=timedelta(seconds=self._seconds) + GRACE,
            arguments=arguments,
            outcome=say("action.under_way"),
        )
        if running is None:
            return None
        with telemetry.span("execute_tool", action.tool) as span:
            outcome = await self._attempt(running)
            span.set(
                {"deskhand.action.id": action.id, "deskhand.action.state": outcome.state.value}
            )
        reply = await self._database.write(self._record_own, running, outcome, telling)
        if outcome.result.secret:
            reply.secret = outcome.result.secret.get_secret_value()
        return reply

    async def give_up_on(self, action: Action) -> None:
        """It is overdue, so the process that ran it has died."""
        await self._database.write(self._record, action, self._unknown(action), "by_notification")

    async def check(self, action: Action) -> None:
        """Look for the change in the outside system. Not finding it proves nothing."""
        result = None
        try:
            async with asyncio.timeout(self._seconds):
                tool, context = await self._tool_and_context(action)
                result = await tool.verify(context, action.arguments) if tool.verify else None
        except (DeskhandError, TimeoutError) as error:
            log.warning("Could not check action %s: %r", action.id, error)
        if result:
            outcome = Outcome(ActionState.SUCCEEDED, result)
        elif (attempts := action.attempts + 1) < CHECKS:
            unchanged = ToolResult(action.outcome)
            outcome = Outcome(action.state, unchanged, back_off(attempts), attempts, is_news=False)
        else:
            text = say("action.still_unknown", title=plain(action.title))
            text += " " + say("action.ask_desk_first")
            outcome = Outcome(ActionState.UNKNOWN, ToolResult(text))
        await self._database.write(self._record, action, outcome, "by_notification")

    async def settle(self, action: Action, actor_id: str, happened: bool) -> bool:
        """Record what an administrator found in the outside system."""
        if happened:
            text = say("action.checked_done", title=plain(action.title))
        else:
            text = say("action.checked_not_done", title=plain(action.title))
        outcome = Outcome(
            ActionState.SUCCEEDED if happened else ActionState.FAILED, ToolResult(text)
        )

        def record(connection: Connection) -> bool:
            # A check that found nothing may have moved it on since it was read.
            present = actions.get(connection, action.id, lock=True)
            if not present or present.state is not ActionState.UNKNOWN:
                return False
            return bool(self._record(connection, present, outcome, "by_notification", actor_id))

        return await self._database.write(record)

    def _divert(
        self, connection: Connection, action: Action, arguments: Arguments, telling: Telling
    ) -> Reply | None:
        """Its tool was switched off after the form was made."""
        key = f"diverted:{action.id}"
        moved = self._ledger.move(
            connection,
            action,
            DESKHAND,
            ActionState.CANCELLED,
            event="diverted",
            files_to=key,
            confirmed=True,
            arguments=arguments,
            outcome=say("action.ticket_instead", title=plain(action.title)),
        )
        if moved is None:
            return None
        ticket = ticket_for(moved, arguments)
        self._ledger.open_ticket(connection, key, action.requester_id, ticket)
        meter.count_hand_off(connection, moved)
        return self._ledger.tell(connection, moved, self._ledger.report(moved), telling)

    async def _attempt(self, action: Action) -> Outcome:
        sent, context = False, None
        try:
            async with asyncio.timeout(self._seconds):
                tool, context = await self._tool_and_context(action)
                if tool.authorize:
                    await tool.authorize(context, action.arguments)
                sent = True
                result = await tool.run(context, action.arguments)
        except OutcomeUnknownError:
            return self._unknown(action)
        except UnavailableError as error:
            return self._not_done(action, error, is_directory=context is None)
        except DeskhandError as error:
            return _failed(str(error))
        except Exception as error:
            # The message of an unexpected error could hold the new password.
            log.error("Action %s (%s) raised %s", action.id, action.tool, type(error).__name__)
            if sent:
                return self._unknown(action)
            return self._not_done(action, UnavailableError(say("action.rights_unchecked")))
        return Outcome(ActionState.FAILED if result.failed else ActionState.SUCCEEDED, result)

    async def _tool_and_context(self, action: Action) -> tuple[Tool, ToolContext]:
        caller = await self._people.current(action.requester_id)
        tool = self._rights.require_tool(caller, action.agent, action.tool)
        return tool, ToolContext(caller, action.conversation_id, action_id=action.id)

    def _not_done(
        self, action: Action, error: UnavailableError, *, is_directory: bool = False
    ) -> Outcome:
        tool = self._rights.find(action.agent, action.tool)
        # A directory that can't vouch for the requester just now ends no request of theirs.
        can_wait = tool and (tool.can_wait or (is_directory and not tool.yields_secret))
        if not can_wait or action.attempts >= HELD_ATTEMPTS:
            return _failed(str(error))
        if is_directory:
            text = say("action.held_for_directory")
        else:
            text = say("action.held_for_system", title=plain(action.title))
        attempts = action.attempts + 1
        return Outcome(
            ActionState.APPROVED, ToolResult(text), back_off(attempts), attempts, attempts == 1
        )

    def _unknown(self, action: Action) -> Outcome:
        tool = self._rights.find(action.agent, action.tool)
        text = say("action.unknown", title=plain(action.title))
        if tool and tool.verify:
            text += " " + say("action.checking")
            return Outcome(ActionState.UNKNOWN, ToolResult(text), back_off(0))
        if tool and tool.yields_secret:
            text += " " + say("action.password_lost")
        else:
            text += " " + say("action.ask_desk_first")
        return Outcome(ActionState.UNKNOWN, ToolResult(text))

    def _record_own(
        self, connection: Connection, action: Action, outcome: Outcome, telling: Telling
    ) -> Reply:
        # Another process may have taken this one for dead meanwhile. What we saw is the truth.
        present = actions.get(connection, action.id, lock=True) or action
        if present.state not in (ActionState.RUNNING, ActionState.UNKNOWN):
            return self._ledger.report(present)
        return self._record(connection, present, outcome, telling) or self._ledger.report(present)

    def _record(
        self,
        connection: Connection,
        action: Action,
        outcome: Outcome,
        telling: Telling,
        actor_id: str = DESKHAND,
    ) -> Reply | None:
        result = outcome.result
        moved = self._ledger.move(
            connection,
            action,
            actor_id,
            outcome.state,
            due_in=outcome.due_in,
            attempts=outcome.attempts,
            outcome=result.text,
        )
        if moved is None:
            return None
        for person_id, text in result.notices:
            self._ledger.notifier.notify(connection, person_id, partial(_notice, action, text))
        reply = self._ledger.report(moved)
        reply.tables, reply.images = list(result.tables), list(result.images)
        reply.choices = list(result.choices)
        if result.secret:
            reply.choices.append(new_secret_button(moved))
        return self._ledger.tell(connection, moved, reply, telling) if outcome.is_news else reply


def _notice(action: Action, text: str | Callable[[], str]) -> Reply:
    return Reply(text=text() if callable(text) else text, agent=action.agent, kind="notice")


def _failed(reason: str) -> Outcome:
    text = say("action.failed", reason=plain(reason))
    return Outcome(ActionState.FAILED, ToolResult(text, choices=[OFFER_TICKET]))
