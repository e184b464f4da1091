import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import pytest

from support.command import deskhand
from support.running_desk import COLLEAGUE, EMPLOYEE, Person, running_desk

MODULE = """
import asyncio
from deskhand import AgentResponse

class Slow:
    agent_type = "slow"

    async def handle(self, request):
        message = request.payload["message"]
        if message == "fall over":
            raise RuntimeError("private detail")
        await asyncio.sleep(0.3 if message == "first" else 0)
        seen = [m.content for m in request.turn.window if m.role == "user"]
        return AgentResponse("succeeded", {"reply": " ".join([*seen, message])})

def register(registry):
    registry.register(Slow())
"""


@pytest.fixture(scope="module")
def desk(sample_home, tmp_path_factory):
    home = tmp_path_factory.mktemp("desk")
    (home / "company.py").write_text(MODULE)
    with running_desk(sample_home, home, DESKHAND_MODULES='["company"]') as desk:
        yield desk


@pytest.fixture
def me(desk):
    return desk.person()


def test_nothing_but_health_is_served_without_a_token(me, desk):
    paths = me.http.get("/openapi.json").json()["paths"]
    routes = {(method, path) for path in paths for method in paths[path]}
    routes -= {("get", "/health"), ("get", "/ready"), ("post", "/api/messages")}
    routes -= {("post", "/slack/events")}
    routes |= {("get", path) for path in ("/", "/openapi.json", "/static/main.js", "/sources/a/b")}

    with httpx2.Client(base_url=desk.url, trust_env=False) as stranger:
        assert stranger.get("/health").status_code == 200
        assert stranger.post("/slack/events").status_code == 403
        assert stranger.post("/sign-in", data={"email": EMPLOYEE}).status_code == 401
        for method, path in routes:
            for headers in ({}, {"Authorization": "Bearer dh_guess"}):
                assert stranger.request(method, path, headers=headers).status_code == 401, path


def test_a_token_works_until_it_is_revoked(desk):
    person = Person(desk.url, deskhand(desk.home, "token", "create", COLLEAGUE).stdout.strip())
    assert person.http.get("/me").json()["email"] == COLLEAGUE

    deskhand(desk.home, "token", "revoke", COLLEAGUE)

    assert person.http.get("/me").status_code == 401


def test_another_site_cannot_use_the_cookie(me, desk):
    with httpx2.Client(base_url=desk.url, trust_env=False) as browser:
        browser.post("/sign-in", data={"token": me.token})

        assert browser.post("/conversations", headers={"Origin": desk.url}).status_code == 201
        for foreign in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
            assert browser.post("/conversations", headers=foreign).status_code == 403


def test_a_conversation_is_titled_listed_and_deleted_with_its_forms(me):
    form = me.say("Reset my SAP password")
    assert me.http.get("/conversations").json()[0]["title"] == "Reset my SAP password"

    assert me.http.delete(me.path).status_code == 204

    assert me.http.get(me.path).status_code == 404
    assert me.confirm(form)["action"]["state"] == "cancelled"


def test_two_messages_at_once_are_answered_in_order(me):
    me.post("first")
    me.post("second")

    def answer(_):
        return me.http.post(f"{me.path}/agent-replies", json={"agent_type": "slow"})

    with ThreadPoolExecutor(3) as pool:
        statuses = sorted(response.status_code for response in pool.map(answer, range(3)))

    assert statuses == [200, 200, 409]
    assert [m["content"] for m in me.messages()[2:]] == ["first", "first second"]


def test_one_request_stores_a_message_and_streams_its_reply(me):
    events = me.events(content="my password is Tr0ub4dor&3x", agent_type="slow")

    assert [name for name, _ in events] == ["stored", "complete"]
    assert events[0][1] == me.messages()[0]
    assert "Tr0ub4dor" not in str(events)


