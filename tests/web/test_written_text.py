"""What models, documents, agents and people write: it streams, and it never becomes markup."""

import json
from threading import Event

import pytest
from playwright.sync_api import expect

from support.command import deskhand
from support.running_desk import running_desk
from support.scripted_model import ScriptedModel, says

TAG = '<img src="https://pictures.example.com/a.png" onerror="alert(1)">'
MARKDOWN = f"{TAG} ![A cat](https://pictures.example.com/b.png) [Press](javascript:alert(1))"
LIVE_MARKUP = "img, script, [onerror], a[href^='javascript']"
PARROT = """
import json
from deskhand import AgentResponse

class Parrot:
    agent_type = "parrot"

    async def handle(self, request):
        return AgentResponse("succeeded", json.loads(request.payload["message"].partition(" ")[2]))

def register(registry):
    registry.register(Parrot())
"""


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted.always(says("{}"))


@pytest.fixture(scope="module")
def desk(sample_home, tmp_path_factory, model):
    home, documents = tmp_path_factory.mktemp("written"), tmp_path_factory.mktemp("documents")
    (home / "parrot.py").write_text(PARROT)
    (documents / "kiosk.md").write_text(f"# Kiosk <b>guide</b>\n\nRestart the kiosk. {MARKDOWN}\n")
    settings = '[agents.parrot]\nphrases = ["parrot"]\ngroups = []'
    with running_desk(
        sample_home, home, settings, model=model, DESKHAND_MODULES='["parrot"]'
    ) as running:
        deskhand(home, "knowledge", "ingest", documents, "--collection", "kiosk")
        # A model's first answer is held back until it is whole.
        running.person().say("What is the password policy?")
        yield running


def test_a_models_answer_streams_and_ends_as_markdown(model, chat):
    rest = Event()
    text = f"{TAG} Use **14 characters** [1].\n\n- one `word`\n- another\n\n{MARKDOWN} The end."
    model.will(says(text, resumes=rest))
    chat.send("What is the password policy?")
    draft = chat.page.locator(".draft")
    expect(draft).to_contain_text("<img")
    expect(draft).not_to_contain_text("The end.")
    expect(draft.locator(LIVE_MARKUP)).to_have_count(0)

    answer = chat.after(rest.set)
    expect(draft).to_have_count(0)
    expect(answer.locator("strong")).to_have_text("14 characters")
    expect(answer.locator(".prose li")).to_have_text(["one word", "another"])
    expect(answer.get_by_role("link", name="Source 1")).to_be_visible()
    expect(answer).to_contain_text("AI-generated")
    expect(answer).to_contain_text("The end.")
    expect(answer.locator(LIVE_MARKUP)).to_have_count(0)


def test_a_slow_answer_says_so_and_can_be_stopped(model, chat):
    model.will(says("A password needs fourteen characters or more [1].", resumes=Event()))
    chat.send("What is the password policy?")
    expect(chat.page.locator(".draft")).to_contain_text("taking longer than usual")

    expect(chat.press(chat.page, "Stop")).to_contain_text("Stopped")
    expect(chat.page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()
    chat.page.reload()
    expect(chat.replies).to_contain_text(["Stopped"])
    expect(chat.say("Hello")).to_contain_text("Hello Emma")


def test_a_reload_during_an_answer_gives_it_once(model, chat):
    rest = Event()
    model.will(says("A password needs fourteen characters or more [1].", resumes=rest))
    chat.send("What is the password policy?")
    expect(chat.page.locator(".draft")).to_contain_text("A password")
    chat.page.reload()
    chat.page.locator(".draft").wait_for()
    rest.set()
    expect(chat.page.locator(".draft")).to_have_count(0)
    expect(chat.replies).to_contain_text("fourteen")


def test_a_message_behind_a_slow_answer_is_answered_although_its_tab_has_closed(model, desk, chat):
    rest = Event()
    model.will(says("A password needs fourteen characters or more [1].", resumes=rest))
    chat.send("What is the password policy?")
    expect(chat.page.locator(".draft")).to_contain_text("A password")
    chat.send("My laptop was stolen from the car")
    expect(chat.page.locator(".message.user")).to_have_count(2)
    chat.page.goto("about:blank")
    rest.set()

    assert desk.person().hears("Lost or stolen device")


def test_an_answer_that_died_with_the_server_comes_by_itself_once_that_is_back(model, desk, chat):
    words = "A password needs fourteen characters or more [1]."
    model.will(says(words, resumes=Event()), says(words))
    chat.send("What is the password policy?")
    expect(chat.page.locator(".draft")).to_contain_text("A password")
    desk.kill()
    try:
        expect(chat.banner).to_contain_text("can’t be reached")
    finally:
        desk.start()

    expect(chat.page.get_by_role("link", name="Source 1")).to_be_visible(timeout=60_000)


def test_every_part_of_a_message_and_its_reply_stays_text(chat):
    chart = {"kind": "bar", "label_column": TAG, "value_column": "n"}
    result = {
        "reply": f"{MARKDOWN} [1]",
        "citations": [{"source": TAG, "passage": TAG, "url": "javascript:alert(1)"}],
        "tables": [
            {"columns": [TAG, "n"], "rows": [[TAG, 1], ["b", 2]], "sql": TAG, "chart": chart}
        ],
        "choices": [{"label": TAG, "message": TAG}],
        "images": [{"url": "https://pictures.example.com/c.png", "description": TAG}],
    }
    chat.page.locator("#picker").set_input_files(
        {"name": "<b>a.txt", "mimeType": "text/plain", "buffer": b"a"}
    )
    reply = chat.say(f"parrot {json.dumps(result)}")
    for part in (".prose", "th", "td", "pre", "figcaption", ".choice", ".source", "blockquote"):
        expect(reply.locator(part).first).to_contain_text(TAG)
    expect(chat.page.locator(".user li")).to_have_text("<b>a.txt")
    expect(chat.page.locator(".user p")).to_contain_text("<img src=")
    expect(chat.page.locator("#title")).to_contain_text("<img")
    expect(chat.page.locator("#thread, #conversations, #title").locator(LIVE_MARKUP)).to_have_count(
        0
    )


def test_a_documents_markup_stays_text_on_its_page(desk, chat):
    chat.page.goto(f"{desk.url}/sources/kiosk/kiosk.md")
    article = chat.page.get_by_role("article")
    expect(article).to_contain_text("Restart the kiosk.")
    expect(article.locator(f"{LIVE_MARKUP}, b")).to_have_count(0)
