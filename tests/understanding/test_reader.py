import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from deskhand.app import App
from deskhand.app.understanding import reader as build_reader
from deskhand.core.errors import SettingsError, UnavailableError
from deskhand.core.role import Role
from deskhand.desk.replies.offers import WORTH_OFFERING
from deskhand.insights.routes_eval import RouteCase, score_routes
from deskhand.insights.scoring import read_cases
from deskhand.settings import Settings
from deskhand.understanding.cache import Cache
from deskhand.understanding.classifier import Classifier
from deskhand.understanding.phrases import Phrases
from deskhand.understanding.skills import Training
from support.reading import first, intents
from support.running_desk import copy_of
from support.scripted_model import ScriptedModel, fails, says

MESSAGES = read_cases(Path(__file__).with_name("messages.jsonl"), RouteCase)
SOFTWARE = [
    "I need Adobe Acrobat installed",
    "request a software licence",
    "Can I get Visio?",
    "install Photoshop on my laptop",
    "order a licence for Power BI",
]
DRIVE = [
    "I need access to a shared drive",
    "add me to the Finance drive",
    "Can I get onto the HR share?",
    "request a network folder",
    "give me rights to the projects drive",
]
FACILITIES = [
    "The heating in my office is off",
    "Book a parking space",
    "The toilet on floor 2 is blocked",
    "I need a new office chair",
    "The light above my desk flickers",
]


def scored(reader, cases=MESSAGES):
    return score_routes(cases, lambda text: first(reader, text))


def test_varied_messages_reach_their_agent_and_tool(reader):
    report = scored(reader)
    floors = {"right_route": 95, "right_tool": 91, "sure": 85, "right_when_sure": 97.5}
    assert all(report.figures[name].percent >= floors[name] for name in floors), report


def test_swapped_letters_in_every_long_word_cost_little(reader):
    def swapped(case):
        text = re.sub(r"\b([a-z]{2})([a-z])([a-z])(?=[a-z]{2})", r"\1\3\2", case.text)
        return case.model_copy(update={"text": text})

    report = scored(reader, [(n, swapped(case)) for n, case in MESSAGES])
    assert report.figures["right_route"].percent >= 90
    assert report.figures["right_tool"].percent >= 82


@pytest.fixture(scope="module")
def companys(build):
    return build(
        requests={
            "software": {"title": "Software licence", "examples": SOFTWARE},
            "drive": {"title": "Shared drive", "examples": DRIVE},
        },
        agents={"facilities": {"prompt": "Help with the building.", "examples": FACILITIES}},
        router={"examples": {"hand_off": ["zorblatt figures"]}},
    )


def test_five_examples_hold_their_own_beside_the_built_in_ones(companys):
    for text in ["need a licence for MS Project", "could I have Acrobat Pro"]:
        assert first(companys, text).tool == "request_software", text
    # A product that no example names, and no word for what it is, is at least worth a button.
    assert first(companys, "get me Illustrator").chances["request_software"] >= WORTH_OFFERING
    assert first(companys, "please give me access to the Legal drive").tool == "request_drive"
    for text in ["reserve parking for tomorrow", "my chair is broken"]:
        assert first(companys, text).agent == "facilities", text
    assert scored(companys).figures["right_route"].percent >= 93


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("take Ingrid off the Sales drive", "take_something_away"),
        ("I'm done with Visio, please take the licence back", "take_something_away"),
        ("has my Visio request been approved yet?", "check_request"),
        ("cancel the drive request I sent", "withdraw_request"),
        ("sign me up to the runners' mailing list", "ask_for_something"),
        ("I'd like a bigger monitor", "request_hardware"),
    ],
)
def test_naming_an_entry_or_ordering_something_else_is_no_order_for_it(companys, text, intent):
    assert intents(companys, text) == [intent]


def test_an_operators_example_corrects_a_route(companys):
    assert first(companys, "zorblatt figures").tool == "hand_off"


def with_phrases(reader, **phrases):
    return replace(reader, phrases=Phrases(Role(name=k, phrases=v) for k, v in phrases.items()))


