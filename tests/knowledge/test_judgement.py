"""Whether search answers, offers or declines, and what it quotes."""

import asyncio
from importlib.resources import files

import numpy as np
import pytest

from deskhand.app.embeddings import cross_encoder
from deskhand.app.knowledge import findings, search
from deskhand.core.errors import NotFoundError
from deskhand.knowledge.query import Query
from deskhand.knowledge.sections import CUT, MAX_CHARS

ERRORS = """# Update errors

## Error 0x80070005

Access is denied. Run the repair tool as administrator.

## Error 0x80070057

A parameter is wrong. Clear the download cache.

## Error 0x80070070

The disk is full. Free 20 GB.
"""
POLICY = "What is the password policy?"


def test_the_sample_answers_offers_and_declines(shelf):
    shelf.library.ingest(str(files("deskhand.sample") / "knowledge"), "default")
    answered = {
        POLICY: "Password rules",
        "Is there a limit on the size of attachments?": "Mailbox size and attachment limits",
        "how do I conect to the vpn": "How to connect",
        "my moniter flickers": "A monitor that flickers or shows no signal",
    }
    for question, section in answered.items():
        assert shelf.judge(question).answer.section == section, question
    offer = shelf.judge("Which rules apply to phones?")
    assert (offer.level, offer.answer) == ("unsure", None)
    assert 1 < len({(hit.source, hit.section) for hit in offer.related}) == len(offer.related) <= 3
    for question in ("How do I book a flight?", "When is payday?", "lasagne", "?"):
        assert (shelf.judge(question).level, shelf.judge(question).related) == ("nothing", [])

    def after_policy(question):
        return shelf.judge(Query(question, [POLICY], is_follow_up=True))

    assert after_policy("What if I forget it?").answer.section == "Forgotten password"
    assert after_policy("What about SAP?").related[0].section == "SAP password rules"
    assert after_policy("Can I reuse an old one?").related[0].section == "Password rules"
    assert after_policy("that didn't help").answer is None
    failing = Query("and what if it doesn't work?", ["How do I connect to the VPN?"], True)
    assert shelf.judge(failing).related[0].section == "If the VPN won't connect or keeps dropping"


@pytest.mark.parametrize("follow_up", ["and parking?", "what about parking"])
def test_a_follow_up_on_the_other_half_of_a_title_is_not_given_the_same_passage(shelf, follow_up):
    article = (
        "# Cycling and parking\n\n"
        "## How to cycle to the office\n\nCycle along the canal to the office.\n\n"
        "## Parking permits\n\nReception gives out permits for the garage."
    )
    shelf.ingest({"travel.md": article})
    judged = shelf.judge(Query(follow_up, ["How do I cycle to the office?"], is_follow_up=True))
    assert judged.answer is None or judged.answer.section == "Parking permits"
    assert "Parking permits" in [hit.section for hit in judged.related]


def test_one_document_is_enough_and_a_copy_of_it_is_no_rival(shelf, articles):
    question = "How do I release a print job?"
    shelf.ingest({"print.md": articles["print.md"]})
    assert "Hold your badge" in shelf.answer(question)
    assert shelf.judge("How do I release a software update?").answer is None
    shelf.ingest({"old/print.md": articles["print.md"]})
    assert "Hold your badge" in shelf.answer(question)


def test_an_exact_identifier_decides(shelf):
    hosts = "\n\n".join(f"## {h}\n\nRestart the spooler on {h}." for h in ("print01", "print02"))
    notes = {
        f"{n}.md": f"# Client {n}\n\nTo upgrade client {n}, run setup {name}."
        for n, name in (("8.5", "twice"), ("9.1", "once"))
    }
    notes |= {f"KB00123{n}.md": f"# Kiosk\n\nHold button {n}." for n in (45, 46)}
    shelf.ingest({"errors.md": ERRORS, "hosts.md": f"# Print servers\n\n{hosts}"} | notes)
    for question in (
        "0x80070070",
        "error 80070070",
        "Update fails with error 0X80070070, is a parameter wrong?",
    ):
        assert shelf.answer(question) == "The disk is full. Free 20 GB."
    assert shelf.answer("print02 is not printing") == "Restart the spooler on print02."
    assert shelf.answer("KB0012346") == "Hold button 46."
    assert shelf.judge("error 0x80070099").level == "nothing"
    assert "once" in shelf.answer("How do I upgrade client v9.1?")
    for question in ("update error 0x80070071", "restart print03", "How do I upgrade client 7.2?"):
        assert shelf.answer(question) is None, question


def test_a_question_about_one_row_gets_that_row(shelf):
    rows = "\n".join(
        f"| {n} | Fault number {n - 4000} | Replace part {n * 3} |" for n in range(4600, 4680)
    )
    events = f"# Event ids\n\n| Event | Meaning | Fix |\n|---|---|---|\n{rows}"
    quotas = (
        "# Mailbox sizes\n\n| Role | Size |\n|---|---|\n| Intern | 2 GB |\n| Director | 90 GB |"
    )
    shelf.ingest({"events.md": events, "quotas.md": quotas})
    assert shelf.answer("What does event 4625 mean?").split("\n")[::2] == [
        "| Event | Meaning | Fix |",
        "| 4625 | Fault number 625 | Replace part 13875 |",
    ]
    assert shelf.answer("Which event needs part 13803 replaced?").count("Fault number") == 1
    assert shelf.answer("What does event 4999 mean?") is None
    assert shelf.answer("mailbox size for an intern").split("\n")[2:] == ["| Intern | 2 GB |"]
    assert len(shelf.answer("What are the mailbox sizes?").split("\n")) == 4


