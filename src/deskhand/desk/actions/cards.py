"""What a request's card says besides its fields, and the words for where it stands."""

from deskhand.core.markdown import plain, quoted_plain
from deskhand.core.reply import ActionState, Choice, Detail
from deskhand.core.sentences import say
from deskhand.desk.actions.approvers import Holders
from deskhand.settings.catalog import FOR_WHOM
from deskhand.store.actions import Action

ANSWER_INTENT, REMARK_INTENT = "answer_approver", "write_to_requester"
WORDS = "words"
"""The argument of those intents that holds what was typed."""


def details_of(action: Action, *, for_approver: bool) -> list[Detail]:
    if not action.approval:
        return []
    holders = Holders.of(action)
    lines = [(say("card.asked_by"), holders.requester_name)] if for_approver else []
    if action.arguments.get(FOR_WHOM) != holders.whom:  # Or its field says so already.
        lines.append((say("card.for_whom"), holders.whom))
    lines.append((say("card.approved_by"), ", ".join(given.name for given in holders.given)))
    if action.state is ActionState.AWAITING_APPROVAL:
        since = holders.since or action.created_at
        held = say("card.holder_since", approver=holders.present.name, since=since)
        lines.append((say("card.held_by"), held))
        lines.append((say("card.then"), ", ".join(step.holder.name for step in holders.later)))
    elif action.state is ActionState.REJECTED:
        lines.append((say("card.rejected_by"), holders.decided_by or ""))
    elif holders.replaced_by:
        lines.append((say("card.ended"), say("card.was_changed")))
    elif holders.is_withdrawn:
        lines.append((say("card.ended"), say("card.was_withdrawn")))
    lines += [(remark.label, remark.text) for remark in holders.remarks]
    return [Detail(label=label, value=value) for label, value in lines if value]


def for_requester(action: Action) -> str:
    """Where it stands, for somebody who asks."""
    if action.state is not ActionState.AWAITING_APPROVAL:
        return action.outcome
    holders = Holders.of(action)
    text = say(
        "approval.held_since",
        approver=plain(holders.present.name),
        since=holders.since or action.created_at,
    )
    return f"{text} {action.outcome}" if holders.awaits_answer else text


def for_approver(action: Action, *, may_decide: bool = False) -> str:
    """Where it stands, for somebody who has been asked."""
    holders = Holders.of(action)
    title, requester = plain(action.title), plain(holders.requester_name)
    if action.resumes:
        return action.outcome
    if action.state is ActionState.AWAITING_APPROVAL:
        if not may_decide:
            return say("approval.now_with", approver=plain(holders.present.name))
        if holders.is_change:
            asks = say("approval.asks_again", requester=requester)
        else:
            asks = say("approval.asks", requester=requester)
        return f"{asks} {holders.note}".strip()
    if holders.replaced_by:
        return say("approval.was_changed", title=title, requester=requester)
    if holders.is_withdrawn:
        return say("approval.was_withdrawn", title=title, requester=requester)
    if not (approver := plain(holders.decided_by or "")):
        if action.state is ActionState.EXPIRED:
            return say("approval.has_expired", title=title, requester=requester)
        return say("approval.no_longer_waiting")
    if action.state is ActionState.REJECTED:
        return say("approval.was_rejected", title=title, requester=requester, approver=approver)
    return say("approval.was_approved", title=title, requester=requester, approver=approver)


def with_quote(text: str, words: str) -> str:
    return f"{text}\n\n{quoted_plain(words)}" if words else text


def answer_button(action: Action) -> Choice:
    """With it, what the requester types next is offered as their answer."""
    return Choice(
        label=say("approval.type_answer"),
        message=say("approval.type_answer_message", title=action.title),
        intent=ANSWER_INTENT,
        arguments={"action": action.id},
        takes=WORDS,
    )


def remark_button(action: Action) -> Choice:
    """With it, what the approver types next is offered as a reason or a question."""
    requester = Holders.of(action).requester_name
    return Choice(
        label=say("approval.type_remark"),
        message=say("approval.type_remark_message", title=action.title, requester=requester),
        intent=REMARK_INTENT,
        arguments={"action": action.id},
        takes=WORDS,
    )


def new_secret_button(action: Action) -> Choice:
    """A secret can be lost on its way, and only the one who waits for it can tell."""
    return Choice(
        label=say("action.secret_again"),
        message=say("action.secret_again_message", title=action.title),
        intent=action.tool,
        arguments=action.arguments,
    )
