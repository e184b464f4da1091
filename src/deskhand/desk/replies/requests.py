"""Following, changing, withdrawing and approving a request: each shows its card, for a press."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.core.markdown import plain
from deskhand.core.reading import DESK, NO
from deskhand.core.reply import ActionState, Choice, Reply
from deskhand.core.sentences import say
from deskhand.desk.actions.approvers import Holders
from deskhand.desk.actions.cards import answer_button, for_approver, for_requester, remark_button
from deskhand.desk.actions.service import Actions
from deskhand.desk.inquiry import Inquiry, Onward, Serve
from deskhand.desk.replies.remarks import Remarks
from deskhand.desk.replies.waiting import with_words
from deskhand.store import actions
from deskhand.store.actions import Action
from deskhand.store.database import Database
from deskhand.store.turns import TurnRecord
from deskhand.understanding.names import named_in

MOST_LISTED = 8
_WAITING = (ActionState.AWAITING_APPROVAL, ActionState.APPROVED)
_DECIDED = (ActionState.REJECTED, ActionState.SUCCEEDED, ActionState.EXPIRED)


@dataclass(frozen=True)
class Requests:
    database: Database
    actions: Actions

    def replies(self) -> dict[str, Serve]:
        return {
            **Remarks(self.actions).replies(),
            "check_request": self._check,
            "withdraw_request": self._withdraw,
            "change_request": self._change,
            "list_approvals": self._approvals,
        }

    async def _check(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        waiting = await self._own(inquiry, _WAITING)
        decided = [action for action in await self._own(inquiry, _DECIDED) if action.approval]
        meant = _meant(inquiry, waiting) or _meant(inquiry, decided)[-1:]
        card = inquiry.latest.action if inquiry.latest else None
        if card and not (_names_a_thing(inquiry) or inquiry.request.mentions.ticket):
            if "approve" in card.verbs and not (meant and "?" in inquiry.text):
                its = replace(inquiry.request, arguments={"action": card.id})
                return await self._approvals(replace(inquiry, request=its), record)  # A verdict.
            # "It" is the request before them, though others may wait.
            meant = [a for a in _meant(inquiry, [*waiting, *decided]) if a.id == card.id] or meant
        if not meant and waiting and _names_a_thing(inquiry):
            return _which(
                say("request.not_by_that_name"), waiting, "check_request", _show_tickets()
            )
        if not meant:
            lead = "" if inquiry.request.mentions.ticket else say("request.none_waits")
            return Onward(_about(inquiry, "check_ticket_status"), lead)
        if len(meant) > 1:
            return _which(say("request.which_to_check"), meant, "check_request")
        reply = await self._card(inquiry, meant[0], _standing(meant[0]))
        reply.choices = [*_buttons(meant[0]), _show_tickets()]
        return reply.model_copy(update={"agent": meant[0].agent})

    async def _change(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        waiting = await self._own(inquiry, [ActionState.AWAITING_APPROVAL])
        form = inquiry.latest.action if inquiry.latest else None
        unsent = await self._own(inquiry, [ActionState.PROPOSED])
        if shown := [action for action in unsent if form and action.id == form.id]:
            return await self._card(inquiry, shown[0], say("request.change_in_the_form"))
        # What it names may be what is wanted instead, so a lone request is shown whatever it is.
        meant = _meant(inquiry, waiting) or waiting
        if not meant or inquiry.request.mentions.ticket:
            record.status = "offered"
            comment = _about(inquiry, "comment_on_ticket", say("request.comment_instead"))
            text = say("request.none_to_change")
            choices = [*_new_request(inquiry), comment, _show_tickets()]
            return Reply(text=text, agent=DESK, private=True, choices=choices)
        if len(meant) > 1:
            return _which(say("request.which_to_change"), meant, "change_request")
        text = say("request.press_to_change", title=plain(meant[0].title))
        card = await self._card(inquiry, meant[0], text)
        return card.model_copy(update={"choices": _new_request(inquiry)})

    async def _withdraw(self, inquiry: Inquiry, record: TurnRecord) -> Reply | Onward:
        form = inquiry.latest.action if inquiry.latest else None
        unsent = [
            a for a in await self._own(inquiry, [ActionState.PROPOSED]) if form and a.id == form.id
        ]
        if _meant(inquiry, unsent):
            return Onward(_about(inquiry, NO))
        if inquiry.request.mentions.ticket:
            return Onward(_about(inquiry, "close_ticket"))
        waiting = await self._own(inquiry, _WAITING)
        if not (meant := _meant(inquiry, waiting)):
            record.status = "offered"
            close = _about(inquiry, "close_ticket", say("ticket.close"))
            if waiting and _names_a_thing(inquiry):
                return _which(say("request.not_by_that_name"), waiting, "withdraw_request", close)
            text = say("request.none_to_withdraw")
            return Reply(text=text, agent=DESK, private=True, choices=[close, _show_tickets()])
        if form and not _names_a_thing(inquiry):
            meant = [action for action in meant if action.id == form.id] or meant
        if len(meant) > 1:
            return _which(say("request.which_to_withdraw"), meant, "withdraw_request")
        text = say("request.press_to_withdraw", title=plain(meant[0].title))
        return await self._card(inquiry, meant[0], text)

    async def _approvals(self, inquiry: Inquiry, _record: TurnRecord) -> Reply:
        """One card for each request that waits for them to decide, answer or confirm."""
        caller = inquiry.caller
        waiting = await self.database.read(actions.in_states, [ActionState.AWAITING_APPROVAL])
        held = [a for a in waiting if a.requester_id != caller.id and Holders.of(a).include(caller)]
        meant = _meant(inquiry, held) or held
        shown = inquiry.latest.action if inquiry.latest else None
        cards = [
            await self._card(inquiry, action, for_approver(action, may_decide=True))
            for action in meant[:MOST_LISTED]
        ]
        if len(cards) == 1:
            cards[0].choices = [remark_button(meant[0])]
        elif cards:
            lead = say("request.wait_for_you", count=len(meant))
            if len(meant) > MOST_LISTED:
                lead += " " + say("request.oldest", shown=MOST_LISTED, total=len(meant))
            cards[0].text = f"{lead}\n\n{cards[0].text}"
        for action, card in zip(meant, cards, strict=False):
            # Words typed below a card may decide on it, and give the reason.
            if shown and shown.id == action.id and inquiry.request.method != "button":
                card.text += "\n\n" + say("waiting.press_to_decide")
                card.choices = [*card.choices, _to_requester(action, inquiry.text)]
        for own in await self._own(inquiry, _WAITING) if len(meant) == len(held) else ():
            card = await self._card(inquiry, own, _standing(own))
            if card.action and {"answer", "confirm"} & set(card.action.verbs):
                cards.append(card.model_copy(update={"choices": _buttons(own)}))
        if not cards:
            text = say("approval.none_waits")
            return Reply(text=text, agent=DESK, private=True, choices=[_show_tickets()])
        return cards[0].model_copy(update={"then": cards[1:]})

    async def _card(self, inquiry: Inquiry, action: Action, text: str) -> Reply:
        view = (await self.actions.look(inquiry.caller, action.id)).action
        return Reply(text=text, agent=DESK, private=True, action=view)

    async def _own(self, inquiry: Inquiry, states: Sequence[ActionState]) -> list[Action]:
        return await self.database.read(actions.in_states, states, requester_id=inquiry.caller.id)


def _standing(action: Action) -> str:
    return f"**{plain(action.title)}:** {for_requester(action)}"


def _buttons(action: Action) -> list[Choice]:
    is_asked = action.state is ActionState.AWAITING_APPROVAL and Holders.of(action).awaits_answer
    return [answer_button(action)] if is_asked else []


def _to_requester(action: Action, words: str) -> Choice:
    button = with_words(remark_button(action), words)
    return button.model_copy(update={"label": say("request.as_remark")})


def _meant(inquiry: Inquiry, found: Sequence[Action]) -> list[Action]:
    """Those that the button or the words name. Words that name no thing mean any of them."""
    request = inquiry.request
    if action_id := request.arguments.get("action"):
        return [action for action in found if action.id == action_id]
    if request.mentions.ticket:
        return []
    words = {action.id: f"{_named(action)} {_values(action)}" for action in found}
    named = named_in(request.mentions.thing, ["", *words.values()])
    if request.mentions.thing and not named:
        return []
    found = [action for action in found if not named or words[action.id] in named]
    # The rest of the message can name a person. Against a title, "a" or "for" would count.
    askers = {a.id: Holders.of(a).requester_name if a.approval else "" for a in found}
    people = named_in(request.text, ["", *askers.values()])
    return [action for action in found if not people or askers[action.id] in people]


def _names_a_thing(inquiry: Inquiry) -> bool:
    """Then it may still be one that waits, under another word: a "mobile" is a phone."""
    mentions = inquiry.request.mentions
    return bool(mentions.thing) and not (mentions.ticket or inquiry.request.arguments)


def _named(action: Action) -> str:
    who = f"{Holders.of(action).requester_name}: " if action.approval else ""
    return f"{who}{action.title}"


def _values(action: Action) -> str:
    return " ".join(v for v in action.arguments.values() if isinstance(v, str) and len(v) < 40)


def _which(question: str, found: Sequence[Action], intent: str, *others: Choice) -> Reply:
    labels = [
        say("request.choice", position=n, request=_named(a), date=a.created_at)
        for n, a in enumerate(found[:MOST_LISTED], 1)
    ]
    choices = [
        Choice(label=label, message=label, intent=intent, arguments={"action": action.id})
        for label, action in zip(labels, found, strict=False)
    ]
    if len(found) > MOST_LISTED:
        question += " " + say("request.oldest", shown=MOST_LISTED, total=len(found))
    return Reply(text=question, agent=DESK, private=True, choices=[*choices, *others])


def _new_request(inquiry: Inquiry) -> list[Choice]:
    """Wanting another model can mean changing an order, or placing one."""
    likely = [name for name in inquiry.request.chances if name.startswith("request_")]
    return [_about(inquiry, name, say("request.new_instead")) for name in likely[:1]]


def _show_tickets() -> Choice:
    label = say("request.show_tickets")
    return Choice(label=label, message=label, intent="get_my_open_tickets")


def _about(inquiry: Inquiry, intent: str, label: str = "") -> Choice:
    return Choice(label=label, message=label, intent=intent, text=inquiry.text)
