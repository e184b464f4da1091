"""What a message is read against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deskhand.core.facts import Fact
from deskhand.core.people import Caller
from deskhand.core.reading import OPEN_ARTICLE
from deskhand.core.reply import OFFER_PERSON, OFFER_TICKET, ActionView, Choice
from deskhand.understanding.names import is_among, named_in, words_in
from deskhand.understanding.small_words import in_english

_TYPED_CHOICE_WORDS = 4
_PICKING = {"the", "one", "please", "number", "option"}


@dataclass(frozen=True)
class Earlier:
    """A message of the conversation, and how it was read."""

    text: str
    intent: str | None
    method: str
    shown: Sequence[str] = ()
    """See `Story`."""
    tried: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Context:
    caller: Caller | None = None
    earlier: Sequence[Earlier] = ()
    """Oldest first."""
    choices: Sequence[Choice] = ()
    """Every button that may still be pressed, latest first."""
    alternatives: Sequence[Choice] = ()
    """Those that the desk has just asked them to choose between."""
    is_at_form: bool = False
    blank_form: Choice | None = None
    """The form that waits for their words."""
    catalog_form: ActionView | None = None
    """The form of the catalog that they have before them, which a few words may add to."""
    facts: Sequence[Fact] = ()
    agent: str | None = None
    """The agent that it must go to."""
    is_invoked: bool = False
    """The caller named that agent for this very message, so nothing interrupts."""
    continued: Callable[[str], Sequence[str]] = lambda _text: ()
    """The agents whose latest turn a follow-up fits, latest first."""

    def pressed(self, text: str) -> Choice | None:
        standing = OFFER_TICKET, OFFER_PERSON
        choices = (*self.choices, *standing, *(choice.translated() for choice in standing))
        return next((c for c in choices if c.intent and c.message.strip() == text.strip()), None)

    def typed_choice(self, text: str) -> Choice | None:
        """The alternative that a few words name, such as "2" or "the SAP one"."""
        words = words_in(in_english(text[:100]))
        places = {str(number): choice for number, choice in enumerate(self.alternatives, 1)}
        places |= zip(("first", "second", "third"), self.alternatives, strict=False)
        places |= zip(["last"], reversed(self.alternatives), strict=False)
        named = set(words) - _PICKING
        if len(named) == 1 and named <= places.keys():
            return places[named.pop()]
        labels = {choice.label: choice for choice in self.alternatives}
        meant = named_in(text, list(labels)) if len(words) <= _TYPED_CHOICE_WORDS else []
        # "Take 17" is not the button "Take ticket 16".
        given = {word for word in words if word.isdigit()}
        meant = [label for label in meant if given <= set(words_in(label))]
        if len(meant) != 1:
            return None
        # A question that shares a word with a title is no pick of it, as "can I keep it?" of "IT".
        choice, own = labels[meant[0]], words_in(meant[0])
        is_strict = "?" in text or choice.intent == OPEN_ARTICLE
        return None if is_strict and not all(is_among(word, own) for word in named) else choice
