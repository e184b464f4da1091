"""What the desk waits for: a form, an offer, a verdict or words. Typing is read against it."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import Connection

from deskhand.core.reading import (
    CANCELLED_FORM,
    DESK,
    EMERGENCY,
    FALSE_ALARM,
    NO,
    QUESTION,
    RAISE_PRIORITY,
    REMEMBER,
    TROUBLE,
    YES,
    Request,
)
from deskhand.core.reply import OFFER_PERSON, OFFER_TICKET, ActionState, ActionView, Choice, Reply
from deskhand.core.sentences import say
from deskhand.core.ticket_buttons import still_broken_button
from deskhand.desk.actions.cards import ANSWER_INTENT, REMARK_INTENT
from deskhand.desk.actions.service import Actions
from deskhand.desk.inquiry import Inquiry, Onward, Serve
from deskhand.desk.oversight import meter
from deskhand.store import files, ticket_ratings
from deskhand.store.database import Database
from deskhand.store.messages import Rating
from deskhand.store.turns import PastTurn, TurnRecord

HELPED = Choice(label=say("button.helped"), message=say("button.helped"), intent="helped")
DID_NOT_HELP = Choice(
    label=say("button.did_not_help"), message=say("button.did_not_help"), intent="did_not_help"
)
# These remove or store something, so typing can't stand in for the press.
_ONLY_BY_PRESS = ("forget_fact", FALSE_ALARM, "keep_query")
_RECENT_TURNS = 3
WAITS_FOR_WORDS = timedelta(days=4)
"""Long enough for a weekend. After that, the button still works."""
_NO_ANSWER = ("small_talk", "start_over", FALSE_ALARM, "keep_query")
_WAYS_OUT = (OFFER_TICKET.intent, OFFER_PERSON.intent)
_QUOTED_CHARS = 80
_REOPEN = "reopen_ticket"
_CHANGES_A_TICKET = ("close_ticket", RAISE_PRIORITY)
_ON_A_TICKET = ("check_ticket_status", "comment_on_ticket", *_CHANGES_A_TICKET)


@dataclass(frozen=True)
class Waiting:
    database: Database
    actions: Actions

    def replies(self) -> dict[str, Serve]:
        return {
            YES: self.yes,
            NO: self.no,
            "helped": self.helped,
            "did_not_help": self.did_not_help,
            "rate_ticket": self.rate_ticket,
        }

    async def yes(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        if form := await self._open_form(inquiry):
            if "confirm" in form.verbs:
                text = say("waiting.press_confirm")
                return Reply(text=text, agent=DESK, private=True, action=form)
            if "approve" in form.verbs:
                return _use_the_buttons()
            return await self.actions.status(inquiry.caller, form.id)
        choices = inquiry.latest.choices if inquiry.latest else []
        if _asks_if_it_helped(choices):
            return await self.helped(inquiry, record)
        guesses = [choice for choice in choices if choice.intent not in _WAYS_OUT]
        main = choices[:1] if len(guesses) == 1 or choices[:1] != guesses[:1] else []
        main = main or [choice for choice in choices if choice.intent == "affects_me"]
        if len(main) == 1 and main[0].intent and main[0].intent not in _ONLY_BY_PRESS:
            return Onward(main[0])
        if guesses and inquiry.latest:
            text = say("waiting.press_one")
            return inquiry.latest.model_copy(
                update={"text": text, "action": None, "message_id": None}
            )
        return _all_right()

    async def no(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        form, latest = await self._open_form(inquiry), inquiry.latest
        if form and "approve" in form.verbs:
            typed = [c for c in (latest.choices if latest else ()) if c.intent == REMARK_INTENT]
            return Onward(typed[0], _use_the_buttons().text) if typed else _use_the_buttons()
        # A request that was sent is withdrawn by its button alone: "no" may answer anything.
        if form and "confirm" in form.verbs:
            record.intent = CANCELLED_FORM
            return await self.actions.cancel(inquiry.caller, form.id, in_turn=True)
        if latest and (_asks_if_it_helped(latest.choices) or latest.related):
            return await self.did_not_help(inquiry, record)
        # "All right" must not leave a form of a moment ago ready to be confirmed.
        recent = (unconfirmed_form(turn.reply) for turn in inquiry.history[:-_RECENT_TURNS:-1])
        for shown in filter(None, recent):
            now = (await self.actions.status(inquiry.caller, shown.id)).action
            if now and now.state is ActionState.PROPOSED:
                record.intent = CANCELLED_FORM
                return await self.actions.cancel(inquiry.caller, shown.id, in_turn=True)
        return _all_right()

    async def helped(self, inquiry: Inquiry, record: TurnRecord) -> Reply:
        record.intent = "helped"
        await self._rate(inquiry, "up")
        return Reply(text=say("waiting.glad"), agent=DESK)

    async def did_not_help(self, inquiry: Inquiry, record: TurnRecord) -> Reply:
        record.intent = "did_not_help"
        await self._rate(inquiry, "down")
        if inquiry.latest and inquiry.latest.citations:
            text = say("waiting.sorry_offer_person")
            return Reply(text=text, agent=DESK, choices=[OFFER_PERSON, OFFER_TICKET])
        text = say("waiting.sorry_offer_ticket")
        return Reply(text=text, agent=DESK, choices=[OFFER_TICKET, OFFER_PERSON])

    async def rate_ticket(self, inquiry: Inquiry, _record: TurnRecord) -> Reply:
        """Only the desk's own buttons carry these arguments."""
        number, verdict = (str(inquiry.request.arguments.get(k)) for k in ("number", "verdict"))
        if verdict not in ticket_ratings.VERDICTS:
            return _all_right()
        await self.database.write(ticket_ratings.rate, inquiry.caller.id, number, verdict)
        if verdict != "poor":
            return Reply(text=say("ticket.rated"), agent=DESK, private=True)
        ways_on = [still_broken_button(number), OFFER_PERSON]
        return Reply(text=say("ticket.rated_poor"), agent=DESK, private=True, choices=ways_on)

    async def still_unconfirmed(self, inquiry: Inquiry) -> ActionView | None:
        form = await self._open_form(inquiry) if unconfirmed_form(inquiry.latest) else None
        return form if form and form.state is ActionState.PROPOSED else None

    @asynccontextmanager
    async def replacing(self, inquiry: Inquiry, form: ActionView) -> AsyncIterator[None]:
        """The form that is made meanwhile gets its files, and it can no longer be confirmed."""
        await self.database.write(_let_go_of_files, form.id)
        yield
        await self.actions.cancel(inquiry.caller, form.id, in_turn=True)

    async def _open_form(self, inquiry: Inquiry) -> ActionView | None:
        """The latest reply's form, as it stands now."""
        shown = inquiry.latest.action if inquiry.latest else None
        if shown is None or not shown.verbs or "approve" in shown.verbs:
            return shown if shown and shown.verbs else None
        form = (await self.actions.status(inquiry.caller, shown.id)).action
        return form if form and form.verbs else None

    async def _rate(self, inquiry: Inquiry, rating: Rating) -> None:
        if inquiry.latest and inquiry.latest.message_id:
            where = (inquiry.conversation_id, inquiry.latest.message_id)
            await self.database.write(meter.rate, *where, rating, "")


