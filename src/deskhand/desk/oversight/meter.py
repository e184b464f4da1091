"""Keeps the console's figures, in the transaction of whatever they count."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import Connection

from deskhand.core.clock import now
from deskhand.core.reading import OPEN_ARTICLE
from deskhand.core.reply import ActionState, Reply
from deskhand.store import gaps, messages, tallies, visits
from deskhand.store.actions import Action
from deskhand.store.messages import Rating, StoredMessage
from deskhand.store.tallies import Tally
from deskhand.store.turns import TurnRecord
from deskhand.store.visits import Outcome, Visit

SPEED_LIMITS = (50, 100, 250, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 60_000)
"""A turn is counted under the first of these milliseconds that it keeps to, or else under ""."""
OFFERS_SEARCHED = 20

_OF_ACTION: dict[ActionState, Outcome] = {
    ActionState.AWAITING_APPROVAL: "unconfirmed",
    ActionState.RUNNING: "unconfirmed",
    ActionState.SUCCEEDED: "resolved",
    ActionState.FAILED: "abandoned",
    ActionState.EXPIRED: "abandoned",
}


@dataclass(frozen=True)
class Meter:
    idle: timedelta
    model_of: Callable[[str], str]
    """The name of an agent's chat model."""

    def count_turn(
        self, connection: Connection, question: StoredMessage, reply: Reply, record: TurnRecord
    ) -> None:
        """The reply has been stored."""
        assert reply.conversation_id
        assert reply.message_id
        counts = self._advance_visit(connection, reply.conversation_id, question, reply, record)
        tallies.add(connection, [*counts, *self._work(now().date(), reply, record)])
        if record.status == "unanswered" or record.status == "offered":
            reason = record.status
            gaps.add(connection, reply.conversation_id, reply.message_id, question.id, reason)
        elif record.intent == OPEN_ARTICLE and reply.citations:
            _note_opened(connection, reply.conversation_id, reply.citations[0].source)

    def _advance_visit(
        self,
        connection: Connection,
        conversation_id: str,
        question: StoredMessage,
        reply: Reply,
        record: TurnRecord,
    ) -> list[Tally]:
        visit = visits.at(connection, conversation_id, now())
        if visit and question.created_at - visit.last_at <= self.idle:
            outcome = _after_turn(visit.outcome, reply, record)
            # A success is final, so whatever they ask next is counted by itself.
            if visit.outcome != "resolved" or outcome == "resolved":
                return _change(connection, visit._replace(last_at=now()), outcome)
        outcome = _after_turn("unconfirmed", reply, record)
        visit = Visit(conversation_id, question.id, question.created_at, now(), outcome)
        visits.add(connection, visit)
        return [Tally(visit.started_at.date(), "visits", "", outcome)]

    def _work(self, day: date, reply: Reply, record: TurnRecord) -> list[Tally]:
        limit = next((limit for limit in SPEED_LIMITS if record.milliseconds <= limit), "")
        # Opening an offered article is the person's pick, and no answer of the desk's.
        is_pick = record.intent == OPEN_ARTICLE and reply.citations
        counts = [
            Tally(day, "turns", record.agent, "opened" if is_pick else record.status),
            Tally(day, "speed", record.agent, str(limit)),
        ]
        for agent, (tokens_in, tokens_out) in record.tokens_by_agent.items():
            model = self.model_of(agent)
            counts.append(Tally(day, "input_tokens", agent, model, tokens_in))
            counts.append(Tally(day, "output_tokens", agent, model, tokens_out))
        return counts


def rate(
    connection: Connection, conversation_id: str, message_id: int, rating: Rating, comment: str
) -> None:
    """Store a rating of a reply, in place of any earlier one."""
    rated = messages.get(connection, conversation_id, message_id)
    if rated is None or rated.reply is None:
        return
    messages.rate(connection, conversation_id, message_id, rating, comment)
    if rated.feedback == rating:
        return
    count = Tally(rated.created_at.date(), "feedback", rated.reply.agent, rating)
    taken_back = [count._replace(detail=rated.feedback, amount=-1)] if rated.feedback else []
    tallies.add(connection, [count, *taken_back])
    outcome: Outcome = "resolved" if rating == "up" else "abandoned"
    _settle(connection, conversation_id, rated.created_at, outcome)
    if rating == "up":
        gaps.take_back(connection, conversation_id, message_id)
    elif rated.reply_to and not gaps.exists(connection, conversation_id, message_id):
        gaps.add(connection, conversation_id, message_id, rated.reply_to, "rated_down")


def count_action(connection: Connection, action: Action, *, opens_ticket: bool) -> None:
    """The action has moved to its present state."""
    if opens_ticket and action.state is ActionState.SUCCEEDED:
        count_hand_off(connection, action)
    elif outcome := _OF_ACTION.get(action.state):
        # Another form that fails or lapses takes nothing from a success.
        visit = visits.at(connection, action.conversation_id, action.created_at)
        if visit and visit.outcome != "resolved":
            tallies.add(connection, _change(connection, visit, outcome))


def count_hand_off(connection: Connection, action: Action) -> None:
    _settle(connection, action.conversation_id, action.created_at, "handed_off")


def _note_opened(connection: Connection, conversation_id: str, source: str) -> None:
    """On the latest question for which this article was offered."""
    for gap in gaps.offers_in(connection, conversation_id, OFFERS_SEARCHED):
        offer = messages.get(connection, conversation_id, gap.message_id)
        if offer and offer.reply and source in (one.source for one in offer.reply.related):
            gaps.set_opened(connection, gap.id, source)
            return


def _after_turn(before: Outcome, reply: Reply, record: TurnRecord) -> Outcome:
    shows_form = reply.action is not None and reply.action.state is ActionState.PROPOSED
    if record.status == "offered":
        return "offered"
    if record.status != "answered" or shows_form:
        return "abandoned"
    # "Thanks" and "never mind" get a reply too, but it is no new attempt to help.
    return "unconfirmed" if record.steps or reply.generated or reply.citations else before


def _settle(connection: Connection, conversation_id: str, at: datetime, outcome: Outcome) -> None:
    if visit := visits.at(connection, conversation_id, at):
        tallies.add(connection, _change(connection, visit, outcome))


def _change(connection: Connection, visit: Visit, outcome: Outcome) -> list[Tally]:
    # A person has the work now, whatever else goes well.
    outcome = visit.outcome if visit.outcome == "handed_off" else outcome
    visits.save(connection, visit._replace(outcome=outcome))
    if outcome == visit.outcome:
        return []
    day = visit.started_at.date()
    return [Tally(day, "visits", "", visit.outcome, -1), Tally(day, "visits", "", outcome)]
