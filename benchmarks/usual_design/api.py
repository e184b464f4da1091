"""The part of Deskhand's HTTP API that a turn uses, over the graph."""

import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from fastapi import BackgroundTasks, Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from benchmarks.usual_design.graph import Context
from deskhand.agents.backends.supervised import FLUSH_SECONDS
from deskhand.channels.api.events import EVENT_STREAM
from deskhand.channels.api.shapes import NewMessage
from deskhand.channels.auth import Authenticator
from deskhand.core.people import Caller

Json = dict[str, Any]


def build_api(
    graph: CompiledStateGraph,
    remember: Callable[[Caller, str], Awaitable[None]],
    auth: Authenticator,
) -> FastAPI:
    api = FastAPI()
    signed_in = Depends(auth.caller)

    @api.post("/conversations")
    async def start(_caller: Caller = signed_in) -> Json:
        return {"id": uuid.uuid4().hex}

    @api.post("/conversations/{thread}/agent-replies")
    async def answer(
        thread: str,
        body: NewMessage,
        request: Request,
        afterwards: BackgroundTasks,
        caller: Caller = signed_in,
    ) -> Response:
        question, context = {"text": body.content}, Context(caller, thread)
        afterwards.add_task(remember, caller, question["text"])
        if EVENT_STREAM in request.headers.get("accept", ""):
            return StreamingResponse(_events(graph, question, context), media_type=EVENT_STREAM)
        return JSONResponse(_reply(await graph.ainvoke(question, **_options(context)), thread))

    @api.post("/actions/{thread}/confirm")
    async def confirm(thread: str, caller: Caller = signed_in) -> Response:
        state = await graph.ainvoke(Command(resume=True), **_options(Context(caller, thread)))
        return JSONResponse(_reply(state, thread))

    return api


async def _events(
    graph: CompiledStateGraph, question: Json, context: Context
) -> AsyncIterator[str]:
    state: Json = {}
    unsent, sent_at = "", 0.0
    modes = ["messages", "values"]
    async for mode, news in graph.astream(question, stream_mode=modes, **_options(context)):
        if mode == "values":
            state |= news
        elif news[1]["langgraph_node"] == "agent":
            unsent += news[0].text
            if unsent and time.monotonic() - sent_at >= FLUSH_SECONDS:
                yield f"event: delta\ndata: {json.dumps({'text': unsent})}\n\n"
                unsent, sent_at = "", time.monotonic()
    yield f"event: complete\ndata: {json.dumps(_reply(state, context.conversation_id))}\n\n"


def _options(context: Context) -> Json:
    return {"config": {"configurable": {"thread_id": context.conversation_id}}, "context": context}


def _reply(state: Json, thread: str) -> Json:
    reply = {"text": state["messages"][-1].text, "agent": state["route"]} | state["shown"]
    for paused in state.get("__interrupt__", ()):
        reply["action"] = paused.value | {"id": thread, "state": "proposed"}
    return reply
