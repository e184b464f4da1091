"""A ticket is about the problem, however the conversation came to it."""

import pytest

from .talk import form_of, labels, opened, press

pytestmark = pytest.mark.xdist_group("tests/tickets")

VPN = "The VPN won't connect from my flat"


@pytest.mark.parametrize(
    "between",
    [
        ["that didn't help"],
        ["I rebooted the router and reinstalled the client, and it's no different"],
        ["It says error 691 after a few seconds", "thanks anyway"],
    ],
)
@pytest.mark.parametrize("asking", ["open a ticket", "No good, please raise a ticket for me"])
def test_the_subject_is_the_problem_and_the_description_has_the_rest(newcomer, between, asking):
    answer = newcomer.say(VPN)
    for message in between:
        newcomer.say(message)

    _, ticket = form_of(newcomer.say(asking))

    assert (ticket["subject"], ticket["category"]) == (VPN, "network")
    title = (answer["citations"] or answer["related"])[0]["title"]
    assert all(words in ticket["description"] for words in (VPN, between[0], title))


def test_a_new_problem_leaves_the_earlier_one_out(newcomer):
    newcomer.say(VPN)

    _, ticket = form_of(newcomer.say("Open a ticket, the colour printer is out of cyan"))

    assert ("VPN" in str(ticket), ticket["category"]) == (False, "printing")


def test_a_greeting_or_a_look_at_ones_tickets_is_no_subject(newcomer):
    newcomer.say("List my open tickets")
    assert "subject" not in form_of(newcomer.say("open a ticket"))[1]

    newcomer.start().say("Good morning to you all. My laptop hinge has snapped.")
    assert form_of(newcomer.say("open a ticket"))[1]["subject"] == "My laptop hinge has snapped"


def test_urgency_before_there_is_a_ticket_opens_an_urgent_one(newcomer):
    newcomer.say(VPN)

    tool, ticket = form_of(newcomer.say("This is urgent, my shift starts in ten minutes"))

    assert (tool, ticket["subject"], ticket["priority"]) == ("create_ticket", VPN, "urgent")
    assert "shift starts" in ticket["description"]


@pytest.mark.parametrize("typed", ["yes", "No", "It's LT-20417", "I did. It jams all the same."])
def test_any_answer_to_a_technician_is_offered_as_the_reply(built_in, newcomer, typed):
    number = opened(newcomer, "Open a ticket: the label printer jams")
    built_in.technician.note(number, "Did you clean the roller? And what is its tag?")

    assert form_of(newcomer.say(typed)) == (
        "comment_on_ticket",
        {"number": number, "comment": typed},
    )


@pytest.mark.parametrize(
    ("typed", "tool"),
    [
        ("a USB-C one from the dock", "comment_on_ticket"),
        ("a 27 inch Philips monitor", "comment_on_ticket"),
        ("the wireless keyboard and mouse", "comment_on_ticket"),
        ("Tableau Desktop", "comment_on_ticket"),
        ("SAP", "comment_on_ticket"),
        ("Dell Latitude 5440", "comment_on_ticket"),
        ("I need a second monitor", "request_hardware"),
        ("please order me a headset", "request_hardware"),
    ],
)
def test_naming_a_thing_answers_a_technician_and_asking_for_it_does_not(
    built_in, newcomer, typed, tool
):
    number = opened(newcomer, "Open a ticket: my desk setup keeps cutting out")
    built_in.technician.note(number, "What is it connected to?")

    assert form_of(newcomer.say(typed))[0] == tool


def test_another_matter_after_an_answer_is_served_and_either_reading_can_be_had(built_in, newcomer):
    number = opened(newcomer, "Open a ticket: the label printer jams")
    built_in.technician.note(number, "Did you clean the roller?")
    answer = newcomer.say("How do I set up the VPN?")
    assert answer["citations"]
    assert form_of(press(newcomer, answer, "Send that as my answer"))[1]["number"] == number

    built_in.technician.note(number, "And the sensor?")
    newcomer.say("cancel")
    built_in.technician.note(number, "Hello?")
    form = newcomer.say("My VPN won't connect")
    assert press(newcomer, form, "It’s about something else")["action"] is None


def test_after_a_closing_only_a_complaint_offers_to_reopen(built_in, newcomer):
    number = opened(newcomer, "Open a ticket: the label printer jams")
    built_in.technician.resolve(number, "New roller.")
    assert newcomer.say("Great, thank you!")["action"] is None

    built_in.technician.note(number, "Tell us if it recurs.")
    tool, arguments = form_of(newcomer.say("It is still not working"))

    assert (tool, arguments["reason"]) == ("reopen_ticket", "It is still not working")


def test_the_samples_own_tickets_tell_their_requesters(built_in):
    built_in.technician.note("1044", "The mailbox is back.")

    assert labels(built_in.person().hears("The mailbox is back.")) == ["Answer"]


@pytest.mark.parametrize("typed", ["change my ticket to high priority", "put my ticket on urgent"])
def test_a_priority_for_ones_ticket_opens_no_other(newcomer, typed):
    newcomer.say("Teams freezes in every call")

    assert form_of(newcomer.say(typed))[0] == "raise_ticket_priority"
