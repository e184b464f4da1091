"""The desk's threads are really taken here, so that work really queues."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta

import httpx2
import pytest
from sqlalchemy import event

from deskhand.app.admission import admission
from deskhand.app.desk import desk as desk_of
from deskhand.app.server import http_app
from deskhand.app.understanding import reader, training
from deskhand.core.errors import BusyError
from deskhand.desk.admission import Admission
from deskhand.desk.triage import Triage
from deskhand.store import tokens
from deskhand.understanding.urgency import UNLIKELY_BELOW, Urgency
from support.local_desk import local_desk
from support.scripted_model import ScriptedModel, hangs, says

THREADS = 2
QUESTION = "What is the password policy?"


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
async def desk(request, model):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    settings = f'[model]\nbase_url = "{model.url}"\nname = "scripted"'
    async with local_desk(request, "sqlite", settings) as desk:
        yield desk
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())


@pytest.fixture
async def talk(desk):
    """A conversation, and a function that posts to it over HTTP."""
    chat = await desk.chat()
    token = await desk.database.write(tokens.create, chat.caller.id, timedelta(hours=1))
    async with httpx2.AsyncClient(
        transport=httpx2.ASGITransport(await http_app(desk.app, demo=False)),
        base_url=f"http://desk/conversations/{chat.id}",
        headers={"Authorization": f"Bearer {token}"},
    ) as http:
        yield chat, http


@contextmanager
def threads_taken():
    freed = threading.Event()
    for _ in range(THREADS):
        asyncio.get_running_loop().run_in_executor(None, freed.wait)
    try:
        yield
    finally:
        freed.set()


async def test_a_slow_model_alone_turns_nobody_away(desk, model):
    model.always(hangs())
    chats = [await desk.chat() for _ in range(5 * THREADS)]
    turns = [asyncio.create_task(chat.say(QUESTION)) for chat in chats]
    try:
        async with asyncio.timeout(20):
            while len(model.requests) < len(chats):
                await asyncio.sleep(0.01)
        await admission(desk.app).admit("Hello")
        assert not any(turn.done() for turn in turns)
    finally:
        for chat in chats:
            await desk_of(desk.app).conversations.stop(chat.caller, chat.id)
        await asyncio.gather(*turns)


@pytest.mark.parametrize("route", ["/messages", "/agent-replies"])
async def test_a_refused_message_is_not_stored_and_a_stored_one_is_not_refused(talk, model, route):
    _chat, http = talk
    model.always(says("Long ones. [1]"))
    message = {"json": {"content": QUESTION}, "headers": {"Idempotency-Key": "one"}}
    with threads_taken():
        refused = await http.post(route, **message)
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (503, True)
    assert "If it’s an emergency, call" in refused.json()["detail"]
    assert (await http.get("/messages")).json() == []
    assert (await http.post(route, **message)).is_success
    with threads_taken():
        assert (await http.post("/messages", **message)).status_code == 201


async def test_a_turn_writes_twice(talk, desk):
    _chat, http = talk
    commits = []
    event.listen(desk.database.engine, "commit", count := commits.append)
    try:
        assert (await http.post("/agent-replies", json={"content": "Hello"})).is_success
    finally:
        event.remove(desk.database.engine, "commit", count)
    assert len(commits) == 2


async def test_in_a_crowd_an_emergency_is_looked_at_first(desk):
    crowd = [f"How do I print page {number} of a document?" for number in range(50)]
    emergency, all_wait, seen = "I think my work phone got nicked on the bus", threading.Event(), []

    def glance(text):
        all_wait.wait()
        seen.append(text)
        return reader(desk.app).glance(text)

    with closing(Triage(glance, Urgency(training(desk.app).intents.values()))) as triage:
        asked = [asyncio.create_task(triage.any_is_urgent([one])) for one in (*crowd, emergency)]
        await asyncio.sleep(0)
        all_wait.set()
        assert await asyncio.gather(*asked) == [False] * len(crowd) + [True]
    assert emergency in seen[:2]


@pytest.mark.parametrize(
    "text",
    [
        "Mein Laptop wurde im Zug gestohlen",
        "gave my login to some guy on the phone, was that bad",
        "cut Dave's access right now, he was just walked out",
        "ok do it",
    ],
)
def test_what_may_be_urgent_is_not_passed_over_by_its_words(desk, text):
    assert Urgency(training(desk.app).intents.values()).of(text) > UNLIKELY_BELOW


async def test_an_emergency_and_a_typed_confirmation_are_let_in(desk):
    door = admission(desk.app)
    with threads_taken():
        waiting = [QUESTION, "Open a ticket, my laptop is slow"]
        urgent = ["Somebody took my laptop from the car", "yes, go ahead", "no, cancel that"]
        asked = [door.admit(text) for text in (*waiting, *urgent)]
        behind_another = door.admit(QUESTION, urgent[0])
        outcomes = await asyncio.gather(*asked, behind_another, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [BusyError] * 2 + [type(None)] * 4


async def test_an_emergency_does_not_wait_as_long_as_others_may(desk):
    server = desk.app.settings.server.model_copy(update={"busy_after_seconds": 3600})
    triage = Triage(reader(desk.app).glance, Urgency(training(desk.app).intents.values()))
    settings = desk.app.settings.model_copy(update={"server": server})
    with closing(Admission(triage, desk.database, settings)) as door, threads_taken():
        everyday = asyncio.create_task(door.admit(QUESTION))
        await asyncio.wait_for(door.admit("Somebody took my laptop from the car"), 60)
        assert not everyday.done()
        everyday.cancel()


async def test_an_emergency_that_is_typed_after_a_refused_message_is_let_in(desk):
    refused = "How do I book a meeting room with a big screen for ten people?"
    added = ["\nHow do I print?", "\nMy phone was stolen. Thanks", " My phone was stolen"]
    with threads_taken():
        asked = [admission(desk.app).admit(refused + more) for more in added]
        outcomes = await asyncio.gather(*asked, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [BusyError, type(None), type(None)]


async def test_those_who_wait_are_let_in_in_order(desk):
    order = []
    with threads_taken():
        places = [admission(desk.app).turn() for _ in range(3)]
        for number, place in enumerate(places):
            place.add_done_callback(lambda _place, number=number: order.append(number))
        assert not (await asyncio.wait(places, timeout=0.05))[0]
    await asyncio.wait(places)
    assert order == [0, 1, 2]