def awaited_in(turns: Sequence[PastTurn]) -> Choice | None:
    """The latest button that takes words, among what the desk has said since they last wrote."""
    for turn in reversed(turns):
        if awaited := next((choice for choice in turn.reply.choices if choice.takes), None):
            return awaited
        if turn.record or unconfirmed_form(turn.reply):
            break
    return None


def may_answer(awaited: Choice, request: Request, *, only_adds: bool) -> bool:
    """Whether these words can be the awaited ones: they surely ask for nothing else.

    `only_adds` is for a bare detail, such as an asset tag, which by itself looks like a request.
    """
    intent = request.intent
    if request.method in ("button", "syntax", "corrected"):
        return False
    if intent and intent.name == awaited.intent:
        return request.mentions.ticket is None
    if awaited.intent == _REOPEN:  # Most that follows a closing is thanks, or a new matter.
        if intent is None:
            return only_adds or (request.reports_trouble and not request.mentions.thing)
        return intent.name == "did_not_help" or (only_adds and intent.agent == QUESTION)
    if intent is None or intent.name == REMEMBER:
        return True
    if only_adds and intent.family != EMERGENCY and intent.name not in _CHANGES_A_TICKET:
        return True
    if intent.is_chatter:
        # An approver has been asked nothing, so their "yes" or "thanks" is for the desk.
        return intent.name not in _NO_ANSWER and awaited.intent != REMARK_INTENT
    # Why something is needed sounds like an order for it, and what it costs like a data question.
    is_about_a_request = awaited.intent in (ANSWER_INTENT, REMARK_INTENT)
    sounds_alike = intent.name.startswith("request_") or intent.served_by == "agent"
    return intent.agent in (QUESTION, "data") or (
        is_about_a_request and sounds_alike and "?" not in request.text
    )


