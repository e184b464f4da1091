"""Matches words against names that the desk knows, allowing for slips."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from rapidfuzz import fuzz

from deskhand.core.examples import examples_for, marked_examples
from deskhand.understanding.small_words import in_english

_NEAR = 82
_RULED_OUT = re.compile(r"\b(?:not|rather than|instead of) (?:(?:an?|the|my|for) ){0,2}\w+", re.I)
_SHORTEST_WITH_SLIP = 5
_SAME_AS = dict.fromkeys(("drive", "folder", "shared", "fileshare"), "share")
_SAID_OF_ANY_NAME = {
    *("the", "a", "an", "my", "our", "to", "for", "access", "group", "network"),
    *("licence", "license", "seat", "subscription"),
}


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def affirmed(text: str) -> str:
    """Without the names that it rules out, as in "Windows, not SAP"."""
    return _RULED_OUT.sub(" ", text)


def as_sentence(text: str) -> str:
    """With a capital, unless it starts with a name such as "iPhone"."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def is_among(word: str, names: Iterable[str]) -> bool:
    def is_near(name: str) -> bool:
        may_slip = min(len(word), len(name)) >= _SHORTEST_WITH_SLIP
        return word in (name, f"{name}s") or (may_slip and fuzz.ratio(word, name) >= _NEAR)

    # A slip keeps its first letter: "phone" is no iPhone.
    return any(is_near(name) for name in names if name[:1] == word[:1])


def named_in(text: str, choices: Sequence[str]) -> list[str]:
    """The choices that the text names best, as it orders them.

    A word that they all have names none, and nor does a number: "floor 16" is no iPhone 16.
    """
    said = words_in(affirmed(text))
    names = {choice: set(words_in(choice)) for choice in choices}
    shared = set.intersection(*names.values()) if len(names) > 1 else set()
    places = {
        choice: [place for place, word in enumerate(said) if is_among(word, own - shared)]
        for choice, own in names.items()
    }
    named = {c: at for c, at in places.items() if any(not said[p].isdigit() or shared for p in at)}
    most = max(map(len, named.values()), default=0)
    return sorted((c for c in named if len(named[c]) == most), key=lambda c: named[c][0])


def ruled_out_in(text: str, choices: Sequence[str]) -> list[str]:
    last_words = (found[0].split()[-1] for found in _RULED_OUT.finditer(text))
    return [choice for word in last_words for choice in named_in(word, choices)]


def listed_as(thing: str, names: Iterable[str], *, slips: bool = True) -> list[str]:
    """The names that are this very thing: "Acrobat Reader" is not "Acrobat", but its licence is."""
    said = _telling_words(thing)

    def is_same(name: str) -> bool:
        own = _telling_words(name)
        is_near = slips and len(own) == len(said) and all(is_among(word, own) for word in said)
        return own == said or is_near

    alike = [name for name in names if said and is_same(name)]
    return [name for name in alike if words_in(name) == words_in(thing)] or alike


def listed_in(message: str, thing: str, names: Sequence[str]) -> list[str]:
    """As `listed_as`, where `thing` may be only a part of the message's words for it."""
    text = f" {' '.join(words_in(affirmed(message)))} "
    written = [name for name in names if f" {' '.join(words_in(name))} " in text]
    return listed_as(thing, names) or [
        name for name in written if _telling_words(thing) <= _telling_words(name)
    ]


def says_more_than(thing: str, title: str) -> bool:
    """ "Some software for" names no product."""
    return not _telling_words(thing) <= _telling_words(title)


def name_in(words: str) -> str:
    """The name among somebody's words for a person: none in "she", one in "our buyer Ann Li"."""
    found = re.findall(r"[^\W\d_][\w.@'’-]*", re.sub(r"['’]s\b", "", words))
    is_name = [word.casefold() not in _ordinary_words() for word in found]
    # "Mark Green" has two ordinary words, and only its capitals make it a name.
    has_capitals = len(found) > 1 and all(word[0].isupper() for word in found[1:])
    for place, word in enumerate(found):
        is_name[place] |= word[0].isupper() and (place > 0 or has_capitals) and word[1:2].islower()
    places = [place for place, yes in enumerate(is_name) if yes]
    return " ".join(found[places[0] : places[-1] + 1]) if places else ""


@cache
def _ordinary_words() -> frozenset[str]:
    texts = examples_for(*marked_examples())
    # A message without a capital may have a name in it.
    cased = " ".join(text for text in texts if not text.islower())
    return frozenset(word for word in re.findall(r"[^\W\d_]+", cased) if word.islower())


def _telling_words(name: str) -> set[str]:
    return {_SAME_AS.get(word, word) for word in words_in(in_english(name))} - _SAID_OF_ANY_NAME
