"""Words typed just below the card of a request that waits, which go on about that request."""

from deskhand.core.clock import now
from deskhand.core.reading import FORGET, NO, QUESTION, RAISE_PRIORITY, REMEMBER, Request
from deskhand.core.reply import ActionView, Choice, Reply
from deskhand.core.sentences import say
from deskhand.desk.actions.cards import REMARK_INTENT, WORDS
from deskhand.understanding.dates import days_in
from deskhand.understanding.names import named_in
from deskhand.understanding.remarks import Remark

_WITHDRAW = "withdraw_request"
_MAY_WITHDRAW_FROM = 0.02
_DAY_WORDS = 4


def waiting_request_in(latest: Reply | None) -> ActionView | None:
    """The caller's own request, if that is what they have before them."""
    card = latest.action if latest else None
    return card if card and "change" in card.verbs else None


def approvers_remark(latest: Reply | None, words: str) -> Choice | None:
    """These words as a reason or a question, if somebody else's request is before them."""
    if not (latest and latest.action and "reject" in latest.action.verbs):
        return None
    label = say("request.as_remark")
    return Choice(
        label=label,
        message=say("button.about_message", button=label, topic=" ".join(words.split())[:80]),
        intent=REMARK_INTENT,
        arguments={"action": latest.action.id, WORDS: words},
    )


def second_thoughts(card: ActionView, request: Request, remark: Remark) -> Choice | None:
    """A new form would order it twice, and "all right" would sound as if it were withdrawn."""
    if _takes_back(card, request):
        intent = _WITHDRAW
    elif _amends(request, remark):
        intent = "change_request"
    else:
        return None
    return Choice(label="", message="", intent=intent, arguments={"action": card.id})


def _takes_back(card: ActionView, request: Request) -> bool:
    name = request.intent.name if request.intent else None
    # "Forget the laptop" sounds as if it were about the desk's memory, or an order for one.
    may_withdraw = request.chances.get(_WITHDRAW, 0) >= _MAY_WITHDRAW_FROM
    if name == FORGET or (may_withdraw and name in (None, card.tool)):
        asked_for = " ".join(map(str, [card.title, *card.arguments.values()]))
        things = " ".join([request.mentions.thing, *request.mentions.refused])
        return bool(named_in(things, ["", asked_for]))
    return name == NO


def _amends(request: Request, remark: Remark) -> bool:
    intent = request.intent
    if (intent.name if intent else next(iter(request.chances), None)) == RAISE_PRIORITY:
        return not (request.mentions.ticket or request.mentions.thing)
    # A bare day sounds like a follow-up to a question.
    is_day = len(request.text.split()) <= _DAY_WORDS and any(days_in(request.text, now().date()))
    if (remark == "new_matter" and not (is_day and not request.tool)) or "?" in request.text:
        return False
    if intent is None or intent.name == REMEMBER:
        return True
    return intent.agent in (QUESTION, "data") or intent.name.startswith("request_")
