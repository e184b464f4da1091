"""Routes for conversations and their messages."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from pydantic import AwareDatetime

from deskhand.channels.api import shapes
from deskhand.channels.api.events import EVENT_STREAM, Events
from deskhand.channels.auth import Authenticator
from deskhand.core.errors import BusyError
from deskhand.core.people import Caller
from deskhand.desk.admission import Admission
from deskhand.desk.conversations.arrivals import Arrivals
from deskhand.desk.desk import Desk, TurnOptions

Count = Annotated[int, Query(ge=0, le=2**31 - 1)]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="A request that is sent again with it takes effect once."),
]


def conversation_routes(desk: Desk, admission: Admission, auth: Authenticator) -> APIRouter:
    routes = APIRouter(prefix="/conversations", tags=["conversations"])
    conversations, arrivals = desk.conversations, Arrivals(desk.database)
    signed_in = Depends(auth.caller)

    @routes.post("", status_code=201)
    async def start_conversation(
        body: shapes.NewConversation | None = None,
        idempotency_key: IdempotencyKey = None,
        caller: Caller = signed_in,
    ) -> shapes.ConversationSummary:
        """With no title, the first message becomes the title."""
        title = body and body.title
        started = await conversations.start(caller, title or "", key=_own(idempotency_key))
        return shapes.ConversationSummary.of(started)

    @routes.get("")
    async def list_conversations(
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Count = 0,
        search: Annotated[str, Query(max_length=200)] = "",
        newer_than: Annotated[AwareDatetime | None, Query(include_in_schema=False)] = None,
        caller: Caller = signed_in,
    ) -> list[shapes.ConversationSummary]:
        """Newest first. `search` keeps those with all its words in their title or messages."""
        if newer_than:  # How the web chat waits for news.
            await arrivals.wait(caller.id, newer_than, long=admission.is_crowded)
        newest = await conversations.newest(caller, limit, offset, search)
        return [shapes.ConversationSummary.of(conversation) for conversation in newest]

    @routes.get("/{conversation_id}")
    async def get_conversation(
        conversation_id: str, caller: Caller = signed_in
    ) -> shapes.ConversationSummary:
        return shapes.ConversationSummary.of(await conversations.get(caller, conversation_id))

    @routes.patch("/{conversation_id}")
    async def rename_conversation(
        conversation_id: str, body: shapes.NewTitle, caller: Caller = signed_in
    ) -> shapes.ConversationSummary:
        renamed = await conversations.rename(caller, conversation_id, body.title)
        return shapes.ConversationSummary.of(renamed)

    @routes.delete("/{conversation_id}", status_code=204)
    async def delete_conversation(conversation_id: str, caller: Caller = signed_in) -> None:
        """Its unconfirmed forms are cancelled. Confirmed requests and the audit trail stay."""
        await conversations.delete(caller, conversation_id)

    @routes.post(
        "/{conversation_id}/agent-replies",
        response_model=shapes.RenderedReply,
        responses={200: {"content": {EVENT_STREAM: {}}}},
    )
    async def get_reply(
        conversation_id: str,
        request: Request,
        body: shapes.ReplyWanted | None = None,
        idempotency_key: IdempotencyKey = None,
        caller: Caller = signed_in,
    ) -> Response | shapes.RenderedReply:
        """Add `content` as a message and reply to it, after any earlier ones that wait.

        With no `content`, reply to the oldest unanswered message, or give 409 if there is none.
        A client that accepts `text/event-stream` gets `stored` for its `content`, `delta` events,
        and then `complete` or `error`.
        """
        wanted, key = body or shapes.ReplyWanted(), _own(idempotency_key)
        events = Events() if EVENT_STREAM in request.headers.get("accept", "") else None
        on_stored, on_delta = (events.stored, events.delta) if events else (None, None)
        options = TurnOptions(agent_type=wanted.agent_type, on_delta=on_delta)
        if (text := wanted.content) is None:
            work = desk.answer(caller, conversation_id, options)
        else:
            await _admit(desk, admission, caller, conversation_id, text, key)
            work = desk.take_message(caller, conversation_id, text, key, options, on_stored)
        return await events.response(work) if events else shapes.RenderedReply.of(await work)

    return routes


def message_routes(desk: Desk, admission: Admission, auth: Authenticator) -> APIRouter:
    routes = APIRouter(prefix="/conversations/{conversation_id}", tags=["conversations"])
    conversations = desk.conversations
    signed_in = Depends(auth.caller)

    @routes.post("/messages", status_code=201)
    async def post_message(
        conversation_id: str,
        body: shapes.NewMessage,
        idempotency_key: IdempotencyKey = None,
        caller: Caller = signed_in,
    ) -> shapes.ShownMessage:
        """Store a message of at most 16,000 characters. A pasted password is masked.

        It may be empty if a file has just been sent. An overloaded server gives 503 and
        `Retry-After`, and stores nothing.
        """
        text, key = body.content, _own(idempotency_key)
        await _admit(desk, admission, caller, conversation_id, text, key)
        return shapes.ShownMessage.of(await conversations.post(caller, conversation_id, text, key))

    @routes.get("/messages")
    async def list_messages(
        conversation_id: str, after: Count = 0, caller: Caller = signed_in
    ) -> list[shapes.ShownMessage]:
        """Oldest first. This marks the conversation read."""
        found = await conversations.read(caller, conversation_id, after)
        return [shapes.ShownMessage.of(message) for message in found]

    @routes.post("/stop", status_code=204)
    async def stop_replying(conversation_id: str, caller: Caller = signed_in) -> None:
        """A reply that is being written ends within a second, as a notice that says so."""
        await conversations.stop(caller, conversation_id)

    @routes.put("/messages/{message_id}/feedback", status_code=204)
    async def rate_reply(
        conversation_id: str, message_id: int, body: shapes.Feedback, caller: Caller = signed_in
    ) -> None:
        await conversations.rate(caller, conversation_id, message_id, body.rating, body.comment)

    @routes.post("/files", status_code=201)
    async def add_file(
        conversation_id: str, name: str, request: Request, caller: Caller = signed_in
    ) -> shapes.StoredFile:
        """The body is the file itself. It is attached to the conversation's next ticket."""
        content = await request.body()
        return shapes.StoredFile(
            name=await conversations.add_file(caller, conversation_id, name, content)
        )

    return routes


async def _admit(
    desk: Desk,
    admission: Admission,
    caller: Caller,
    conversation_id: str,
    text: str,
    key: str | None,
) -> None:
    """A message that was accepted, and whose response was lost, is not turned away."""
    try:
        await admission.admit(text)
    except BusyError:
        if not (key and await desk.conversations.has_message(caller, conversation_id, key)):
            raise


def _own(key: str | None) -> str | None:
    """Kept apart from the keys of Teams and of tasks."""
    return f"api:{key}" if key else None
