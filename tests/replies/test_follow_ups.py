"""A message that leans on what came before is never answered as if it stood alone."""

import pytest

from deskhand.core.reading import OPEN_ARTICLE
from deskhand.core.reply import Choice
from deskhand.understanding.context import Context

pytestmark = pytest.mark.xdist_group("tests/replies")

ROOMS = "How do I book a meeting room?"


@pytest.mark.parametrize(
    "text",
    [
        "how many are there?",
        "what's the total?",
        "what's the average?",
        "how many people work there?",
        "which offices have it?",
        "what kind is it?",
        "how much storage?",
    ],
)
@pytest.mark.parametrize("earlier", [[], [ROOMS], ["Who is my manager?"]], ids=len)
def test_no_table_answers_a_question_that_does_not_say_what_it_is_about(me, earlier, text):
    *_, reply = map(me.say, [*earlier, text])

    assert reply["tables"] == []
    assert reply["choices"][-1]["intent"] == "create_ticket"


@pytest.mark.parametrize(
    "text", ["and how many employees are there?", "ok, what was the AWS bill in April?"]
)
def test_a_whole_question_about_data_is_answered_after_an_article(me, text):
    me.say(ROOMS)

    assert me.say(text)["tables"]


@pytest.mark.parametrize("text", ["what floor is it on?", "which office is he in?"])
def test_what_is_remembered_of_the_writer_does_not_answer_for_another(me, text):
    me.say("Who is my manager?")

    assert "remember" not in me.say(text)["text"]


def test_no_article_is_quoted_for_somebody_whom_a_look_up_named(me):
    me.say("Who is my manager?")

    assert me.say("whats her private mobile number")["citations"] == []


def test_a_question_takes_its_subject_from_the_one_before(me):
    me.say("Which wifi should a visitor use?")

    reply = me.say("what's the password?")

    assert (reply["citations"] or reply["related"])[0]["source"] == "wi-fi.md"


def test_a_question_that_shares_a_word_with_an_offered_title_does_not_open_it():
    place = {"source": "onboarding.md"}
    title = Choice(label="IT for new starters", message="x", intent=OPEN_ARTICLE, arguments=place)
    context = Context(alternatives=[title, Choice(label="Laptops", message="y")])

    for text in ("the new starters one", "option 1", "number 1 please"):
        assert context.typed_choice(text) == title
    assert context.typed_choice("the last one").label == "Laptops"
    for text in ("can I keep it", "is it new?", "who approves it"):
        assert context.typed_choice(text) is None
