"""Vague, double and urgent messages, lock-outs and outages, as they look in Teams."""

import pytest
from starlette.responses import JSONResponse

from support.loopback import wait_until
from support.teams_service import refusal

pytestmark = pytest.mark.xdist_group("teams")


@pytest.fixture
def at_service_desk(desk, newcomer):
    def meet():
        member = newcomer()
        desk.change_person(member.row["email"], groups="staff;service-desk")
        return member

    return meet


def test_a_vague_message_offers_the_persons_accounts(user):
    user.say("pasword not wrking")
    form = user.choose(*user.private.button("SAP"))
    assert f"sap:{form.inputs['username']['value']}" in user.row["accounts"]


def test_a_second_request_in_a_group_is_answered_in_private(teams, user, settle):
    group = teams.chat("groupChat", user)
    assert "[1]" in user.say("What is the password policy? Also order me a new phone", group).text
    assert user.private.shows("phone").inputs
    settle()
    assert "the rest in our private chat" in group.messages[-1].text
    assert not any(message.inputs for message in group.messages)


@pytest.mark.parametrize(
    "place", [{"channel": {"id": "19:a", "type": "shared"}}, {"meeting": {"id": "m1"}}]
)
def test_where_other_organisations_may_read_the_answer_is_private(teams, user, place):
    group, data = teams.chat("groupChat", user), {"tenant": {"id": teams.tenant_id}} | place
    assert "private chat" in user.say("What is the password policy?", group, channelData=data).text
    assert user.private.shows("[1]")


@pytest.mark.parametrize(("kind", "size"), [("groupChat", 1), ("channel", 600)])
def test_in_a_group_with_a_guest_the_answer_is_private(teams, desk, user, kind, size):
    staff, question = [user] * size, "What is the password policy?"
    assert "[1]" in user.say(question, teams.chat(kind, *staff)).text

    with_guest = teams.chat(kind, *staff, teams.user(desk, "a-visitor", userRole="guest"))
    assert "private chat" in user.say(question, with_guest).text
    assert user.private.shows("[1]")


@pytest.mark.parametrize(
    "fault", [JSONResponse({}), refusal(429, "Throttled", headers={"Retry-After": "600"})]
)
def test_if_teams_wont_say_who_is_in_a_group_the_answer_is_private(teams, user, fault):
    group = teams.chat("groupChat", user)
    teams.roster_faults[group.id] = fault
    assert "private chat" in user.say("What is the password policy?", group).text


def test_a_locked_out_persons_password_goes_only_to_whoever_approves(
    teams, desk, user, newcomer, at_service_desk, settle, is_kept
):
    manager, approver, bystander = newcomer(), at_service_desk(), at_service_desk()
    desk.change_person(user.row["email"], manager=manager.row["email"])
    manager.press(manager.say(f"Reset the SAP password of {user.row['email']}"), "Confirm")
    request = approver.private.shows("verify who they are")
    same_request = bystander.private.shows("verify who they are")

    group = teams.chat("groupChat", approver, manager)
    assert "private chat" in approver.press(request, "Approve", chat=group)
    assert "own request" in manager.press(request, "Approve")
    approver.press(request, "Approve")
    ready = approver.private.shows("password is ready")
    assert not manager.secret_behind(ready)
    secret = approver.secret_behind(ready)
    bystander.press(same_request, "Approve")
    assert "was approved by" in same_request.text

    manager.private.shows("is reset")
    user.private.shows("password")
    settle()
    others = [group, *(person.private for person in (manager, user, bystander))]
    assert not any("Show the password" in m.buttons for chat in others for m in chat.messages)
    assert secret not in str([m.activity for chat in teams.chats.values() for m in chat.messages])
    assert not is_kept(secret)


def test_an_outage_is_posted_joined_in_a_group_and_cleared(teams, user, at_service_desk):
    technician, group = at_service_desk(), teams.chat("groupChat", user)
    technician.press(technician.say("Post an incident: Workday is down"), "Confirm")
    technician.private.shows("Posted incident")

    assert "known incident" in user.say("workday gives me an error", group).text
    user.choose(*group.button("Affects me too"))
    technician.press(technician.say("Close the incident"), "Confirm")

    user.private.shows("All clear")


def test_an_emergency_in_a_group_is_answered_and_alerted_in_private(teams, user, at_service_desk):
    guard, group = at_service_desk(), teams.chat("groupChat", user)
    guard.say("Hello")

    user.say("My laptop was stolen on the train", group)

    user.private.shows("What to do now")
    assert wait_until(lambda: [m for m in user.private.messages if m.inputs])
    guard.private.shows("stolen on the train")
