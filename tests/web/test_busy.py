"""An overloaded server keeps a message waiting for a while, and may then refuse it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("web")


class Door:
    """Holds each posted message until the test decides on it."""

    def __init__(self, chat):
        self._page, self._held = chat.page, []
        chat.page.route("**/agent-replies", self._hold)

    def _hold(self, route):
        if "content" in route.request.post_data_json:
            self._held.append(route)
        else:
            route.fallback()

    def next(self, text):
        for _ in range(1500):
            if self._held:
                break
            self._page.wait_for_timeout(20)
        route = self._held.pop(0)
        assert route.request.post_data_json == {"content": text}
        return route

    def refuse(self, text, seconds=0.1):
        headers = {"Retry-After": str(seconds)}
        self.next(text).fulfill(status=503, headers=headers, json={"detail": "Busy."})

    def admit(self, text):
        self.next(text).fallback()


def sent(chat):
    return chat.page.locator(".message.user p")


def test_a_reload_neither_loses_a_message_nor_sends_it_twice(chat):
    door = Door(chat)
    chat.send("Hello there")
    door.next("Hello there")
    chat.page.reload()  # Before the server has said anything.
    door.refuse("Hello there", seconds=60)
    expect(chat.problem).to_contain_text("Busy.")
    expect(chat.box).to_have_value("Hello there")
    chat.page.reload()  # Between two attempts.
    door.next("Hello there").fetch()
    chat.page.reload()  # It was stored, and the page never heard so.
    door.admit("Hello there")

    expect(chat.box).to_have_value("")
    expect(chat.replies).to_contain_text("Hello Emma")
    expect(sent(chat)).to_have_text(["Hello there"])


def test_refused_messages_keep_their_order_and_all_are_sent(chat):
    door = Door(chat)
    chat.send("Hello")
    chat.send("Thanks")
    door.refuse("Hello", seconds=60)
    door.refuse("Thanks")
    retry = door.next("Hello")
    expect(chat.box).to_have_value("Hello\nThanks")

    retry.fallback()
    door.admit("Thanks")
    expect(sent(chat)).to_have_text(["Hello", "Thanks"])
    expect(chat.box).to_have_value("")
    expect(chat.problem).to_be_hidden()


def test_a_message_that_was_overtaken_stays_in_the_box_and_says_so(chat):
    door = Door(chat)
    chat.send("Hello")
    chat.send("Thanks")
    door.refuse("Hello", seconds=60)
    door.admit("Thanks")
    expect(chat.problem).to_have_text("Not sent.")
    expect(chat.box).to_have_value("Hello")


def test_a_message_is_sent_again_while_its_person_writes_in_another_conversation(chat):
    door = Door(chat)
    chat.send("Hello")
    door.refuse("Hello", seconds=60)
    expect(chat.problem).to_contain_text("Busy.")
    first = chat.page.url
    chat.page.evaluate("location.hash = ''")
    expect(chat.box).to_have_value("")
    chat.send("Thanks")
    door.refuse("Thanks")
    door.admit("Hello")
    door.admit("Thanks")

    expect(sent(chat)).to_have_text(["Thanks"])
    chat.page.goto(first)
    expect(sent(chat)).to_have_text(["Hello"])
    expect(chat.box).to_have_value("")


def test_a_button_that_is_pressed_again_and_again_is_sent_once(chat):
    door = Door(chat)
    button = chat.page.locator("#suggestions button").first
    text = button.locator("strong, small").last.inner_text()
    button.evaluate("button => { button.click(); button.click(); }")
    door.refuse(text)
    door.admit(text)

    chat.replies.first.wait_for()
    chat.send("Thanks")
    door.admit("Thanks")
    expect(sent(chat)).to_have_text([text, "Thanks"])
