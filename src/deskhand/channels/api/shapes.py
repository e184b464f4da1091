"""The bodies of requests and responses."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue

from deskhand.channels.markup import to_html
from deskhand.core.reply import Choice, Reply
from deskhand.store.conversations import Conversation
from deskhand.store.messages import Rating, StoredMessage


class NewConversation(BaseModel):
    title: str | None = Field(default=None, max_length=200)


class NewTitle(BaseModel):
    title: str = Field(max_length=200)


class NewMessage(BaseModel):
    content: str


class ReplyWanted(BaseModel):
    content: str | None = None
    agent_type: str | None = Field(default=None, max_length=100)


class Confirmation(BaseModel):
    arguments: dict[str, JsonValue] | None = None


class Decision(BaseModel):
    reason: str | None = None


class Question(BaseModel):
    question: str


class Answer(BaseModel):
    answer: str


class Feedback(BaseModel):
    rating: Rating
    comment: str = Field(default="", max_length=2000)


class Problem(BaseModel):
    detail: str
    fields: dict[str, str] = {}
    """For a form: what is wrong with each field, by its name."""


class StoredFile(BaseModel):
    name: str


class Me(BaseModel):
    id: str
    email: str
    name: str
    company: str
    suggestions: list[Choice]
    max_message_chars: int
    max_file_bytes: int


class RenderedReply(Reply):
    html: str

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(**dict(reply), html=to_html(reply.text))


class ConversationSummary(BaseModel):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    last_message_id: int
    unread: bool

    @classmethod
    def of(cls, conversation: Conversation) -> Self:
        unread = conversation.read_through < conversation.last_message_id
        return cls(**vars(conversation), unread=unread)


class ShownMessage(BaseModel):
    id: int
    role: Literal["user", "assistant"]
    content: str
    created_at: datetime
    reply_to: int | None
    reply: RenderedReply | None
    feedback: Rating | None
    files: list[str]

    @classmethod
    def of(cls, message: StoredMessage) -> Self:
        return cls(**vars(message) | {"reply": message.reply and RenderedReply.of(message.reply)})
