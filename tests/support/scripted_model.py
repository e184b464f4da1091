"""A strict OpenAI-compatible server on loopback that answers from a script.

    with ScriptedModel() as model:
        model.will(calls("echo", {"text": "hi"}), says("Done."))
        ...  # use model.url as the base URL, with any model name
        assert model.requests[0].tool_names == ["echo"]

It refuses what the real service refuses, and a refused request fails the test on leaving the block.
"""

import asyncio
import json
from collections import deque
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from threading import Event

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from deskhand.models.chat_model import PROBE
from support import model_replies
from support.loopback import serving
from support.model_requests import ModelRequest, RejectedError


@dataclass(frozen=True)
class Step:
    text: str = ""
    calls: tuple = ()
    annotations: tuple = ()
    tokens: int | None = None
    finish: str | None = None
    status: int = 200
    code: str | None = None
    reasons: bool = False
    hangs: bool = False
    breaks_off: bool = False
    resumes: Event | None = None

    def __add__(self, other):
        """One reply with both: `says("Looking.") + calls("a") + calls("b")`."""
        return replace(self, text=self.text + other.text, calls=self.calls + other.calls)


def says(text, **details):
    """Details: `tokens` used, `breaks_off`, `annotations`, `reasons` (a Responses reasoning item),
    `finish` (length, content_filter, error, abort, or "missing"), and `resumes`: an event that a
    stream waits for halfway. A client holds back a model's first answer, so stream the second."""
    return Step(text=text, **details)


def calls(name, arguments=None, **details):
    """Arguments given as a string are sent as they are, so they may be broken JSON."""
    raw = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return Step(calls=((name, raw),), **details)


def fails(status=500, code=None):
    return Step(status=status, code=code)


def hangs():
    return Step(hangs=True)


class ScriptedModel:
    def __init__(self, delay=0.0, api_key=None, **tls):
        self.delay = delay
        self.api_key = api_key
        self.requests = []
        self.probes = []
        self.rejections = []
        self._steps = deque()
        self._always = None
        self._numbers = count(1)
        self._tls = tls
        self._port = 0
        self._running = ExitStack()
        self._stopping = False

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}/v1"

    def will(self, *steps):
        """Answer the next requests with these. A step may be a function of the request."""
        self._steps.extend(steps)
        return self

    def always(self, step):
        """Answer with this whenever nothing is queued."""
        self._always = step
        return self

    @contextmanager
    def new_script(self):
        """For each of the tests that share it."""
        self.requests, self.probes, self.rejections = [], [], []
        self._steps, self._always = deque(), None
        yield
        self._assert_none_refused()

    def start(self):
        self._stopping = False
        address = self._running.enter_context(
            serving(Starlette(routes=self.routes()), self._port, **self._tls)
        )
        self._port = int(address.rpartition(":")[2])

    def stop(self):
        self._stopping = True
        self._running.close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_error):
        self.stop()
        self._assert_none_refused()

    def _assert_none_refused(self):
        assert not self.rejections, f"The model refused a request: {self.rejections}"

    def routes(self):
        azure = (
            "/openai",
            "/openai/v1",
            "/openai/deployments/{name}",
            "/api/projects/{p}/openai/v1",
        )
        return [
            Route(f"{prefix}/{api}", self._answer, methods=["POST"])
            for prefix in ("/v1", *azure)
            for api in ("chat/completions", "responses")
        ]

    def check(self, request):
        request.check()

    def refusal(self, request):
        """The response to what this provider refuses, and a client has to find out by asking."""

    def call_id(self, number, index):
        return f"call_s{number}_{index}"

    def call_extras(self, call_id):
        return {}

    async def _answer(self, http):
        keys = (http.headers.get("api-key"), http.headers.get("authorization", "")[7:])
        if self.api_key and self.api_key not in keys:
            return error_response(401, "Incorrect API key provided.", "invalid_api_key")
        request = ModelRequest(await http.json(), http.url, http.headers)
        is_probe = PROBE in request.text
        (self.probes if is_probe else self.requests).append(request)
        try:
            self.check(request)
        except RejectedError as error:
            self.rejections.append(str(error))
            return error_response(400, str(error))
        if refusal := self.refusal(request):
            return refusal
        step = self._step_for_probe() if is_probe else self._next_step(request)
        await asyncio.sleep(self.delay)
        if step.hangs:
            while not self._stopping and not await http.is_disconnected():
                await asyncio.sleep(0.05)
            return Response(status_code=503)
        if step.status != 200:
            return error_response(step.status, "The script says to fail.", step.code)
        return self._reply(request, step)

    def _next_step(self, request):
        step = self._steps.popleft() if self._steps else self._always or fails(400, "unscripted")
        return step(request) if callable(step) else step

    def _step_for_probe(self):
        """The client probes a failed model in the background. That uses up none of the script."""
        return self._always if isinstance(self._always, Step) else says("ready")

    def _reply(self, request, step):
        shape = model_replies.Responses if request.is_responses else model_replies.Chat
        reply = shape(request, step, next(self._numbers), self)
        if not request.get("stream"):
            return JSONResponse(reply.whole())
        events = list(reply.events())

        async def sent():
            half = len(events) // 2
            for event in events[:half]:
                yield event
            while step.resumes and not (step.resumes.is_set() or self._stopping):
                await asyncio.sleep(0.02)
            for event in () if step.breaks_off else events[half:]:
                yield event

        return StreamingResponse(sent(), media_type="text/event-stream")


def error_response(status, message, code=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": code}
    return JSONResponse({"error": error}, status, headers={"retry-after-ms": "1"})