@pytest.mark.parametrize(
    ("text", "agent"),
    [
        ("the COST of a  Blue  form", "data"),
        ("where is the blue form?", "operations"),
        ("the C++ handbook", "knowledge"),
    ],
)
def test_phrases_decide_first_with_data_before_operations(reader, text, agent):
    phrased = with_phrases(
        reader, knowledge=["form", "c++"], operations=["blue form"], data=["cost"]
    )
    request = first(phrased, text)
    assert (request.agent, request.method, request.is_sure) == (agent, "phrase", True)


def test_a_phrase_matches_only_whole_words_finds_the_tool_and_yields_to_an_emergency(reader):
    phrased = with_phrases(reader, data=["port", "laptop"], operations=["sap"])
    assert first(phrased, "I want to report a problem").method == "classifier"
    assert first(phrased, "forgot my SAP password").tool == "reset_sap_password"
    assert intents(phrased, "a thief ran off with my laptop") == ["emergency_lost_device"]


def test_examples_for_an_unknown_name_are_refused(build):
    with pytest.raises(SettingsError, match=r"router\.examples\.knowlege: .*knowledge"):
        build(router={"examples": {"knowlege": ["vpn"]}})


@pytest.mark.parametrize("text", ["", "  ", "???", "🙂"])
def test_a_message_without_words_goes_to_the_default(reader, text):
    request = first(reader, text)
    assert (request.agent, request.intent, request.method) == ("operations", None, "default")


def test_a_query_is_known_by_its_syntax(reader):
    request = first(reader, "select count(*) from password_resets")
    assert (request.agent, request.method) == ("data", "syntax")


UNCLEAR = "ticket phone approval"


def reads_as(reader, intent, **parts):
    """A model that knows the control messages, which are the built-in examples."""
    known = {text: i.name for i in reader.training.intents.values() for text in i.examples[:3]}

    def step(request):
        *controls, _ = json.loads(request.message)
        return says(json.dumps({"intents": [*map(known.get, controls), intent], **parts}))

    return step


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
async def unsure(sample_home, tmp_path_factory, model):
    home = copy_of(sample_home, tmp_path_factory.mktemp("unsure"))
    small = {"base_url": model.url, "name": "small"}
    async with App(Settings(home=home, model=small, router={"sure_at": 1})) as app:
        yield build_reader(app)


async def test_the_model_settles_an_unsure_message_in_one_structured_call(unsure, model):
    before = len(model.requests)
    model.will(reads_as(unsure, "report_trouble"))
    (request,) = (await unsure.read(UNCLEAR)).requests
    assert (request.intent.name, request.method) == ("report_trouble", "model")
    (asked,) = model.requests[before:]
    assert "report_trouble" in asked.schema["properties"]["intents"]["items"]["enum"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda _reader: says("report_trouble"),
        lambda _reader: says(json.dumps({"intents": ["report_trouble"] * 4})),
        lambda reader: reads_as(reader, "shell_exec"),
        lambda reader: reads_as(reader, "report_trouble", person="Ruth Hale"),
        lambda _reader: fails(400),
    ],
    ids=["prose", "fails the controls", "unknown intent", "invented person", "down"],
)
async def test_a_models_answer_that_does_not_hold_up_changes_nothing(unsure, model, answer):
    before = len(model.requests)
    model.will(answer(unsure))
    (request,) = (await unsure.read(UNCLEAR)).requests
    assert (request.intent, request.method) == (None, "classifier")
    assert model.requests[before:]


async def test_a_sure_message_costs_no_model_call(unsure, model):
    before = len(model.requests)
    (request,) = (await replace(unsure, sure_at=0.7).read("unlock me")).requests
    assert (request.tool, model.requests[before:]) == ("unlock_account", [])


class Changed:
    """The real embedder under another name, with its vectors changed."""

    def __init__(self, embedder, name, change):
        self.name = name
        self._embedder, self._change = embedder, change

    def embed(self, texts):
        return self._change(self._embedder.embed(texts))


