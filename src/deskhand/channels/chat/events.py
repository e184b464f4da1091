"""What Deskhand needs from a chat service's events. They are stored, so never rename a field."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from deskhand.channels.channel import Notice
from deskhand.store.messages import Rating


class Chat(BaseModel):
    service_url: str = ""
    id: str
    shared: bool
    thread: str | None = None
    """Where to answer, if the service doesn't make that part of the id."""
    has_outsiders: bool = False
    """It is of a kind that other organisations take part in, so every answer is private."""


class FromUser(BaseModel):
    chat: Chat
    user_id: str
    """The service's own id for the sender."""
    activity_id: str
    locale: str | None = None

    @property
    def key(self) -> str:
        return f"{self.chat.id} {self.activity_id}"


class File(BaseModel):
    url: str
    """Or its id, for a service that is asked for the address."""
    name: str | None
    """A pasted picture has none."""


class Message(FromUser):
    kind: Literal["message"] = "message"
    text: str
    files: list[File]
    owner_id: str | None
    """If a button sent it: the person whom the button was made for."""
    conversation_id: str | None
    """If a button sent it: the conversation that it continues."""


class Installed(FromUser):
    kind: Literal["installed"] = "installed"

    @property
    def key(self) -> str:
        # A service may report one installation with several events.
        return f"{self.chat.id} welcome"


class Feedback(FromUser):
    kind: Literal["feedback"] = "feedback"
    about: str
    rating: Rating
    comment: str


Event = Message | Installed | Feedback | Notice
STORED_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
