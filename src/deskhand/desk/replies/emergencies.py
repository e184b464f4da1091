"""An emergency gets what to do now, an alert to the right people, and an urgent ticket."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from deskhand.core.directory import Directory
from deskhand.core.errors import DeskhandError
from deskhand.core.later import Notifier
from deskhand.core.markdown import plain, quoted_plain
from deskhand.core.reading import DESK, EMERGENCY, FALSE_ALARM, QUESTION
from deskhand.core.reply import OFFER_TICKET, ActionState, Choice, Reply
from deskhand.core.sentences import mid_sentence, original, say, translated
from deskhand.desk.actions.service import Actions
from deskhand.desk.inquiry import Inquiry, Onward, Serve
from deskhand.desk.people.rights import Rights
from deskhand.settings import Settings
from deskhand.settings.incidents import Emergency
from deskhand.store import audit, turns
from deskhand.store.database import Database
from deskhand.store.turns import TurnRecord

log = logging.getLogger(__name__)

_QUOTED_CHARS = 2000
_TURNS_LOOKED_AT = 50


class Kind(NamedTuple):
    title: str
    steps: str
    """One a line."""


def kinds() -> dict[Emergency, Kind]:
    return {
        "phishing": Kind(say("emergency.phishing"), say("emergency.phishing_steps")),
        "lost_device": Kind(say("emergency.lost_device"), say("emergency.lost_device_steps")),
        "remove_access": Kind(say("emergency.remove_access"), say("emergency.remove_access_steps")),
    }


@dataclass(frozen=True)
class Emergencies:
    database: Database
    directory: Directory
    notifier: Notifier
    actions: Actions
    rights: Rights
    settings: Settings

    def replies(self) -> dict[str, Serve]:
        own: dict[str, Serve] = {f"{EMERGENCY}_{n}": partial(self._respond, n) for n in kinds()}
        return own | {FALSE_ALARM: self._withdraw}

    async def _respond(self, name: Emergency, inquiry: Inquiry, record: TurnRecord) -> Reply:
        kind, contact = kinds()[name], self.settings.contact
        readers = await self._readers()
        wrote = quoted_plain(inquiry.text[:_QUOTED_CHARS])

        def alert() -> str:
            title = mid_sentence(kinds()[name].title)
            return say("emergency.alert", kind=title, person=_who(inquiry), text=wrote)

        await self._tell(readers, alert, inquiry, "emergency", original(kind.title))
        record.memo = {"alert": inquiry.key, "kind": original(kind.title), "readers": readers}

        phone = contact.emergency_phone or contact.phone
        steps = (
            [say("emergency.call_number", phone=plain(phone))]
            if phone
            else [say("emergency.call_desk")]
        )
        steps += map(plain, self.settings.emergencies.steps.get(name, kind.steps.splitlines()))
        lines = [say("emergency.what_to_do", title=kind.title), ""]
        lines += [f"{number}. {step}" for number, step in enumerate(steps, 1)]
        lines += [
            "",
            say("emergency.alerted", group=plain(self._group))
            if readers
            else say("emergency.nobody_alerted"),
        ]
        other = Choice(
            label=say("emergency.false_alarm"),
            # Its words tell it from the button of another emergency in this conversation.
            message=say("emergency.false_alarm_message", text=inquiry.text[:_QUOTED_CHARS]),
            intent=FALSE_ALARM,
            arguments={"alert": inquiry.key},
            text=inquiry.text[:_QUOTED_CHARS],
        )
        reply = Reply(text="\n".join(lines), agent=DESK, private=True, choices=[other])
        await self._offer_ticket(kind, inquiry, reply)
        return reply

    async def _withdraw(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        """Typed, it takes back nothing: "not sure it's an emergency" must not call off help."""
        key = inquiry.request.arguments.get("alert")
        if key is None:
            buttons = [choice for choice in inquiry.choices if choice.intent == FALSE_ALARM]
            text = (
                say("emergency.press_to_withdraw")
                if buttons
                else say("emergency.nothing_to_withdraw")
            )
            return Reply(text=text, agent=DESK, private=True, choices=buttons[:1])
        past = await self.database.read(turns.latest, inquiry.conversation_id, _TURNS_LOOKED_AT)
        memos = [(t.record.memo, t.reply.action) for t in past if t.record and t.record.memo]
        alert, form = next(((m, form) for m, form in memos if m.get("alert") == key), ({}, None))
        lead = [say("emergency.withdrawn")]
        if alert and not any(memo.get("withdrawn") == key for memo, _ in memos):

            def news() -> str:
                title = mid_sentence(translated(alert["kind"]))
                return say("emergency.alert_withdrawn", kind=title, person=_who(inquiry))

            await self._tell(alert["readers"], news, inquiry, "emergency_withdrawn", alert["kind"])
            told = say("emergency.group_told", group=plain(self._group))
            lead = [told] if alert["readers"] else []
        if form:
            left = (await self.actions.cancel(inquiry.caller, form.id, in_turn=True)).action
            if left and left.state is ActionState.SUCCEEDED:
                lead.append(say("emergency.ticket_stays_open"))
        record.memo = {"withdrawn": key}
        return Onward(Choice(label="", message=inquiry.text, intent=QUESTION), " ".join(lead))

    @property
    def _group(self) -> str:
        return self.settings.emergencies.group or self.settings.service_desk_group

    async def _readers(self) -> list[str]:
        try:
            return [member.id for member in await self.directory.members(self._group)]
        except DeskhandError as error:
            log.error("Could not alert %s to an emergency: %s", self._group, error)
            return []

    async def _tell(
        self,
        readers: Sequence[str],
        text: Callable[[], str],
        inquiry: Inquiry,
        event: str,
        kind: str,
    ) -> None:
        def tell(connection: Connection) -> None:
            place = inquiry.conversation_id
            audit.record(connection, inquiry.caller.id, event, conversation_id=place, kind=kind)
            for reader in readers:
                self.notifier.notify(
                    connection, reader, lambda: Reply(text=text(), agent=DESK, kind="notice")
                )

        await self.database.write(tell)

    async def _offer_ticket(self, kind: Kind, inquiry: Inquiry, reply: Reply) -> None:
        try:
            tool = self.rights.require_tool(inquiry.caller, DESK, str(OFFER_TICKET.intent))
        except DeskhandError:
            return
        ticket = {"subject": kind.title, "description": inquiry.text, "priority": "urgent"}
        context = inquiry.tool_context
        reply.action = await self.actions.propose(context, inquiry.key, DESK, tool, ticket)
        reply.text += " " + say("emergency.confirm_ticket", whom=plain(inquiry.caller.name))


def _who(inquiry: Inquiry) -> str:
    return f"{plain(inquiry.caller.name)} ({plain(inquiry.caller.email)})"
