"""What people and the clock do to an action. Rights are checked again at every step."""

import asyncio
import logging
import uuid
from collections.abc import Coroutine
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection

from deskhand.core.clock import now
from deskhand.core.errors import ConflictError, InvalidInputError, NotFoundError, RefusedError
from deskhand.core.forms import draft, from_form
from deskhand.core.later import Job, Payload
from deskhand.core.markdown import plain
from deskhand.core.people import Caller
from deskhand.core.reply import ActionState, ActionView, Reply
from deskhand.core.secrets import as_confirmed
from deskhand.core.sentences import say
from deskhand.core.tool import Approval, Arguments, Tool, ToolContext
from deskhand.desk.actions.approvals import Approvals
from deskhand.desk.actions.approvers import Holders
from deskhand.desk.actions.cards import new_secret_button
from deskhand.desk.actions.deciding import Deciding
from deskhand.desk.actions.execution import Execution
from deskhand.desk.actions.ledger import WAKE_EVERY, WAKE_JOB, Ledger, action_id_for
from deskhand.desk.actions.restored import Restored
from deskhand.desk.actions.ticket_instead import TICKET_AGENT, TICKET_TOOL, ticket_for
from deskhand.desk.background import Background
from deskhand.desk.people.rights import Rights
from deskhand.store import actions, files, marks, tool_switches
from deskhand.store.actions import Action
from deskhand.store.audit import DESKHAND
from deskhand.store.database import Database

log = logging.getLogger(__name__)

AT_ONCE = 8
"""How many due actions are advanced together, to spare a system that has just come back."""


