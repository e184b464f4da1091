"""What every back end must do, with its real SDK."""

import asyncio
from contextlib import AsyncExitStack, aclosing
from functools import partial
from threading import Event

import pytest

from deskhand.agents.backends.extras import FRAMEWORKS
from deskhand.core.chat import Message, ToolCall
from support.agent_bench import bench_for, endpoint_for
from support.scripted_model import calls, fails, hangs, says

APIS = ("chat", "responses")
both_apis = pytest.mark.parametrize("api", APIS)

PROMPT = "Use {tool_names}."
WINDOW = [
    Message("user", "How is the lobby printer?"),
    Message("assistant", "", (ToolCall("call_7_0", "printer_status", '{"printer": "lobby"}'),)),
    Message("tool", "lobby is jammed", tool_call_id="call_7_0"),
    Message("assistant", "It is jammed."),
]


@pytest.fixture(scope="module", params=["builtin", *FRAMEWORKS])
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def endpoint(backend, tmp_path_factory):
    with endpoint_for(backend, tmp_path_factory.mktemp("endpoint")) as endpoint:
        yield endpoint


@pytest.fixture
def model(endpoint):
    with endpoint.new_script():
        yield endpoint


@pytest.fixture(scope="module")
async def shared_benches(backend, endpoint, tmp_path_factory):
    """One for each API, since the Copilot CLI takes longer to start than a test does to run."""
    async with AsyncExitStack() as running:
        benches = {}
        for api in APIS:
            home, agent = tmp_path_factory.mktemp(api), {"backend": backend}
            bench = bench_for(
                home, endpoint.url, agent=agent, prompt=PROMPT, api=api, temperature=0.25
            )
            benches[api] = await running.enter_async_context(bench)
        yield benches


@pytest.fixture
def bench(shared_benches):
    for one in shared_benches.values():
        one.ran.clear()
        one.proposed.clear()
    return lambda api="chat": shared_benches[api]


@pytest.fixture
def own_bench(backend, model, tmp_path):
    """For a test that has settings of its own, or after which the model is treated differently."""
    return partial(bench_for, tmp_path, model.url, agent={"backend": backend})


@both_apis
async def test_the_model_gets_our_prompt_history_and_tools_and_no_others(bench, model, api):
    model.always(says("Still jammed."))
    b = bench(api=api)
    response = await b.ask("And now?", window=WINDOW, profile=["Sits on floor 3."])
    await b.ask("Somebody else's question", tools=[])

    assert response.result["reply"] == "Still jammed."
    first, second = model.requests
    assert first.prompt.split("\n\n")[0] == "Use printer_status, order_toner."
    assert len(first.prompt) < 200
    assert "Sits on floor 3." in first.text
    assert [(m["role"], m["content"]) for m in first.messages[-5:-1]] == [
        (m.role, m.content) for m in WINDOW
    ]
    assert first.message.endswith("And now?")
    assert {t["name"]: t["parameters"]["required"] for t in first.tools} == {
        "printer_status": ["printer"],
        "order_toner": ["printer"],
    }
    assert first.headers["user-agent"].startswith("AsyncOpenAI/")
    assert first["temperature"] == 0.25
    assert first.get("store", first.is_responses) is False
    assert [m["role"] for m in second.messages[1:]] == ["user"]
    assert "floor 3" not in second.text
    assert second.tools == []


@both_apis
async def test_tool_results_reach_the_model_and_its_text_comes_back(bench, model, api):
    both = calls("printer_status", {"printer": "a"}) + calls("printer_status", {"printer": "b"})
    script = [says("Looking now.", tokens=100) + both, says("Both need toner.", tokens=200)]
    model.will(*script, *script)
    b = bench(api=api)
    whole, whole_record = await b.ask(), b.turn.record
    chunks = [chunk async for chunk in b.agent.stream(b.request())]

    assert whole.result["reply"] == "Looking now.\n\nBoth need toner."
    assert "".join(chunk.delta for chunk in chunks) == whole.result["reply"]
    assert chunks[-1].response == whole
    assert model.requests[3]["stream"]
    for request in model.requests[1::2]:
        assert sorted(request.said_by("tool")) == ["a is out of toner", "b is out of toner"]
    for record in (whole_record, b.turn.record):
        assert [step.by_model for step in record.steps] == [True, True]
        assert (record.model_calls, record.input_tokens) == (2, 300)


async def streamed(b):
    *pieces, last = [chunk async for chunk in b.agent.stream(b.request())]
    return "".join(piece.delta for piece in pieces), last.response


async def test_text_arrives_while_the_model_is_still_at_work(bench, model):
    model.will(says("Hello."), says("Looking " * 20, resumes=Event()))
    b = bench()
    await b.ask()
    async with aclosing(b.agent.stream(b.request())) as chunks:
        assert (await anext(chunks)).delta.startswith("Looking")


