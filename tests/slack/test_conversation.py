import io
import json

import pytest
from PIL import Image

from support.loopback import wait_until
from support.slack_service import SlackService

pytestmark = pytest.mark.xdist_group("slack")

TICKET = "My monitor flickers, open a ticket"
both_ways = pytest.mark.parametrize("over_socket", [True, False], ids=["socket", "http"])


@both_ways
def test_it_acknowledges_before_it_answers_and_answers_once(
    newcomer, over_socket, narration, gate, settle
):
    user = newcomer(over_socket=over_socket)
    event = user.message(narration(gate, reply="Once."))
    user.send(event)
    gate.wait_until_reached()
    user.send(event, retry=1)
    gate.open()
    settle()
    user.send(event, retry=2)
    settle()
    assert [message.text for message in user.private.messages] == ["Once.\nAI-generated"]


@both_ways
def test_an_answer_links_its_source_and_takes_feedback(newcomer, over_socket, query):
    user = newcomer(over_socket=over_socket)
    answer = user.say("What is the password policy?")
    assert answer.links[-1].startswith("https://desk.example.com/")
    user.submit(user.open_modal(answer, "Not helpful"), words="It is out of date")
    own = "SELECT rating, comment FROM feedback JOIN conversations c ON c.id = conversation_id"
    given = [("down", "It is out of date")]
    wait_until(lambda: query(f"{own} WHERE owner_id = ?", user.row["id"]) == given)


def test_only_a_fresh_request_with_slacks_signature_is_taken(slack, desk, user, query):
    before = query("SELECT count(*) FROM chat_work")
    for wrong in ({"secret": "another"}, {"secret": ""}, {"age": 400}):
        assert slack.post(desk, user.message("Hello"), **wrong).status_code == 401
    assert query("SELECT count(*) FROM chat_work") == before
    challenge = {"type": "url_verification", "challenge": "abc"}
    assert slack.post(desk, challenge).json() == {"challenge": "abc"}


def test_it_connects_anew_when_slack_asks(slack, user):
    slack.disconnect()
    assert "Hello" in user.say("Hello").text


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"is_restricted": True}, "not guests"),
        ({"is_ultra_restricted": True}, "not guests"),
        ({"team_id": "T0PARTNER"}, "not guests"),
        ({"is_bot": True}, "not guests"),
        ({"is_email_confirmed": False}, "no confirmed e-mail"),
        ({"profile": {}}, "no confirmed e-mail"),
        ({"profile": {"email": "nobody@example.com"}}, "staff directory"),
    ],
)
def test_who_is_not_staff_is_refused_whatever_their_address(slack, desk, query, facts, words):
    before = query("SELECT count(*) FROM conversations")
    assert words in slack.user(desk, "colleague@example.com", **facts).say(TICKET).text
    assert query("SELECT count(*) FROM conversations") == before


def test_bots_edits_and_later_visits_get_no_answer(user, settle):
    def visit():
        return user.event(type="app_home_opened", channel=user.private.id, tab="messages")

    user.send(user.message("Hello", bot_id="B1"))
    user.send(user.message("Hello", subtype="message_changed"))
    user.send(visit())
    settle()
    user.send(visit())
    settle()
    [greeting] = user.private.messages
    assert greeting.buttons


def test_a_mention_is_answered_in_its_thread_and_what_is_private_moves(slack, user):
    channel = slack.channel()
    mention = user.message("What is the password policy?", channel)
    user.send(mention)
    thread = mention["event"]["ts"]
    assert channel.shows("[1]").thread == thread

    pointer = user.say(TICKET, channel, thread_ts=thread)
    assert (pointer.thread, "private chat" in pointer.text) == (thread, True)
    assert "flickers" not in str([message.content for message in channel.messages])
    [form] = user.private.messages
    assert "Done" in user.press(form, "Confirm").text


def test_nothing_is_answered_where_another_company_reads(slack, user, settle):
    channel = slack.channel()
    mention = user.message("What is the password policy?", channel)
    user.send(mention | {"is_ext_shared_channel": True})
    settle()
    assert ["private chat" in message.text for message in channel.messages] == [True]
    assert ["[1]" in message.text for message in user.private.messages] == [True]


