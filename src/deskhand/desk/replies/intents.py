"""The intents that the desk serves by itself. Their examples are in the files beside this."""

from functools import partial
from typing import Any

from deskhand.core.examples import examples_for
from deskhand.core.reading import EMERGENCY, FALSE_ALARM, NO, YES, Intent
from deskhand.core.sentences import say
from deskhand.desk.actions.cards import ANSWER_INTENT, REMARK_INTENT
from deskhand.desk.replies.emergencies import kinds
from deskhand.settings.incidents import EmergenciesSettings


def desk_intents(emergencies: EmergenciesSettings) -> list[Intent]:
    chatter = partial(_intent, is_chatter=True)
    answer = partial(chatter, interrupts=True)
    return [
        chatter("small_talk", "Greets, or asks what the desk can do"),
        chatter("thanks", "Thanks or says goodbye", family="content"),
        answer("helped", "Says that the problem is solved", family="content"),
        answer("did_not_help", "Says that the answer didn't help"),
        answer("start_over", "Wants to start the conversation afresh"),
        answer(YES, "Agrees to what was offered"),
        answer(NO, "Declines or cancels what was offered"),
        answer("affects_me", "Says that a known outage affects them too"),
        answer("rate_ticket", "Says, by a button, how the help with a ticket was"),
        answer(FALSE_ALARM, "Takes back an emergency"),
        _intent(
            "outage_status",
            "Asks about known outages",
            title=say("offer.outage_status"),
            interrupts=True,
        ),
        _intent(
            "check_request",
            "Asks how their own order or request stands",
            title=say("offer.check_request"),
            family="status",
        ),
        _intent(
            "withdraw_request", "Withdraws their own order", title=say("offer.withdraw_request")
        ),
        _intent(
            "change_request",
            "Wants to change their own order or request",
            title=say("request.change"),
        ),
        _intent(ANSWER_INTENT, "Answers an approver's question"),
        _intent(REMARK_INTENT, "Writes to somebody whose request they are to approve"),
        _intent(
            "list_approvals",
            "Wants to see, approve or reject other people's requests",
            title=say("offer.list_approvals"),
        ),
        *(
            Intent(
                name=f"{EMERGENCY}_{name}",
                family=EMERGENCY,
                title=kind.title,
                description=f"Reports an emergency that has happened: {kind.title.lower()}",
                examples=[
                    *examples_for(f"{EMERGENCY}_{name}"),
                    *emergencies.examples.get(name, ()),
                ],
            )
            for name, kind in kinds().items()
        ),
    ]


def _intent(name: str, description: str, **options: Any) -> Intent:
    return Intent(name=name, description=description, examples=examples_for(name), **options)
