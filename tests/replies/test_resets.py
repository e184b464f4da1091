"""A reset is for the system and the person that were named, or there is no form."""

import pytest

from support.running_desk import ADMIN

pytestmark = pytest.mark.xdist_group("tests/replies")


@pytest.mark.parametrize(
    ("message", "system"),
    [
        ("Please reset my Workday password", "Workday"),
        ("I need a new password for Jira", "Jira"),
        ("SAP works, please reset my Workday password", "Workday"),
        ("Can you unlock my Concur account?", "Concur"),
    ],
)
def test_a_system_that_the_desk_lacks_is_not_the_nearest_one(me, message, system):
    reply = me.say(message)

    assert reply["action"] is None
    assert f"I can’t do that for “{system}”" in reply["text"]
    [ticket] = [choice for choice in reply["choices"] if choice["intent"] == "create_ticket"]
    assert system in me.say(ticket["message"])["action"]["arguments"]["subject"]


@pytest.mark.parametrize(
    "message",
    [
        "Maya Raman has forgotten her SAP password, please reset it",
        "Could you reset the Windows password of our new intern?",
        "Unlock Colin Osei's SAP account",
    ],
)
def test_an_employee_gets_no_form_for_somebody_else(me, message):
    reply = me.say(message)

    assert reply["action"] is None
    assert "your own accounts" in reply["text"]


def test_the_service_desk_gets_the_named_persons_form(desk):
    form = desk.person(ADMIN).say("Maya Raman has forgotten her SAP password, please reset it")

    assert form["action"]["arguments"] == {"username": "MANAGER"}
    assert "This is for **Maya Raman**" in form["text"]


def test_an_unknown_person_is_never_the_asker(desk):
    form = desk.person(ADMIN).say("Could you reset the Windows password of our new intern?")

    assert form["action"]["arguments"] == {}
    assert "Adam" not in form["text"]


def test_ones_own_form_names_its_person_too(me):
    assert "This is for **Emma Lindqvist**" in me.say("Reset my SAP password")["text"]


@pytest.mark.parametrize(("name", "username"), [("Sofia", None), ("Sofia Fischer", "sofischer")])
def test_a_first_name_is_not_enough_from_who_may_ask_for_anybody(desk, name, username):
    form = desk.person(ADMIN).say(f"reset the Windows password of {name}")["action"]

    assert form["arguments"].get("username") == username


@pytest.mark.parametrize(
    "message",
    [
        "My SAP password is fine but I have forgotten my Windows password",
        "I know my Windows password, but I forgot my SAP password",
    ],
)
def test_where_each_of_two_systems_may_be_meant_it_asks_which(me, message):
    reply = me.say(message)

    assert reply["action"] is None
    assert {"reset_password", "reset_sap_password"} <= {c["intent"] for c in reply["choices"]}


@pytest.mark.parametrize(
    "message",
    [
        "I'm sitting at my laptop and I need my SAP password reset",
        "I use SAP daily, please reset my old password",
    ],
)
def test_what_is_named_in_passing_is_no_second_system(me, message):
    assert me.say(message)["action"]["tool"] == "reset_sap_password"