DAMAGES = {
    "cut short": lambda whole: whole[:150],
    "header": lambda whole: whole[:40] + bytes(40) + whole[80:],
    "numbers": lambda whole: whole[:160].ljust(len(whole), b"\0"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_training_is_cached_and_a_damaged_cache_is_rebuilt(embedder, tmp_path, damage):
    examples = {"software": SOFTWARE, "facilities": FACILITIES}
    once = Classifier(Cache(embedder, tmp_path), examples).scores("parking")
    written = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    assert Classifier(Cache(embedder, tmp_path), examples).scores("parking") == once
    assert written == {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} != {}
    for file in written:
        file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert Classifier(Cache(embedder, tmp_path), examples).scores("parking") == pytest.approx(once)


def test_a_model_that_puts_all_texts_close_together_scores_the_same(embedder, tmp_path):
    def crowd(vectors):
        return np.hstack([0.4 * vectors, np.full((len(vectors), 1), 0.84**0.5, np.float32)])

    examples = {"software": SOFTWARE, "facilities": FACILITIES}
    usual = Classifier(Cache(embedder, tmp_path), examples).scores("the garage")
    crowded = Classifier(Cache(Changed(embedder, "crowded", crowd), tmp_path), examples)
    assert crowded.scores("the garage") == pytest.approx(usual, abs=0.01)


def test_phrases_and_the_default_outlive_the_embedder(reader):
    tries = []

    def fail(intents):
        tries.append(intents)
        raise UnavailableError("down")

    training = Training(list(reader.training.intents.values()), fail)
    down = replace(with_phrases(reader, data=["bill"]), training=training)
    assert first(down, "the bill").agent == "data"
    assert first(down, "anything").method == "default"
    assert len(tries) == 1


@pytest.mark.parametrize("name", ["Dell Latitude 5440", "work laptop", "company MacBook"])
def test_a_bare_name_raises_no_alarm_and_its_loss_does(reader, name):
    assert "emergency_lost_device" not in intents(reader, name)
    assert intents(reader, f"lost my {name}") == ["emergency_lost_device"]


@pytest.mark.parametrize(
    "text",
    [
        "I logged in on Colin's laptop and now I can't see my files",
        "I signed in on a colleague's PC this morning, is that ok",
        "I've lost the folder I was using yesterday",
        "my sign-in codes never arrive",
        "I approved the Authenticator prompt but nothing happens",
        "I thought I lost my laptop but I found it, now it needs a charger",
    ],
)
def test_an_ordinary_sign_in_or_a_lost_file_raises_no_alarm(reader, text):
    assert not any(name and name.startswith("emergency") for name in intents(reader, text))


def test_a_request_does_not_drown_the_emergency_beside_it(reader):
    text = "I opened a dodgy attachment this morning, also please reset my SAP password"
    assert intents(reader, text) == ["emergency_phishing", "reset_sap_password"]


@pytest.mark.parametrize("model", ["Google Pixel", "Samsung Galaxy"])
def test_a_phone_is_ordered_by_its_models_name(reader, model):
    assert intents(reader, f"I need a {model}") == ["request_phone_order"]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("My laptop was stolen. How do I connect to the VPN?", ["How do I connect to the VPN?"]),
        ("I need access to Salesforce. I was phished.", ["I need access to Salesforce."]),
        ("My laptop was stolen. What should I do now?", []),
        (
            "I opened a dodgy attachment. Should I turn the computer off?",
            ["Should I turn the computer off?"],
        ),
    ],
)
def test_another_matter_beside_an_emergency_is_read_by_its_own_words(reader, text, parts):
    urgent, *others = reader.read_locally(text).requests
    assert (urgent.intent.family, [one.text for one in others]) == ("emergency", parts)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("What is the password policy? And how do I set up the VPN?", 2),
        ("What is the VPN address? Do I need to install anything?", 1),
        ("How do I set up the VPN? And does it work on a Mac?", 1),
    ],
)
def test_questions_are_answered_apart_only_if_they_are_on_other_subjects(reader, text, count):
    assert intents(reader, text) == ["knowledge"] * count