class Actions:
    def __init__(
        self,
        database: Database,
        ledger: Ledger,
        rights: Rights,
        approvals: Approvals,
        execution: Execution,
        restored: Restored,
        background: Background,
        form_lifetime: timedelta,
    ) -> None:
        self._database = database
        self._ledger = ledger
        self._rights = rights
        self._approvals = approvals
        self._execution = execution
        self._deciding = Deciding(database, ledger, approvals, execution, form_lifetime)
        self._restored = restored
        self._background = background
        self._form_lifetime = form_lifetime

    async def propose(
        self, context: ToolContext, key: str, agent: str, tool: Tool, arguments: Arguments
    ) -> ActionView:
        # The id comes from the inbound message, so a turn that runs twice makes one action.
        action = Action(
            id=action_id_for(key),
            conversation_id=context.conversation_id,
            requester_id=context.caller.id,
            agent=agent,
            tool=tool.name,
            title=tool.label,
            arguments=arguments,
        )
        return await self._database.write(self._open, context, action)

    async def status(self, caller: Caller, action_id: str) -> Reply:
        action = await self._own(caller, action_id)
        reply = self._ledger.report(action)
        reply.action = await self._database.read(self._ledger.card, action)
        return reply

    async def look(self, caller: Caller, action_id: str) -> Reply:
        """Where it stands, for its requester or for somebody who was asked to approve it."""
        action = await self._database.read(actions.get, action_id)
        if action and action.requester_id == caller.id:
            return await self.status(caller, action_id)
        return await self._deciding.look(caller, action_id)

    async def confirm(
        self,
        caller: Caller,
        action_id: str,
        edits: Arguments | None = None,
        *,
        shared: bool = False,
    ) -> Reply:
        """Run what the form holds, or send it for approval. A second press only reports."""
        action = await self._own(caller, action_id)
        if action.state is not ActionState.PROPOSED and not self._ledger.waits_for_requester(
            action
        ):
            return await self._pressed_again(caller, action)
        if _is_due(action):
            await self._database.write(self._expire, action)
            return await self.status(caller, action_id)
        reply = await self._audited(action, self._confirm(caller, action, edits or {}, shared))
        return reply or await self.status(caller, action_id)

    async def change(self, caller: Caller, action_id: str, edits: Arguments) -> Reply:
        """A new request takes its place, so no approval and no card of the old one can run it."""
        while "change" in self._ledger.view(action := await self._own(caller, action_id)).verbs:
            if reply := await self._audited(action, self._change(caller, action, edits)):
                return reply
        if action.approval and (new_id := Holders.of(action).replaced_by):
            new = await self._own(caller, new_id)
            if self._entered(caller, action, edits)[1] == new.arguments:
                return await self.status(caller, new_id)  # A second press.
        raise ConflictError(say("approval.too_late_to_change"))

    async def remove_file(self, caller: Caller, action_id: str, file_id: int) -> Reply:
        def remove(connection: Connection) -> str | None:
            present = actions.get(connection, action_id)
            listed = self._ledger.card(connection, present).files if present else []
            if not present or not (names := [file.name for file in listed if file.id == file_id]):
                return None
            if present.state is not ActionState.PROPOSED:
                raise ConflictError(say("action.files_are_fixed"))
            files.forget_content(connection, [file_id])
            return names[0]

        await self._own(caller, action_id)
        name = await self._database.write(remove)
        reply = await self.status(caller, action_id)
        reply.text = say("action.file_removed", name=plain(name)) if name else say("action.no_file")
        return reply

    async def cancel(self, caller: Caller, action_id: str, *, in_turn: bool = False) -> Reply:
        """In a turn the desk stores the reply, as the answer to a typed "cancel"."""
        action = await self._own(caller, action_id)
        if "cancel" not in self._ledger.view(action).verbs:
            return self._ledger.report(action)

        def cancel(connection: Connection) -> Reply | None:
            changes: dict[str, Any] = {
                "outcome": say("action.cancelled", title=plain(action.title))
            }
            if action.approval:
                changes["approval"] = action.approval | {"is_withdrawn": True}
            moved = self._ledger.move(
                connection, action, caller.id, ActionState.CANCELLED, **changes
            )
            if moved is None:
                return None
            if action.state is ActionState.AWAITING_APPROVAL:
                self._approvals.tell_holders(connection, moved)
            reply = self._ledger.report(moved)
            return reply if in_turn else self._ledger.tell(connection, moved, reply, "in_reply")

        # If a reminder or a first approval has moved it meanwhile, it is still to be withdrawn.
        reply = await self._database.write(cancel)
        return reply or await self.cancel(caller, action_id, in_turn=in_turn)

    async def decide(
        self, caller: Caller, action_id: str, *, approved: bool, reason: str = ""
    ) -> Reply:
        """Requests for approval go only to private chats, so the reply may hold a secret."""
        work = self._deciding.decide(caller, action_id, approved, reason)
        return await self._background.outlive_caller(work)

    async def ask(self, caller: Caller, action_id: str, question: str) -> Reply:
        return await self._deciding.ask(caller, action_id, question)

    async def answer(
        self, caller: Caller, action_id: str, answer: str, *, in_turn: bool = False
    ) -> Reply:
        action = await self._own(caller, action_id)
        reply = await self._deciding.answer(caller, action, answer, in_turn)
        return reply or await self.answer(caller, action_id, answer, in_turn=in_turn)

    async def unsettled(self) -> list[Action]:
        states = (ActionState.AWAITING_APPROVAL, ActionState.APPROVED, ActionState.UNKNOWN)
        return await self._database.read(actions.in_states, states)

    async def settle(self, administrator: Caller, action_id: str, *, happened: bool) -> None:
        action, actor_id = await self._any(action_id), administrator.id
        async with self._ledger.notifier.speaking_to(action.requester_id):
            if action.resumes and happened:
                is_settled = await self._database.write(
                    self._restored.end, action, actor_id, happened
                )
            elif action.resumes:
                is_settled = await self._database.write(self._restored.resume, action, actor_id)
            else:
                is_settled = await self._execution.settle(action, actor_id, happened)
        if not is_settled:
            raise ConflictError("Only an action whose outcome is unknown can be settled.")

    async def cancel_restored(self, administrator: Caller, action_id: str) -> None:
        action = await self._any(action_id)
        async with self._ledger.notifier.speaking_to(action.requester_id):
            has_ended = bool(action.resumes) and await self._database.write(
                self._restored.end, action, administrator.id, happened=False
            )
        if not has_ended:
            raise ConflictError("Only an action that is held after a restore can be cancelled.")

    def job(self) -> Job:
        return Job(WAKE_JOB, self._advance_due, every=WAKE_EVERY)

    def _open(self, connection: Connection, context: ToolContext, action: Action) -> ActionView:
        if restored_at := marks.get(connection, "restored_at"):
            # Message numbers are given out again, and outside systems know the earlier ids.
            action = replace(action, id=action_id_for(action.id + restored_at))
        if action.tool in tool_switches.diverted(connection):
            ticket = self._rights.require_tool(context.caller, TICKET_AGENT, TICKET_TOOL)
            action = replace(
                action,
                agent=TICKET_AGENT,
                tool=ticket.name,
                title=ticket.label,
                arguments=draft(
                    ticket.schema, ticket_for(action, action.arguments, context.message)
                ),
            )
        opened = self._ledger.open(connection, action, self._form_lifetime)
        return self._ledger.card(connection, opened)

    async def _audited(
        self, action: Action, work: Coroutine[Any, Any, Reply | None]
    ) -> Reply | None:
        try:
            return await self._background.outlive_caller(work)
        except RefusedError as error:
            await self._database.write(
                self._ledger.audit, action, action.requester_id, "refused", reason=str(error)
            )
            raise

    async def _pressed_again(self, caller: Caller, action: Action) -> Reply:
        reply = await self.status(caller, action.id)
        is_handed_over = action.approval and Holders.of(action).hands_over
        if reply.kind == "receipt" and self._ledger.yields_secret(action) and not is_handed_over:
            reply.text += "\n\n" + say("action.secret_was_shown")
            reply.choices = [new_secret_button(action)]
        return reply

    def _entered(self, caller: Caller, action: Action, edits: Arguments) -> tuple[Tool, Arguments]:
        tool = self._rights.require_tool(caller, action.agent, action.tool)
        entered = {name: _as_confirmed(value) for name, value in edits.items()}
        return tool, tool.validate(from_form(tool.schema, action.arguments | entered))

    async def _confirm(
        self, caller: Caller, action: Action, edits: Arguments, shared: bool
    ) -> Reply | None:
        if shared and self._ledger.yields_secret(action):
            raise RefusedError(say("action.confirm_in_private"))
        tool, arguments = self._entered(caller, action, edits)
        if action.state is ActionState.APPROVED and arguments != action.arguments:
            raise ConflictError(say("action.approved_is_fixed"))
        context = ToolContext(caller, action.conversation_id, action_id=action.id)
        if tool.authorize:
            await tool.authorize(context, arguments)
        needs_asking = action.state is ActionState.PROPOSED
        if needs_asking and (holders := await self._holders_for(tool, context, arguments)):
            return await self._database.write(self._approvals.ask, action, arguments, holders)
        return await self._execution.run(action, arguments, caller.id, "in_reply")

    async def _change(self, caller: Caller, old: Action, edits: Arguments) -> Reply | None:
        tool, arguments = self._entered(caller, old, edits)
        if arguments == old.arguments:
            raise InvalidInputError(say("approval.nothing_changed"))
        key = f"changed:{old.id}:{uuid.uuid4()}"
        context = ToolContext(caller, old.conversation_id, action_id=action_id_for(key))
        if tool.authorize:
            await tool.authorize(context, arguments)
        holders = await self._holders_for(tool, context, arguments)
        new = Action(
            id=context.action_id,
            conversation_id=old.conversation_id,
            requester_id=caller.id,
            agent=old.agent,
            tool=old.tool,
            title=old.title,
            arguments=arguments,
            state=old.state if holders else ActionState.PROPOSED,
            due_at=now() + self._form_lifetime,
        )

        def take_its_place(connection: Connection) -> Reply | None:
            ended = self._ledger.move(
                connection,
                old,
                caller.id,
                ActionState.CANCELLED,
                event="changed",
                files_to=key,
                outcome=say("approval.yours_changed", title=plain(old.title)),
                approval=(old.approval or {}) | {"replaced_by": new.id},
            )
            if ended is None:
                return None
            actions.add(connection, new)
            self._approvals.tell_holders(connection, ended)
            if holders is None:
                return self._ledger.report(new)
            talk = [remark for remark in Holders.of(old).remarks if remark.kind != "comment"]
            holders.is_change, holders.remarks = True, talk
            return self._approvals.ask(connection, new, arguments, holders)

        reply = await self._database.write(take_its_place)
        if reply and holders is None:
            return await self._execution.run(new, arguments, caller.id, "in_reply")
        return reply

    async def _holders_for(
        self, tool: Tool, context: ToolContext, arguments: Arguments
    ) -> Holders | None:
        if not tool.approval or not (needed := await tool.approval(context, arguments)):
            return None
        whom = await tool.whom(context, arguments) if tool.whom else ""
        steps = [needed] if isinstance(needed, Approval) else needed
        return await self._approvals.plan(context.caller, steps, whom)

    async def _advance_due(self, _payload: Payload) -> None:
        slots = asyncio.Semaphore(AT_ONCE)

        async def advance(action: Action) -> None:
            async with slots:
                try:
                    async with self._ledger.notifier.speaking_to(action.requester_id):
                        await self._advance(action)
                except Exception:
                    log.exception("Could not advance action %s; it stays due", action.id)

        await asyncio.gather(*map(advance, await self._database.read(actions.due)))

    async def _advance(self, action: Action) -> None:
        match action.state:
            case ActionState.AWAITING_APPROVAL:
                await self._approvals.chase(action)
            case ActionState.APPROVED if not self._ledger.waits_for_press(action):
                work = self._execution.run(action, action.arguments, DESKHAND, "by_notification")
                await self._background.outlive_caller(work)
            case ActionState.RUNNING:
                await self._execution.give_up_on(action)
            case ActionState.UNKNOWN:
                await self._execution.check(action)
            case _:
                await self._database.write(self._expire, action)

    def _expire(self, connection: Connection, action: Action) -> None:
        outcome = say("action.expired", title=plain(action.title))
        moved = self._ledger.move(
            connection, action, DESKHAND, ActionState.EXPIRED, outcome=outcome
        )
        if moved and moved.approval:
            self._ledger.tell(connection, moved, self._ledger.report(moved), "by_notification")

    async def _any(self, action_id: str) -> Action:
        if action := await self._database.read(actions.get, action_id):
            return action
        raise NotFoundError("There is no such action.")

    async def _own(self, caller: Caller, action_id: str) -> Action:
        action = await self._database.look_up(actions.get, action_id)
        if action is None or action.requester_id != caller.id:
            raise NotFoundError(say("action.not_found"))
        return action


def _is_due(action: Action) -> bool:
    return action.due_at is not None and action.due_at <= now()


def _as_confirmed(value: Any) -> Any:
    return as_confirmed(value) if isinstance(value, str) else value
