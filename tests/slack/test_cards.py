import re
import threading

import pytest

from support.loopback import wait_until
from support.running_desk import ADMIN

pytestmark = pytest.mark.xdist_group("slack")


def secret_in(modal):
    return next((box["elements"][0]["text"] for box in modal.all("rich_text_preformatted")), None)


@pytest.fixture
def order(user, manager):
    form = user.say("I need a new phone")
    return user.press(form, "Confirm", model="iPhone", reason="It is <!channel> cracked")


def test_each_kind_of_field_goes_through_and_a_wrong_one_is_marked(user):
    form = user.say("Book a van")
    user.press(form, "Confirm", day="2027-03-05", seats="many", size="large", insured=False)
    assert "marked fields" in form.text
    assert form.inputs["seats"]["initial_value"] == "many"
    user.press(form, "Confirm", seats="3")
    assert "Booked: 2027-03-05, 3 seats, large, insured False" in form.text
    assert not form.buttons


def test_a_slow_action_is_acknowledged_first_and_a_second_press_leaves_its_receipt(user, gate):
    form = user.say("Book a van")
    press = user.pressing(form, "Confirm", day="2027-03-05", gate=gate.name)
    user.send(press)
    gate.wait_until_reached()
    user.send(press)
    wait_until(lambda: form.edits)
    gate.open()
    wait_until(lambda: "Booked" in form.text)


def test_a_password_is_shown_once_in_a_modal_and_kept_nowhere(
    slack, user, newcomer, settle, is_kept
):
    form = user.say("Reset my SAP password")
    press = user.pressing(form, "Confirm")
    user.send(press)
    user.send(press)
    ready = user.private.shows("password is ready")

    assert "somebody else’s" in newcomer().reveal(ready).text
    assert "press it again" in user.choose(ready, "Show the password", age=4).text
    slack.faults["views.update"].append("not_found")
    assert not secret_in(user.reveal(ready))
    secret = secret_in(user.reveal(ready))
    assert "already shown" in user.reveal(ready).text

    settle()
    assert sum("password is ready" in message.text for message in user.private.messages) == 1
    assert secret not in str([message.content for message in user.private.messages])
    assert not is_kept(secret)


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("My old phone is wiped, so please reset my MFA", "access pass"),
        ("Laptop wants a BitLocker key. Recovery key: 8d41c6aa", "recovery key"),
    ],
)
def test_a_pass_or_a_key_is_shown_after_its_approval(user, manager, message, kind):
    user.press(user.say(message), "Confirm")
    manager.press(manager.private.shows("asks for your approval"), "Approve")
    approved = wait_until(lambda: [m for m in user.private.messages if "Confirm" in m.buttons])
    user.press(approved[0], "Confirm")
    ready = user.private.shows(f"{kind} is ready")
    assert secret_in(user.reveal(ready, f"Show the {kind}"))


def test_a_question_its_answer_and_a_rejection_with_a_reason(user, manager, order):
    request = manager.private.shows("asks for your approval")
    assert f"Asked by: {user.row['name']}" in request.text
    assert "It is <!channel> cracked" in request.text
    assert "write your question" in manager.choose(request, "Ask a question").text

    manager.press(request, "Ask a question", words="How *badly*, <@U1>?")
    user.press(user.private.shows("How *badly*, <@U1>?"), "Send answer", words="Just a corner")
    manager.press(manager.private.shows("Just a corner"), "Reject", words="Then it will do")

    user.private.shows("rejected your request")
    assert user.private.shows("Then it will do")
    wait_until(lambda: not order.buttons and "Approve" not in request.buttons)


def test_the_approvers_card_follows_a_change_and_a_withdrawal(user, manager, order):
    first = manager.private.shows("asks for your approval")
    user.press(user.press(order, "Change"), "Send again", reason="It is bent")
    second = manager.private.shows("It is bent")
    wait_until(lambda: not first.buttons)
    assert ("changed" in first.text, "Approve" in second.buttons) == (True, True)

    wait_until(lambda: "Cancel request" in order.buttons)  # The approver may hear of it first.
    user.press(order, "Cancel request")
    wait_until(lambda: not second.buttons)
    assert "withdrew" in second.text


def test_an_edit_that_lands_late_does_not_take_the_card_from_the_changed_request(
    slack, user, manager, order, settle
):
    request = manager.private.shows("asks for your approval")
    sending = user.pressing(user.press(order, "Change"), "Send again", reason="It is bent")
    settle()
    slack.on_the_way[order.id] = lands = threading.Event()
    manager.press(request, "Ask a question", words="How badly?")
    wait_until(lambda: not slack.on_the_way)
    user.send(sending)
    wait_until(lambda: "It is bent" in order.text)
    lands.set()
    settle()
    wait_until(lambda: "It is bent" in order.text and "Cancel request" in order.buttons)
    user.press(order, "Cancel request")
    manager.private.shows("withdrew")


def test_under_way_does_not_land_on_top_of_a_receipt(slack, user, gate, settle):
    form = user.say("Book a van")
    press = user.pressing(form, "Confirm", day="2027-03-05", gate=gate.name)
    settle()
    user.send(press)
    gate.wait_until_reached()
    slack.on_the_way[form.id] = lands = threading.Event()
    user.send(press)
    wait_until(lambda: not slack.on_the_way)
    gate.open()
    wait_until(lambda: "Booked" in form.text)
    edits = form.edits
    lands.set()
    wait_until(lambda: form.edits > edits and "Booked" in form.text)


def test_only_a_notice_that_slack_did_not_deliver_waits_for_an_email(
    desk, user, manager, order, newcomer, settle, query
):
    def waiting(person):
        return query("SELECT 1 FROM undelivered_notices WHERE person_id = ?", person.row["id"])

    manager.private.shows("asks for your approval")
    wait_until(lambda: not waiting(manager))

    guest = newcomer(is_restricted=True)
    desk.change_person(user.row["email"], manager=guest.row["email"])
    user.press(user.say("I need a new phone"), "Confirm", model="iPhone", reason="A second one")
    wait_until(lambda: query("SELECT 1 FROM chat_work WHERE lane = ?", guest.row["id"]))
    settle()
    assert (guest.private.messages, bool(waiting(guest))) == ([], True)


def test_a_technicians_question_arrives_and_is_answered(desk, user):
    receipt = user.press(user.say("Open a ticket: my headset crackles"), "Confirm")
    page = f"/admin/tickets/{re.search(r'[0-9]{4}', receipt.text)[0]}"
    console = desk.person(ADMIN).http
    console.post(page, data={"text": "Is it the wired one?"})
    user.private.shows("Is it the wired one?")
    user.press(user.say("No, the wireless Jabra"), "Confirm")
    assert "No, the wireless Jabra" in console.get(page).text