def test_a_message_that_is_sent_for_its_reply_waits_behind_an_unanswered_one(me):
    me.post("Hello")

    assert me.say("second", "slow")["text"].endswith("second")
    replies = [(m["reply_to"], m["reply"]["agent"]) for m in me.messages() if m["reply"]]
    assert [(to, agent == "slow") for to, agent in replies] == [(1, False), (2, True)]


def test_a_message_that_is_sent_for_its_reply_again_is_answered_once(me):
    address, key = f"{me.path}/agent-replies", {"Idempotency-Key": "one"}

    def send(text):
        return me.http.post(address, json={"content": text, "agent_type": "slow"}, headers=key)

    with ThreadPoolExecutor(3) as pool:
        replies = [response.json() for response in pool.map(send, ["first"] * 3)]
    me.post("later")
    replies.append(send("first").json())

    assert {(reply["message_id"], reply["text"]) for reply in replies} == {(2, "first")}
    assert send("other").status_code == 422
    assert [m["content"] for m in me.messages()] == ["first", "first", "later"]


def test_a_reply_that_is_fetched_again_shows_its_form_as_it_stands(me):
    message = {"json": {"content": "Reset my SAP password"}, "headers": {"Idempotency-Key": "one"}}
    me.press(me.http.post(f"{me.path}/agent-replies", **message).json(), "cancel")

    again = me.http.post(f"{me.path}/agent-replies", **message).json()

    assert again["action"]["state"] == "cancelled"


def test_a_failed_turn_is_explained_and_stays_out_of_the_window(me):
    [(name, reply)] = me.stream("fall over", "slow")

    assert (name, reply["kind"]) == ("error", "error")
    assert "private detail" not in reply["text"]
    assert me.say("next", "slow")["text"] == "next"


def test_an_unknown_agent_leaves_the_message_waiting(me):
    me.post("hello")

    assert me.http.post(f"{me.path}/agent-replies", json={"agent_type": "x"}).status_code == 404
    assert me.http.post(f"{me.path}/agent-replies").status_code == 200
    message = {"content": "more", "agent_type": "x"}
    assert me.http.post(f"{me.path}/agent-replies", json=message).status_code == 404
    assert len(me.messages()) == 2


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b'{"content": "%s"}' % (b"a" * 16_001), 413, "16,000"),
        (b'{"content": "%s"}' % (b"a" * 300_000), 413, "262,144"),
        (b'{"content": " "}', 422, "empty"),
        (b'{"content": 3}', 422, "content"),
        (b'{"content": ', 422, "JSON"),
    ],
    ids=["long message", "large body", "blank", "number", "broken"],
)
@pytest.mark.parametrize("route", ["messages", "agent-replies"])
def test_bad_messages_are_refused_with_the_cause(me, route, body, status, words):
    headers = {"Content-Type": "application/json"}

    response = me.http.post(f"{me.path}/{route}", content=body, headers=headers)

    assert response.status_code == status
    assert words in response.json()["detail"]


def test_a_body_of_unstated_length_is_limited_too(me):
    pieces = (b" " * 65_536 for _ in range(5))

    assert me.http.post(f"{me.path}/messages", content=pieces).status_code == 413


@pytest.mark.parametrize("text", ["a" * 16_000, "open " * 3200, "\0?", "🙂", "x@" * 8000])
def test_odd_messages_get_an_answer(me, text):
    assert me.say(text)["kind"] == "answer"


def test_feedback_is_kept_and_can_be_changed(me):
    path = f"{me.path}/messages/{me.say('hello')['message_id']}/feedback"

    for rating in ("up", "down"):
        assert me.http.put(path, json={"rating": rating}).status_code == 204
        assert me.messages()[-1]["feedback"] == rating


def test_an_idle_connection_outlasts_the_five_seconds_that_clients_keep_it(desk):
    with closing(HTTPConnection("127.0.0.1", desk.port)) as connection:
        for pause in (0, 6):
            time.sleep(pause)
            connection.request("GET", "/health")
            with connection.getresponse() as response:
                assert (response.status, bool(response.read())) == (200, True)
