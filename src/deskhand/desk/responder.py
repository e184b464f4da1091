"""Reads a message, and gets the reply to each request in it."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from deskhand.core.agent import FollowsUp
from deskhand.core.errors import DeskhandError, UnavailableError
from deskhand.core.markdown import plain
from deskhand.core.reading import DESK, NONE_OF_THESE, QUESTION, Reading, Request
from deskhand.core.registry import AgentRegistry
from deskhand.core.reply import OFFER_TICKET, Reply
from deskhand.core.sentences import say
from deskhand.desk.agents.runner import AgentRunner
from deskhand.desk.conversations.intake import ONLY_FILES
from deskhand.desk.inquiry import Inquiry, Onward, Outcome, Serve
from deskhand.desk.replies.earlier import PICTURED, earlier_in
from deskhand.desk.replies.form_changes import Change, FormChanges, only_gives_a_detail, remark_in
from deskhand.desk.replies.offers import Offers
from deskhand.desk.replies.outages import Outages
from deskhand.desk.replies.presses import tell_apart
from deskhand.desk.replies.sent_request import approvers_remark, second_thoughts, waiting_request_in
from deskhand.desk.replies.waiting import (
    Waiting,
    about_its_ticket,
    alternatives_in,
    as_answer_after_all,
    blank_form_in,
    catalog_form_in,
    leave_way_on,
    may_answer,
    other_reading,
    unconfirmed_form,
    with_words,
)
from deskhand.store.turns import PastTurn, TurnRecord
from deskhand.understanding.context import Context
from deskhand.understanding.reader import Reader

log = logging.getLogger(__name__)

_LEAVE_IT_TO_PICTURES = (NONE_OF_THESE, "small_talk")


@dataclass(frozen=True, kw_only=True)
class Responder:
    reader: Reader
    registry: AgentRegistry
    runner: AgentRunner
    own_replies: Mapping[str, Serve]
    """By intent."""
    waiting: Waiting
    outages: Outages
    offers: Offers
    only_agent: str | None

    async def respond(
        self, inquiry: Inquiry, agent_type: str | None, record: TurnRecord
    ) -> Outcome:
        """Never raises: a failure is a reply too."""
        context, started = self._context(inquiry, agent_type), time.perf_counter()
        try:
            reading = await self.reader.read(inquiry.text, context)
        except Exception as error:
            return _failure(error, record)
        record.routing_milliseconds = round((time.perf_counter() - started) * 1000)
        try:
            outcome = await self._if_only_files(inquiry, context, record)
            outcome = outcome or await self._if_at_form(inquiry, reading, context, record)
            outcome = outcome or await self._if_awaited(inquiry, reading, context, record)
            outcome = outcome or await self._if_at_request(inquiry, reading, context, record)
            outcome = outcome or await self._if_at_approval(inquiry, reading, context, record)
        except Exception as error:
            outcome = _failure(error, record)
        outcome = outcome or await self._each_served(inquiry, reading, context, record)
        for reply in (outcome.reply, *outcome.reply.then):
            tell_apart(reply, self._topic(inquiry, record), inquiry.choices)
        return outcome

    async def _if_only_files(
        self, inquiry: Inquiry, context: Context, record: TurnRecord
    ) -> Outcome | None:
        """With no words, nothing is answered: a form or a question goes on waiting."""
        if inquiry.text != ONLY_FILES:
            return None
        if form := await self.waiting.still_unconfirmed(inquiry):
            text = say("picture.form_waits")
            return Outcome(Reply(text=text, agent=DESK, private=True, action=form))
        if inquiry.pictured and not inquiry.awaited and context.agent in (None, QUESTION):
            return await self._about_pictures(inquiry, context, record)
        record.agent, record.status = DESK, "offered"
        choices = [inquiry.awaited] if inquiry.awaited else []
        return Outcome(Reply(text=say("chat.file_kept"), agent=DESK, choices=choices))

    async def _about_pictures(
        self, inquiry: Inquiry, context: Context, record: TurnRecord
    ) -> Outcome:
        """Only titles and buttons, since a picture's words may be anybody's."""
        said = [inquiry.text.removeprefix(ONLY_FILES), inquiry.pictured]
        # The first gives a ticket its subject, and "what is this?" makes a poor one.
        text = "\n".join(said if inquiry.request.reports_trouble else reversed(said)).strip()
        apart = Context(caller=context.caller)
        reading = await asyncio.to_thread(self.reader.read_locally, text, apart)
        chances: dict[str, float] = {}
        for request in reading.requests:
            chances |= {n: max(p, chances.get(n, 0)) for n, p in request.chances.items()}
        likeliest = dict(sorted(chances.items(), key=lambda item: -item[1]))
        guess = replace(inquiry, request=Request(text=text, agent=QUESTION, chances=likeliest))
        outcome = await self.offers.only_offers(guess, record)
        record.intent, record.memo = None, {**(record.memo or {}), PICTURED: text}
        return outcome

    async def _if_at_form(
        self, inquiry: Inquiry, reading: Reading, context: Context, record: TurnRecord
    ) -> Outcome | None:
        """Words that fill in or correct the form that waits."""
        first = reading.requests[0]
        if context.is_invoked or context.pressed(inquiry.text):
            return None
        if first.method in ("syntax", "corrected"):
            return None
        if not (form := await self.waiting.still_unconfirmed(inquiry)):
            return None
        change: Change | Reply | None = Change(first)
        # Another system has another user name, so there a typed option is not enough.
        if first.method not in ("button", "answer") or (first.intent and first.intent.systems):
            change = await FormChanges(self.reader).read(form, inquiry, first, context)
        if not isinstance(change, Change):
            return Outcome(change) if change else None
        async with self.waiting.replacing(inquiry, form):
            outcome = await self._served(replace(inquiry, request=change.request), context, record)
        record.method = "answer"
        if outcome.reply.action and change.lead:
            outcome.reply.text = f"{change.lead} {outcome.reply.text}"
        outcome.reply.choices += change.choices
        return outcome

    async def _if_awaited(
        self, inquiry: Inquiry, reading: Reading, context: Context, record: TurnRecord
    ) -> Outcome | None:
        """The words that a button waits for. Whichever way they are read, the other is offered."""
        awaited, first = inquiry.awaited, reading.requests[0]
        if awaited is None or first.method == "button":
            return None
        as_answer = with_words(awaited, inquiry.text)
        only_adds = await only_gives_a_detail(self.reader, inquiry.text, reading)
        is_answer = all(may_answer(awaited, one, only_adds=only_adds) for one in reading.requests)
        is_question = first.intent and first.intent.name == QUESTION and "?" in inquiry.text
        # A year or an amount makes an answer sound like a question about data.
        is_data = first.intent and first.intent.name == "data" and not only_adds
        is_to_technician = "number" in awaited.arguments or "?" in inquiry.text
        if is_question or (is_data and is_to_technician) or not is_answer:
            requests = [about_its_ticket(awaited, request) for request in reading.requests]
            reading = replace(reading, requests=requests)
            outcome = await self._each_served(inquiry, reading, context, record)
            if not is_answer or record.status == "answered":
                is_missed = record.status in ("unanswered", "offered")
                outcome.reply.choices += as_answer_after_all(
                    awaited, first, inquiry.text, is_missed=is_missed
                )
                return outcome
            record.status = "answered"
        pressed = await self.reader.read_press(as_answer, context)
        request = replace(pressed, text=inquiry.text)
        outcome = await self._served(replace(inquiry, request=request), context, record)
        record.method = "answer"
        outcome.reply.choices += other_reading(awaited, first, inquiry.text)
        return outcome

    async def _if_at_request(
        self, inquiry: Inquiry, reading: Reading, context: Context, record: TurnRecord
    ) -> Outcome | None:
        """Words that take back or amend the request that has just been sent or shown."""
        first, *others = reading.requests
        card = waiting_request_in(inquiry.latest)
        if (
            not card
            or any(one.tool for one in others)
            or first.method not in ("classifier", "model")
        ):
            return None
        remark = await remark_in(self.reader, inquiry.text)
        if not (meant := second_thoughts(card, first, remark)):
            return None
        request = replace(await self.reader.read_press(meant, context), text=inquiry.text)
        outcome = await self._served(replace(inquiry, request=request), context, record)
        record.method = "answer"
        outcome.reply.choices += other_reading(meant, first, inquiry.text)
        return outcome

    async def _if_at_approval(
        self, inquiry: Inquiry, reading: Reading, context: Context, record: TurnRecord
    ) -> Outcome | None:
        """That card came unasked, so words are for the requester only if they mean nothing else."""
        first, remark = reading.requests[0], approvers_remark(inquiry.latest, inquiry.text)
        if not remark or context.is_invoked or first.method == "button":
            return None
        outcome = await self._each_served(inquiry, reading, context, record)
        if record.status == "unanswered" and not (first.reports_trouble or outcome.reply.then):
            request = replace(await self.reader.read_press(remark, context), text=inquiry.text)
            record.status = "answered"
            outcome = await self._served(replace(inquiry, request=request), context, record)
            record.method = "answer"
            outcome.reply.choices += other_reading(remark, first, inquiry.text)
        elif record.status in ("unanswered", "offered"):
            outcome.reply.choices.append(remark)
        return outcome

    def _topic(self, inquiry: Inquiry, record: TurnRecord) -> str:
        """The latest words that were typed and state something."""
        said = [(t.question, t.record) for t in inquiry.history if t.question and t.record]
        for text, read in reversed([*said, (inquiry.text, record)]):
            intent = self.reader.training.intents.get(read.intent or "")
            if read.method != "button" and not (intent and intent.is_chatter):
                return text
        return ""

    async def _each_served(
        self, inquiry: Inquiry, reading: Reading, context: Context, record: TurnRecord
    ) -> Outcome:
        first, *others = reading.requests
        outcome = await self._served(replace(inquiry, request=first), context, record)
        if not (others or context.is_invoked):
            leave_way_on(outcome.reply, record, inquiry)
        for part, request in enumerate(others, 1):
            also = TurnRecord(DESK, "desk")
            later = replace(inquiry, request=request, part=part, on_delta=None)
            reply = (await self._served(later, context, also)).reply
            if request.text != inquiry.text:
                wrote = say("turn.also_wrote", text=plain(request.text))
                reply.text = f"{wrote}\n\n{reply.text}"
            outcome.reply.then.append(reply)
            record.include(also)
        return replace(outcome, facts=reading.facts)

    async def _served(self, inquiry: Inquiry, context: Context, record: TurnRecord) -> Outcome:
        request = replace(inquiry.request, pictured=inquiry.pictured)
        inquiry = replace(inquiry, request=request)
        _note(request, record)
        try:
            if inquiry.pictured and request.intent and request.intent.name in _LEAVE_IT_TO_PICTURES:
                return await self._about_pictures(inquiry, context, record)
            if not (request.intent and request.intent.served_by == "desk"):
                return await self._by_agent(inquiry, context, record)
            served = await self.own_replies[request.intent.name](inquiry, record)
            if not isinstance(served, Onward):
                return Outcome(served)
            pressed = await self.reader.read_press(served.choice, context)
        except Exception as error:
            return _failure(error, record)
        noted = record.memo
        outcome = await self._served(replace(inquiry, request=pressed), context, record)
        if noted:  # The agent's own memo must not take the place of the desk's.
            record.memo = {**(record.memo or {}), **noted}
        if not request.intent.is_chatter:
            record.intent = request.intent.name
        outcome.reply.text = f"{served.lead}\n\n{outcome.reply.text}".strip()
        return outcome

    async def _by_agent(self, inquiry: Inquiry, context: Context, record: TurnRecord) -> Outcome:
        request = inquiry.request
        if not context.is_invoked and (known := await self.outages.known(inquiry, record)):
            return Outcome(known)
        if context.agent:
            return await self.runner.run(inquiry, record)
        is_clear = request.intent is not None or (request.is_sure and request.agent != DESK)
        if is_clear and request.agent != QUESTION:
            return await self.runner.run(inquiry, record)
        outcome = await self.offers.reply(inquiry, record)
        if inquiry.pictured and record.status in ("offered", "unanswered"):
            return await self._about_pictures(inquiry, context, record)
        return outcome

    def _context(self, inquiry: Inquiry, agent_type: str | None) -> Context:
        return Context(
            caller=inquiry.caller,
            earlier=earlier_in(inquiry.history),
            choices=inquiry.choices,
            alternatives=alternatives_in(inquiry.latest),
            is_at_form=unconfirmed_form(inquiry.latest) is not None,
            catalog_form=catalog_form_in(inquiry.latest),
            blank_form=blank_form_in(inquiry.latest),
            facts=inquiry.facts,
            agent=agent_type or self.only_agent,
            is_invoked=agent_type is not None,
            continued=partial(self._continued, inquiry.history),
        )

    def _continued(self, history: Sequence[PastTurn], text: str) -> list[str]:
        fits: dict[str, bool] = {}
        for record in (turn.record for turn in reversed(history)):
            if record and record.memo and record.agent not in fits:
                known = record.agent in self.registry.agent_types()
                agent = self.registry.resolve(record.agent) if known else None
                fits[record.agent] = isinstance(agent, FollowsUp) and agent.continues(
                    text, record.memo
                )
        return [agent for agent, fit in fits.items() if fit]


def _note(request: Request, record: TurnRecord) -> None:
    record.agent, record.confidence = request.agent, request.confidence
    record.method = "follow_up" if request.is_follow_up else request.method
    record.intent = request.intent.name if request.intent else None
    if request.chances:
        record.chances = {"intents": {name: round(p, 3) for name, p in request.chances.items()}}


def _failure(error: Exception, record: TurnRecord) -> Outcome:
    if isinstance(error, DeskhandError):
        reason = str(error)
    elif isinstance(error, TimeoutError):
        reason = say("turn.too_slow")
    else:
        log.error("The turn of agent %s failed", record.agent, exc_info=error)
        reason = say("turn.failed")
    record.status = "failed"
    reply = Reply(text=plain(reason), agent=record.agent, kind="error", choices=[OFFER_TICKET])
    retryable = isinstance(error, UnavailableError) or record.model_down
    return Outcome(reply, {"error": reason, "retryable": retryable})
