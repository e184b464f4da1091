"""Words find a request and show its card. Only a press changes it."""

import pytest

from support.running_desk import COLLEAGUE, MANAGER

pytestmark = pytest.mark.xdist_group("tests/replies")


@pytest.fixture
def manager(desk):
    return desk.person(MANAGER)


@pytest.fixture
def ask():
    """Sends a request for approval, and withdraws it after the test."""
    sent = []

    def ask(person, message="I need a new phone"):
        sent.append((person, person.confirm(person.start().say(message))))
        assert sent[-1][1]["action"]["state"] == "awaiting_approval"
        person.start()
        return sent[-1][1]

    yield ask
    for person, request in sent:
        person.press(request, "cancel")


def card(reply):
    action = reply["action"] or {}
    return action.get("id"), action.get("state")


@pytest.mark.parametrize(
    "question",
    ["Has the phone that I ordered been approved yet?", "What became of my request for a phone?"],
)
def test_following_a_request_says_who_holds_it_and_later_how_it_ended(me, manager, ask, question):
    order = ask(me)

    waiting = me.say(question)
    manager.press(order, "reject")
    ended = me.start().say(question)

    assert card(waiting) == card(order)
    assert "Maya Raman" in waiting["text"]
    assert card(ended) == (order["action"]["id"], "rejected")


def test_a_request_called_by_another_word_is_one_press_away(me, ask):
    order = ask(me)

    reply = me.say("Has the mobile that I ordered been approved yet?")

    assert "No such request" not in reply["text"]
    assert card(reply if reply["action"] else me.say(reply["choices"][0]["message"])) == card(order)


def test_withdrawing_shows_the_request_and_waits_for_the_press(me, ask):
    order = ask(me)

    reply = me.say("I no longer want the phone that I ordered, please withdraw it")

    assert card(reply) == card(order)
    assert me.press(reply, "cancel").json()["action"]["state"] == "cancelled"


def test_with_two_requests_the_words_choose_or_the_desk_asks(me, ask):
    phone, reset = ask(me), ask(me, "Reset my Windows password")

    assert card(me.say("Withdraw my request for a phone")) == card(phone)
    question = me.start().say("I want to withdraw a request")

    assert (question["action"], len(question["choices"])) == (None, 2)
    assert card(me.say(question["choices"][1]["message"])) == card(reset)


def test_of_two_requests_the_one_on_the_screen_is_meant(me, ask):
    phone, reset = ask(me), ask(me, "Reset my Windows password")
    me.conversation = reset["conversation_id"]

    assert card(me.say("please withdraw that request")) == card(reset)
    assert card(me.say("Withdraw my request for a phone")) == card(phone)


def test_a_request_for_something_else_is_not_the_one_withdrawn(me, ask):
    ask(me)

    reply = me.say("Please withdraw my order for a standing desk")

    assert reply["action"] is None
    assert "no request by that name" in reply["text"]


def test_nobody_follows_or_withdraws_anothers_request(desk, me, ask):
    ask(me)
    other = desk.person(COLLEAGUE)

    for message in ("Has my phone been approved yet?", "Withdraw my request for a phone"):
        reply = other.start().say(message)
        assert (reply["action"], "No such request" in reply["text"]) == (None, True)


def test_approving_by_words_finds_the_persons_request_and_waits_for_the_press(
    desk, me, manager, ask
):
    mine, theirs = ask(me), ask(desk.person(COLLEAGUE))

    listed = manager.say("Is there anything that I have to sign off?")
    reply = manager.start().say("I approve the phone for Colin")

    assert [card(reply)[0] for reply in (listed, *listed["then"])] == [
        request["action"]["id"] for request in (mine, theirs)
    ]
    assert card(reply) == card(theirs)
    assert "buttons" in manager.say("yes")["text"]
    assert card(manager.press(reply, "reject").json())[1] == "rejected"


def test_a_requester_finds_nothing_to_approve(me, ask):
    ask(me)

    reply = me.say("Is there anything that I have to sign off?")

    assert (reply["text"], reply["action"]) == ("Nothing waits for your approval.", None)


def test_closed_tickets_are_listed_apart_and_open_with_a_press(me):
    listed = me.say("Which of my tickets have been resolved?")

    assert "Access to the budget folder" in listed["text"]
    assert "VPN drops" not in listed["text"]
    assert "Printer on the second floor" not in listed["text"]  # Somebody else's.
    assert "You have access now" in me.say(listed["choices"][-1]["message"])["text"]


@pytest.mark.parametrize(
    ("text", "unlisted"),
    [
        ("order me a Nokia phone please", "Nokia phone"),
        ("I need a new mobile phoen", None),
        ("I need a new work mobile", None),
        ("Order a Samsung phone for me", None),
    ],
)
def test_a_default_does_not_pass_for_what_was_asked_for_by_name(me, text, unlisted):
    reply = me.say(text)

    assert reply["action"]["tool"] == "request_phone_order"
    assert (f"“{unlisted}” isn’t among" if unlisted else "Check") in reply["text"]
    assert ("isn’t among" in reply["text"]) == bool(unlisted)


def test_a_form_does_not_start_with_the_choice_that_was_ruled_out(me):
    form = me.say("I need a phone, not an iPhone")["action"]
    assert form["arguments"]["model"] != "iPhone"


@pytest.mark.parametrize(
    ("text", "wanted", "other"),
    [
        ("I have Visio already, I need Project", "Project", "Visio"),
        ("I already have the HR drive, please add me to the Legal drive", "Legal", "HR"),
        ("Visio would be great, can I get the professional edition", "Visio", "professional"),
        ("my iPhone is cracked, I need a new Samsung", "Samsung", "iPhone"),
    ],
)
def test_an_order_is_for_what_is_asked_for_and_not_for_what_else_is_named(me, text, wanted, other):
    filled = [value for value in me.say(text)["action"]["arguments"].values() if value != text]
    assert wanted in str(filled)
    assert other not in str(filled)
