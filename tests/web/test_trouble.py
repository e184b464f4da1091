import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("web")


def refuse_once(page, address, status):
    """As a proxy in front of the server would."""
    page.route(address, lambda route: route.fulfill(status=status, body="<h1>No</h1>"), times=1)


def test_a_refused_message_stays_in_the_box(chat):
    for status, words in {413: "too large", 429: "Wait a moment", 503: "not available"}.items():
        refuse_once(chat.page, "**/agent-replies", status)
        chat.send("Hello there")
        expect(chat.problem).to_contain_text(words)
        expect(chat.box).to_have_value("Hello there")

    chat.send("a" * 16_001)
    expect(chat.problem).to_contain_text("the limit is 16,000")
    expect(chat.box).to_have_value("a" * 16_001)

    expect(chat.say("Hello there")).to_contain_text("Hello Emma")
    expect(chat.problem).to_be_hidden()
    expect(chat.page.locator(".message.user")).to_have_count(1)


def test_a_message_that_met_a_busy_server_is_kept_and_sent_again_by_itself(chat):
    keys = []

    def busy_twice(route):
        keys.append(route.request.headers["idempotency-key"])
        if len(keys) > 2:
            return route.fallback()
        return route.fulfill(status=503, headers={"Retry-After": "0.3"}, json={"detail": "Busy."})

    chat.page.route("**/agent-replies", busy_twice)
    chat.send("Hello there")
    expect(chat.problem).to_contain_text("Busy. Your message will be sent again")
    expect(chat.box).to_have_value("Hello there")

    expect(chat.replies).to_contain_text("Hello Emma")
    expect(chat.box).to_have_value("")
    expect(chat.problem).to_be_hidden()
    expect(chat.page.locator(".message.user")).to_have_count(1)
    assert keys == [keys[0]] * 3


def test_a_message_that_is_changed_while_it_waits_is_not_sent(chat):
    busy = {"status": 503, "headers": {"Retry-After": "1"}, "json": {"detail": "Busy."}}
    chat.page.route("**/agent-replies", lambda route: route.fulfill(**busy), times=1)
    chat.send("Hello there")
    expect(chat.problem).to_contain_text("Busy.")
    chat.box.fill("Hello there, I")
    expect(chat.problem).to_have_text("Not sent.")
    expect(chat.box).to_have_value("Hello there, I")
    expect(chat.page.locator(".message.user")).to_have_count(0)


def test_a_message_whose_response_was_lost_is_stored_once(chat):
    def lose_the_response(route):
        route.fetch()
        route.abort()

    chat.say("Hello")
    chat.page.route("**/agent-replies", lose_the_response, times=1)
    chat.send("Hello there")
    expect(chat.problem).to_contain_text("Not sent")
    chat.after(lambda: chat.box.press("Enter"))
    chat.say("Hello there")

    chat.page.reload()
    expect(chat.page.locator(".message.user p")).to_have_text(["Hello", *["Hello there"] * 2])


def test_the_servers_own_reason_is_shown(chat):
    files = [{"name": f"{n}.txt", "mimeType": "text/plain", "buffer": b"a"} for n in range(11)]
    chat.page.locator("#picker").set_input_files(files)
    chat.send("Hello")
    expect(chat.problem).to_contain_text("at most 10 files")
    chat.page.get_by_role("button", name="Remove 10.txt").click()
    chat.after(lambda: chat.box.press("Enter"))
    expect(chat.page.locator(".message.user li")).to_have_count(10)


def test_a_broken_reply_or_a_refused_press_can_be_tried_again(chat):
    def store_and_break_off(route):
        address = route.request.url.replace("agent-replies", "messages")
        body = f"event: stored\ndata: {route.fetch(url=address).text()}\n\n"
        route.fulfill(content_type="text/event-stream", body=body)

    chat.page.route("**/agent-replies", store_and_break_off, times=1)
    chat.say("My desk lamp hums, open a ticket").get_by_role("button", name="Try again").click()
    subject = chat.page.get_by_label("Subject")
    subject.fill("Humming lamp")

    refuse_once(chat.page, "**/confirm", 503)
    form = chat.replies.first
    form.get_by_role("button", name="Confirm").click()
    expect(form.get_by_role("alert").first).to_contain_text("not available")
    expect(subject).to_have_value("Humming lamp")
    expect(chat.press(form, "Confirm")).to_contain_text("Done")


def test_signing_in_again_keeps_what_was_typed(chat):
    chat.page.context.clear_cookies()
    chat.send("Hello again")
    with chat.page.expect_popup() as opened:
        chat.banner.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_role("button", name="employee@example.com").click()
    expect(chat.banner).to_be_hidden()
    expect(chat.after(lambda: chat.box.press("Enter"))).to_contain_text("Hello Emma")


def test_a_form_and_the_typed_text_outlast_a_restart(desk, chat):
    form = chat.say("Reset my SAP password")
    form.get_by_label("User name").wait_for()
    desk.stop()
    try:
        chat.send("my open tickets")
        expect(chat.problem).to_contain_text("Not sent")
        expect(chat.banner).to_contain_text("can’t be reached")
    finally:
        desk.start()
    expect(chat.banner).to_be_hidden()
    expect(chat.after(lambda: chat.box.press("Enter"))).to_contain_text("open ticket")

    chat.page.reload()
    expect(chat.replies).to_have_count(2)
    expect(chat.press(form, "Confirm").get_by_label("Temporary password")).to_be_visible()