@both_apis
async def test_reasoning_is_neither_shown_nor_sent_on(own_bench, model, api):
    async with own_bench(api=api) as b:
        for opening in ("", "<think>\n"):
            reasoning = f"{opening}My draft is this.\n</think>\n\n"
            look = says(reasoning) + calls("printer_status", {"printer": "a"})
            model.will(*[look, says(f"{reasoning}No toner.")] * 2)
            shown, response = await streamed(b)
            assert shown == response.result["reply"] == "No toner."
            assert (await b.ask()).result["reply"] == "No toner."
    assert not any("draft" in request.text for request in model.requests)


@both_apis
async def test_only_a_good_ending_is_an_answer_or_runs_a_tool(bench, model, api):
    b = bench(api=api)
    for finish in ("missing", "error", "abort", "length", "content_filter"):
        step = says("You must never", finish=finish, tokens=70)
        model.will(step, step, step + calls("printer_status", {"printer": "a"}))
        for response in ((await streamed(b))[1], await b.ask(), await b.ask()):
            assert (response.status, response.result) == ("failed", None), finish
        assert b.turn.record.input_tokens == 70
    assert (b.ran, len(model.requests)) == ([], 15)


@pytest.mark.parametrize("text", ["", "Looking."])
async def test_reasoning_items_go_back_with_their_calls(bench, model, text):
    both = calls("printer_status", {"printer": "a"}) + calls("printer_status", {"printer": "b"})
    model.will(says(text, reasons=True) + both, says("No toner."))
    b = bench(api="responses")
    assert (await streamed(b))[0].endswith("No toner.")
    kinds = [item.get("type") for item in model.requests[1]["input"]]
    step = ["reasoning", *["message"] * bool(text), "function_call", "function_call"]
    assert kinds[kinds.index("reasoning") :][: len(step)] == step
    assert model.requests[1].text.count("Looking.") == bool(text)


async def test_turns_at_the_same_time_stay_apart_and_text_stays_text(bench, model, tmp_path):
    (tmp_path / "private.txt").write_text("the file's content")
    messages = ["/help", "!echo {braces} <b>é</b>", f"Read @{tmp_path / 'private.txt'}"]
    model.always(lambda request: says(request.message.splitlines()[-1]))
    b = bench()
    responses = await asyncio.gather(*(b.ask(message) for message in messages))

    assert [response.result["reply"] for response in responses] == messages
    assert [len(request.messages) for request in model.requests] == [2, 2, 2]
    assert not any("file's content" in request.text for request in model.requests)


async def test_a_change_is_only_proposed_and_ends_the_run(bench, model):
    model.will(calls("order_toner", {"count": 2}) + calls("order_toner", {"count": 3}))
    model.always(says("I have ordered it."))
    b = bench()
    response = await b.ask()

    assert b.proposed in ([("order_toner", {"count": 2})], [("order_toner", {"count": 3})])
    assert b.ran == []
    assert len(model.requests) == 1
    assert "ordered" not in str(response.result)


async def test_a_model_that_invents_tools_or_writes_broken_json_runs_nothing(bench, model):
    model.will(calls("bash", {"command": "echo hi"}), calls("printer_status", '{"printer": '))
    model.always(says("Sorry."))
    b = bench()
    await b.ask()

    assert len(model.requests[1].said_by("tool")) == 1
    assert (b.ran, b.proposed, b.turn.record.model_down) == ([], [], False)


async def test_a_model_that_goes_on_and_on_is_stopped(own_bench, model):
    async with own_bench(max_steps=3, max_turn_tokens=50_000) as b:
        model.always(calls("printer_status", {"printer": "same"}))
        repeating = await b.ask()
        assert (b.ran, len(model.requests)) == (["same"], 2)

        model.always(lambda _: calls("printer_status", {"printer": f"p{len(model.requests)}"}))
        wandering = await b.ask()
        assert len(model.requests) == 2 + 3

        model.will(calls("printer_status", {"printer": "big"}, tokens=50_000))
        spending = await b.ask()
        assert len(model.requests) == 2 + 3 + 1

    assert repeating.result["reply"] == "same is out of toner"
    assert "3 steps" in wandering.error
    assert "50,000 tokens" in spending.error


async def test_a_model_error_is_named_and_later_turns_do_not_try_again(own_bench, model):
    async with own_bench() as b:
        model.will(fails(400))
        refused = await b.ask()
        model.always(fails(503))
        failed = await b.ask()
        tried = len(model.requests)
        later = await b.ask()

    assert "HTTP 400" in refused.error
    assert "HTTP 503" in failed.error
    assert "script" not in failed.error
    assert (later.status, len(model.requests), b.turn.record.model_down) == ("failed", tried, True)


async def test_a_silent_model_times_out_once(own_bench, model):
    model.always(hangs())
    async with own_bench(timeout_seconds=0.5) as b:
        first = await b.ask()
        tried = len(model.requests)
        later = await b.ask()

    assert "in time" in first.error
    assert (later.error, len(model.requests)) == (first.error, tried)
