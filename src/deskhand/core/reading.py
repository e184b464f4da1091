"""What a message means. It is read once, and everything after that uses this value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from deskhand.core.facts import Fact
from deskhand.core.people import Person
from deskhand.core.tickets import Priority

DESK = "operations"
"""The agent named on replies that the desk gives by itself."""

# The intents that understanding itself relies on.
QUESTION = "knowledge"
TROUBLE = "report_trouble"
CANNOT_SIGN_IN = "cannot_sign_in"
ORDER = "ask_for_something"
TAKE_AWAY = "take_something_away"
FALSE_ALARM = "false_alarm"
NO_HARM_DONE = "no_harm_done"
NONE_OF_THESE = "none_of_these"
YES, NO = "answer_yes", "answer_no"
CANCELLED_FORM = "cancel_form"
"""What a turn is recorded as when its "no" cancelled a form."""
OPEN_ARTICLE = "open_article"
REMEMBER, FORGET, RECALL = "remember_fact", "forget_fact", "recall_facts"
RAISE_PRIORITY = "raise_ticket_priority"
UNREAD = "unread_language"
EMERGENCY = "emergency"
"""The family of the emergencies."""
ACCESS, SOFTWARE, HARDWARE = "ordering_access", "ordering_software", "ordering_hardware"
STARTER, LEAVER, GIVE_UP = "announcing_a_starter", "announcing_a_leaver", "giving_up_access"
KINDS = {ORDER: (ACCESS, SOFTWARE, HARDWARE, STARTER), TAKE_AWAY: (GIVE_UP, LEAVER)}
"""The kinds of each wish, by the names of their examples."""
REMOVE_ACCESS = "remove_access"
EARLIER_FORM = "earlier form"
"""Among a request's arguments: the values of the form that its words add to."""
ONLY_ADDS = "only adds"
"""Beside `EARLIER_FORM`: the words give a further detail, and name nobody and nothing anew."""

Method = Literal[
    "button",
    "answer",
    "corrected",
    "syntax",
    "chosen",
    "phrase",
    "classifier",
    "model",
    "follow_up",
    "default",
]


@dataclass(frozen=True, kw_only=True)
class Intent:
    """One thing that a person can mean."""

    name: str
    agent: str = DESK
    served_by: Literal["agent", "tool", "desk"] = "desk"
    description: str = ""
    """For the chat model."""
    title: str = ""
    """For its button, where it is worth offering when the desk is unsure."""
    examples: Sequence[str] = ()
    family: str = ""
    """Intents of one family share a message, so that doubt between them is no doubt."""
    systems: Sequence[str] = ()
    """The account systems that it is for, which choose within its family."""
    is_chatter: bool = False
    """It is about the conversation, and states no problem."""
    interrupts: bool = False
    """The desk serves it even where all chat, or a phrase, goes to one agent."""
    orders: Sequence[str] = ()
    """For an entry of the catalog: the names of what it orders."""
    kind: str = ""
    """The one of `KINDS` that it serves, whatever thing of that kind is named."""
    groups: Sequence[str] = ()
    otherwise: str | None = None
    """What the same words mean from somebody outside `groups`."""
    syntax: Callable[[str], object] | None = None
    """Recognises it by form, as SQL is."""


@dataclass(frozen=True)
class Stranger:
    """Somebody other than the caller, whom the directory doesn't know by these words."""

    words: str


@dataclass(frozen=True, kw_only=True)
class Mentions:
    """What a request says, besides what it asks for."""

    thing: str = ""
    """Its words for a system, a product or a ticket's subject."""
    systems: Sequence[str] = ()
    """The account systems that it names."""
    names_other_system: bool = False
    """`thing` is, or may be, none of the desk's account systems."""
    refused: Sequence[str] = ()
    """Its words for each thing that an order may rule out."""
    wish: str = ""
    """An order without those and its signature. Empty where it was not read for them."""
    ticket: str | None = None
    priority: Priority | None = None
    content: str = ""
    """The problem, comment or fact, without the words that ask for something to be done with it."""


@dataclass(frozen=True, kw_only=True)
class Story:
    """What a conversation has said of one problem, for whoever takes it over."""

    headline: str = ""
    """The sentence that states it."""
    said: Sequence[str] = ()
    """The person's messages about it, oldest first."""
    shown: Sequence[str] = ()
    """The titles of the articles that they were shown."""
    tried: Sequence[str] = ()
    """What the desk did for them, and how it ended."""


@dataclass(frozen=True, kw_only=True)
class Request:
    text: str = ""
    """Its part of the message. For a press, the words that the button is about."""
    agent: str = DESK
    confidence: float = 1.0
    """The chance that it is for this agent."""
    is_sure: bool = True
    """Whether that chance is high enough to go by."""
    intent: Intent | None = None
    """Set only when the reader is sure of it."""
    chances: Mapping[str, float] = field(default_factory=dict)
    """By intent, likeliest first."""
    method: Method = "default"
    is_follow_up: bool = False
    """It continues this agent's latest turn."""
    leans_on_context: bool = False
    """It can't be understood alone, whether or not there is a turn that it continues."""
    reports_trouble: bool = False
    about: Person | Stranger | None = None
    """None for the caller."""
    mentions: Mentions = Mentions()
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """What a pressed button carried."""
    problem: str = ""
    """What a ticket would be about: its own content, or else the conversation's."""
    story: Story = Story()
    remembered: Sequence[Fact] = ()
    """What is known of the caller that bears on it, closest first."""
    pictured: str = ""
    """The gist of the pictures that came with it."""
    english: str = ""
    """The chat model's translation, of a message in a language that the desk doesn't read."""

    @property
    def tool(self) -> str | None:
        return self.intent.name if self.intent and self.intent.served_by == "tool" else None


@dataclass(frozen=True)
class Reading:
    requests: Sequence[Request]
    """At least one: the most urgent first, and the others as they were written."""
    facts: Sequence[Fact] = ()
    """What it states about its writer that will still be true next month."""
    language: str = "en"
    """What it was read as, which need not be one of the desk's."""
