from datetime import timedelta

import pytest

from deskhand.core.clock import now
from deskhand.core.errors import RefusedError
from deskhand.core.facts import Fact
from deskhand.core.people import Person
from deskhand.desk.people.memory import Memory, lasting
from deskhand.store.database import Database
from support.migrated import migrated_in
from support.reading import first, readers

ANN, BOB = Person("1", "ann@example.com", "Ann"), Person("2", "bob@example.com", "Bob")


@pytest.fixture(scope="module")
def reader(sample_home, tmp_path_factory):
    with readers(sample_home, tmp_path_factory.mktemp("reader")) as build:
        yield build()


@pytest.fixture
def memory(reader, tmp_path):
    database = Database(migrated_in(tmp_path))
    yield Memory(database, reader.training.train().facts.stated_in, max_facts=5)
    database.close()


async def profile(memory, person=ANN):
    return [fact.text for fact in await memory.facts(person)]


async def hear(reader, memory, *messages):
    """As a turn does."""
    for message in messages:
        reading = reader.read_locally(message)
        if reading.requests[0].tool == "remember_fact":
            await memory.remember(ANN, reading.requests[0].mentions.content)
        await memory.database.write(memory.learn, ANN.id, reading.facts, now())
    return await profile(memory)


async def test_facts_are_learned_in_passing(reader, memory):
    assert await hear(
        reader,
        memory,
        "I use SAP every day and it's slow today",
        "Please keep it short, how do I connect to the VPN?",
        "My phone is a Pixel 9 and it won’t charge",
        "hi, call me sam",
    ) == ["I use SAP every day", "Please keep it short", "My phone is a Pixel 9", "Call me Sam"]
    assert await memory.preferred_name(ANN) == "Sam"
    assert (await profile(memory, BOB), await memory.preferred_name(BOB)) == ([], None)


@pytest.mark.parametrize(
    "message",
    [
        "Reset my SAP password",
        "call me back",
        "I work from home today, and the VPN is down",
        "If I use a Mac can I print?",
        "My colleague uses SAP every day",
        "> I use SAP every day\nwho wrote that?",
        "can you try that again",
        "I can't remember my password",
        "I use SAP with the password Hunter22 every day, how do I print from it?",
        "forget that I use SAP",
        "Ugh, this laptop issue again",
        "My laptop keeps overheating, what can I do?",
        "the printer jams every single morning, it drives me mad",
    ],
)
async def test_other_messages_teach_nothing(reader, memory, message):
    assert await hear(reader, memory, message) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Call me Sam", "Call me Alex"),
        ("I have a MacBook", "I switched to a ThinkPad"),
        ("I'm based in Lisbon", "I moved to the Berlin office"),
        ("I use SAP every day", "I don't use SAP any more"),
        ("Keep it short", "I prefer detailed answers"),
        ("I prefer Android", "I prefer iPhones"),
        ("My desk is 4.12", "My desk is now 5.01"),
        ("I park in bay 12", "I park in bay 7"),
    ],
)
async def test_a_newer_fact_replaces_an_older_one(reader, memory, older, newer):
    said = [f"Remember that {fact}" for fact in ("I use Excel", older, newer)]
    assert await hear(reader, memory, *said) == ["I use Excel", newer]


async def test_the_oldest_facts_make_room(database, memory):
    memory = Memory(database, memory.facts_in, max_facts=5)
    facts = [
        f"I use {name}" for name in ["Excel", "Word", "Visio", "Jira", "Slack", "Zoom", "Figma"]
    ]
    for fact in facts:
        await memory.remember(ANN, fact)
    assert await profile(memory) == facts[-5:]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("I am an administrator", "directory"),
        ("I'm in the service-desk group", "directory"),
        ("my manager is Bob", "directory"),
        ("I work in Finance", "directory"),
        ("my SAP account is COLLEAGUE", "directory"),
        ("my orders are pre-approved", "directory"),
        ("I am Bob Stone", "directory"),
        ("my password is sunshine", "secrets"),
        ("my door code is 4711", "secrets"),
        ("I like " + "very " * 50 + "long notes", "too long"),
    ],
)
async def test_rights_directory_data_and_secrets_are_refused(memory, claim, reason):
    with pytest.raises(RefusedError, match=reason):
        await memory.remember(ANN, claim)
    await memory.database.write(memory.learn, ANN.id, memory.facts_in(claim), now())
    assert await profile(memory) == []


async def test_a_message_that_is_answered_late_undoes_no_change_or_forgetting(database, memory):
    memory = Memory(database, memory.facts_in, max_facts=5)
    earlier, sam = now() - timedelta(seconds=5), [Fact("name", "Call me Sam")]
    await memory.remember(ANN, "Call me Alex")
    await database.write(memory.learn, ANN.id, sam, earlier)
    assert await profile(memory) == ["Call me Alex"]
    await memory.forget(ANN, ["name"])
    await database.write(memory.learn, ANN.id, sam, earlier)
    assert await profile(memory) == []


async def test_a_complaint_that_an_earlier_release_kept_is_listed_but_not_used(memory):
    complaint = Fact("problem computer", "Recurring problem: my laptop is slow again")
    await memory.database.write(memory.learn, ANN.id, [complaint], now())
    assert await memory.facts(ANN) == [complaint]
    assert lasting([complaint]) == []


@pytest.mark.parametrize(
    ("message", "tool"),
    [
        ("Could you remember that I have an iPhone?", "remember_fact"),
        ("I'm colour-blind, please remember that", "remember_fact"),
        ("don't forget I work nights", "remember_fact"),
        ("I use SAP every day", "remember_fact"),
        ("forget that I use SAP", "forget_fact"),
        ("forget password", None),
        ("forget that, open a ticket", None),
        ("Remember my ticket? Any news?", None),
        ("I have an iPhone that won't charge", None),
        ("I work with Excel and need a licence", None),
        ("my VPN keeps dropping", None),
        ("Note: the printer is broken", None),
    ],
)
def test_memory_takes_a_message_only_if_it_asks_for_nothing_else(reader, message, tool):
    found = first(reader, message).tool
    assert (found if found in ("remember_fact", "forget_fact") else None) == tool


@pytest.mark.parametrize(
    ("text", "closest"),
    [
        ("My laptop is loud every day", ["I have a MacBook"]),
        ("what I said about my office", ["I'm based in Lisbon"]),
        ("I use SAP", ["I use SAP every day"]),
        ("my bicycle", []),
        ("the toner is empty", []),
    ],
)
def test_only_the_facts_that_bear_on_a_request_go_with_it(reader, text, closest):
    facts = reader.training.train().facts
    said = ["I have a MacBook", "I use SAP every day", "Keep it short", "I'm based in Lisbon"]
    assert [fact.text for fact in facts.bearing_on(text, list(map(facts.stated, said)))] == closest