@pytest.mark.parametrize("size", [2, 40])
def test_in_a_channel_with_a_guest_the_answer_is_private(slack, desk, user, size):
    staff = [user, *(slack.user(desk, None) for _ in range(size))]
    assert "[1]" in user.say("What is the password policy?", slack.channel(*staff)).text

    with_guest = slack.channel(*staff, slack.user(desk, None, is_restricted=True))
    assert "private chat" in user.say("What is the password policy?", with_guest).text
    assert user.private.shows("[1]")


def test_if_slack_wont_say_who_is_in_a_channel_the_answer_is_private(slack, user):
    slack.faults["conversations.members"].append("missing_scope")
    assert "private chat" in user.say("What is the password policy?", slack.channel(user)).text


def test_a_button_is_its_owners_and_a_double_click_counts_once(
    slack, user, newcomer, narration, settle
):
    channel, choice = slack.channel(), {"label": "Go on", "message": narration(reply="Chosen.")}
    offer = user.say(narration(reply="Pick.", choices=[choice]), channel)
    assert "somebody else’s" in newcomer().choose(offer, "Go on").text
    for moment in ("1790000009.9", "1790000010.1", "1790000010.3"):
        press = user.pressing(offer, "Go on")
        press["actions"][0]["action_ts"] = moment
        user.send(press)
    settle()
    assert [message.text for message in channel.messages[2:]] == ["Chosen.\nAI-generated"]


def test_slacks_markup_is_read_as_it_was_typed(user, newcomer, query):
    colleague = newcomer()
    links = "<http://a.example|a.example> &amp; <mailto:x@b.example|x@b.example> &lt;3"
    user.say("", text=f"Hello <@{colleague.id}> {links} in <#C1|it-help>")
    own = "SELECT content FROM messages JOIN conversations c ON c.id = conversation_id"
    assert query(f"{own} WHERE role = 'user' AND owner_id = ?", user.row["id"]) == [
        (f"Hello {colleague.row['email']} a.example & x@b.example <3 in #it-help",)
    ]


def test_a_long_reply_arrives_whole_and_no_faster_than_slack_allows(slack, user, narration, settle):
    slack.faults["chat.postMessage"] += [None, 2, "internal_error"]
    paragraphs = [f"Step {number}" for number in range(160)]
    user.send(user.message(narration(reply="\n\n".join(paragraphs), picture=[8, 8])))
    settle()
    shown = "\n".join(message.text for message in user.private.messages)
    assert shown.splitlines() == [*paragraphs, "AI-generated"]
    [picture] = user.private.uploads
    assert Image.open(io.BytesIO(picture["content"])).size == (8, 8)


def test_files_go_on_the_ticket_unless_they_are_unticked(slack, user, query):
    assert "next ticket" in user.say("", files=[slack.file("error.log", b"E42")]).text
    form = user.say(TICKET, files=[slack.file("private.txt", b"no")])
    [box] = [name for name, one in form.inputs.items() if "private.txt" in json.dumps(one)]
    user.press(form, "Confirm", **{box: False})
    files = "SELECT filename, content FROM ticket_files JOIN tickets t ON t.id = ticket_id"
    assert query(f"{files} WHERE person_id = ?", user.row["id"]) == [("error.log", b"E42")]


def test_a_file_that_cant_be_had_is_reported_and_the_token_goes_nowhere_else(slack, user, settle):
    with SlackService() as elsewhere:
        files = [
            slack.file("dump.bin", b"x" * 50_001),
            slack.file("closed.txt", b"x", is_closed=True),
            slack.file("moved.txt", b"x", url_private=f"{elsewhere.url}/api/auth.test"),
        ]
        user.send(user.message("", files=files))
        settle()
        assert elsewhere.calls == []
    large, *refused = [message.text for message in user.private.messages]
    assert "50,000 bytes" in large
    assert ["send it again" in text for text in refused] == [True, True]


def test_export_and_erasure_cover_slack(desk, user, settle, query):
    answer = user.say("What is the password policy?")
    settle()
    exported = desk.run("person", "export", user.row["email"]).stdout
    assert (user.id in exported, answer.id in exported) == (True, True)
    desk.run("person", "erase", user.row["email"], "--yes")
    assert not query("SELECT 1 FROM chat_people WHERE user_id = ?", user.id)
    assert not query("SELECT 1 FROM chat_replies WHERE chat_id = ?", user.private.id)