def test_steps_are_quoted_whole_and_without_the_next_section(shelf):
    steps = [
        f"{n}. Wait until lamp {n} of the projector shows green, then press its button."
        for n in range(1, 45)
    ]
    keys = "## Signing\n\n### 1. Create a signing key\n\nRun keygen.\n\n### 2. Upload\n\nPaste it."
    shelf.ingest(
        {
            "projector.md": "\n".join(
                ["## Starting the projector\n", *steps, "\n## Bins\n\nGrey."]
            ),
            "git.md": f"# Git\n\n{keys}\n\n## Branches\n\nKeep them short.",
        }
    )
    assert list(filter(None, shelf.answer("How do I start the projector?").split("\n"))) == steps
    signing = shelf.answer("How do I create a signing key?")
    assert [part in signing for part in ("Run keygen.", "Paste it.", "short")] == [
        True,
        True,
        False,
    ]


def test_an_offered_section_opens_at_its_place_and_only_for_its_readers(open_shelf, articles):
    shelf = open_shelf(knowledge={"collections": {"default": {"folders": {"hr": ["people"]}}}})
    paragraphs = [f"Paragraph {n}. " + "It goes on and on. " * 40 for n in range(12)]
    shelf.ingest(articles | {"long.txt": "\n\n".join(paragraphs)})
    section = search(shelf.app).section
    part = section(shelf.person(), "default", "long.txt", "", 5).content
    assert part.startswith(f"{CUT}\n\nParagraph 5.")
    assert part.endswith(CUT)
    assert len(part) < MAX_CHARS + 20
    assert section(shelf.person("people"), "default", "hr/pay.md", "Renamed").restricted
    for source in ("hr/pay.md", "gone.md"):
        with pytest.raises(NotFoundError):
            section(shelf.person(), "default", source, "")


def test_a_remembered_judgement_follows_rights_and_changes(open_shelf, articles):
    shelf = open_shelf(knowledge={"collections": {"default": {"folders": {"hr": ["people"]}}}})
    shelf.ingest(articles)
    question = "What salary do senior engineers earn?"
    assert "90,000" in shelf.answer(question, "people")
    assert shelf.judge(question).related == []
    shelf.ingest({"hr/pay.md": articles["hr/pay.md"].replace("90", "95")})
    assert "95,000" in shelf.answer(question, "people")


def test_min_relevance_silences_what_is_below_it(open_shelf, articles):
    shelf = open_shelf(knowledge={"min_relevance": 0.95})
    shelf.ingest(articles)
    assert shelf.judge("How do I release a print job?").level == "nothing"


def test_without_the_cross_encoder_it_still_answers_and_doctor_says_so(
    open_shelf, articles, tmp_path
):
    shelf = open_shelf(embeddings={"cross_encoder": str(tmp_path)})
    shelf.ingest(articles)
    assert "Hold your badge" in shelf.answer("How do I release a print job?")
    [problem] = [finding for finding in asyncio.run(findings(shelf.app)) if not finding.ok]
    assert "embeddings.cross_encoder" in problem.detail
    assert "offers articles" in problem.fix


def test_the_cross_encoder_is_asked_only_where_there_is_doubt(shelf, reader):
    asked = []

    class Listening:
        is_ready, is_word = reader.is_ready, reader.is_word

        def score(self, question, passage):
            asked.append(question)
            return reader.score(question, passage)

    shelf.app.parts[cross_encoder] = Listening()
    shelf.library.ingest(str(files("deskhand.sample") / "knowledge"), "default")
    assert shelf.answer("Is there a limit on the size of attachments?")
    assert not asked
    assert shelf.judge("Which rules apply to phones?").level == "unsure"
    assert shelf.answer(Query("What if I forget it?", [POLICY], is_follow_up=True))
    assert {*asked} == {"Which rules apply to phones?", f"{POLICY} What if I forget it?"}


def test_the_converted_cross_encoder_gives_the_scores_on_its_model_card(shelf):
    scores = [
        cross_encoder(shelf.app).score("How many people live in Berlin?", passage)
        for passage in (
            "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 "
            "square kilometers.",
            "Berlin is well known for its museums.",
        )
    ]
    assert scores == pytest.approx([8.61, -4.32], abs=0.4)


def test_an_embedder_that_finds_all_texts_alike_is_no_surer(open_shelf, embedder, articles):
    class Crowded:
        name = "crowded"

        def embed(self, texts):
            shared = np.full((len(texts), 1), 0.75**0.5, np.float32)
            return np.hstack([embedder.embed(texts) / 2, shared])

    shelf = open_shelf(searching_with=Crowded())
    shelf.ingest(articles)
    assert "Hold your badge" in shelf.answer("How do I release a print job?")
    assert shelf.judge("Where can I park my bicycle?").level == "nothing"