def with_words(awaited: Choice, words: str) -> Choice:
    """The awaited button, with these words in it."""
    quoted = " ".join(words.split())[:_QUOTED_CHARS]
    return Choice(
        label=say("waiting.send_as_answer"),
        message=say("waiting.send_as_answer_message", button=awaited.message, words=quoted),
        intent=awaited.intent,
        arguments={**awaited.arguments, str(awaited.takes): words},
    )


def as_answer_after_all(
    awaited: Choice, request: Request, words: str, *, is_missed: bool
) -> list[Choice]:
    """The way back for words that were taken as a new matter, and were the answer."""
    if awaited.intent == _REOPEN:
        again = with_words(awaited, words).model_copy(update={"label": awaited.label})
        return [again] if request.reports_trouble or (is_missed and not request.tool) else []
    if request.intent and (request.intent.is_chatter or request.intent.name == awaited.intent):
        return []
    return [with_words(awaited, words)]


def about_its_ticket(awaited: Choice, request: Request) -> Request:
    """After news of a ticket, "close it" means that one, wherever the news was stored."""
    number, mentions = awaited.arguments.get("number"), request.mentions
    if not number or mentions.ticket or mentions.thing or request.tool not in _ON_A_TICKET:
        return request
    return replace(request, mentions=replace(mentions, ticket=str(number)))


def other_reading(awaited: Choice, request: Request, words: str) -> list[Choice]:
    """The way out for words that were taken as the answer, and were a new matter."""
    if request.intent and (request.intent.is_chatter or request.intent.name == awaited.intent):
        return []
    return [something_else(request, words)]


def something_else(request: Request, words: str) -> Choice:
    label = say("waiting.something_else")
    intent = request.intent.name if request.intent else TROUBLE
    return Choice(label=label, message=label, intent=intent, text=words)


def alternatives_in(latest: Reply | None) -> list[Choice]:
    """What a few typed words may choose between: the buttons, or the options of the form."""
    if form := unconfirmed_form(latest):
        options = [(field.name, option) for field in form.fields for option in field.options]
        return [_form_again(form, option, {name: option}) for name, option in options]
    choices = latest.choices if latest else []
    return [c for c in choices if c.arguments and c.intent not in _ONLY_BY_PRESS]


def blank_form_in(latest: Reply | None) -> Choice | None:
    """A form that still lacks the problem or the comment, which people often just type next."""
    form = unconfirmed_form(latest)
    lacking = {f.name for f in form.fields if f.required} - form.arguments.keys() if form else set()
    return _form_again(form, "", {}) if form and lacking & {"subject", "comment"} else None


def catalog_form_in(latest: Reply | None) -> ActionView | None:
    form = unconfirmed_form(latest)
    return form if form and form.tool.startswith("request_") else None


def unconfirmed_form(latest: Reply | None) -> ActionView | None:
    form = latest.action if latest else None
    return form if form and form.state is ActionState.PROPOSED else None


def _form_again(form: ActionView, label: str, change: Mapping[str, str]) -> Choice:
    return Choice(
        label=label, message=label, intent=form.tool, arguments={**form.arguments, **change}
    )


def leave_way_on(reply: Reply, record: TurnRecord, inquiry: Inquiry) -> None:
    """Ask whether an answer helped, and after two misses offer a person."""
    before = inquiry.history[-1].record if inquiry.history else None
    if record.status == "answered" and reply.citations and reply.action is None:
        reply.text += "\n\n" + say("waiting.did_that_help")
        reply.choices = [*reply.choices, HELPED, DID_NOT_HELP]
    elif record.status == "unanswered" and before and before.status == "unanswered":
        reply.text += "\n\n" + say("waiting.missed_twice")
        reply.choices = [OFFER_PERSON, *reply.choices]


def _let_go_of_files(connection: Connection, action_id: str) -> None:
    files.assign(connection, files.of_action(connection, action_id))


def _asks_if_it_helped(choices: Sequence[Choice]) -> bool:
    return any(choice.intent == "helped" for choice in choices)


def _use_the_buttons() -> Reply:
    return Reply(text=say("waiting.press_to_decide"), agent=DESK)


def _all_right() -> Reply:
    return Reply(text=say("waiting.all_right"), agent=DESK)
