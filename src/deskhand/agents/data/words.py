"""Takes text apart into words, and looks them up in `vocabulary.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import Stemmer

Phrase = tuple[str, ...]

_WORD = re.compile(
    r"""(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?k?(?![^\W_])     # 1,200.50
      | [^\W_]+?(?=(?i:n['’]t)\b) | (?i:n['’]t)\b           # is|n't
      | [^\W_]*?[a-z]{2}(?=[A-Z]) | [^\W_]+                 # Billed|Cost
      | (?<![\w-])-(?=\d) | [<>!]=? | [=%$€£₹]""",
    re.VERBOSE,
)
_ARTICLES = ("the", "a", "an", "our", "any", "!")
_INFLECTIONS = re.compile(r"[ey]?s?|d|.?(?:ed|ing)")


def word_matches(text: str) -> list[re.Match[str]]:
    """Without articles. A capital A within a sentence is a name, as in "block A"."""
    found = _WORD.finditer(text)
    return [m for m in found if m[0].lower() not in _ARTICLES or (m[0] == "A" and m.start())]


def lowered(word: str) -> str:
    return "not" if word.lower() in ("n't", "n’t") else word.casefold()


@lru_cache(maxsize=16384)
def words_in(text: str) -> Phrase:
    """In lower case, with names such as `BilledCost` and `cost_usd` taken apart."""
    return tuple(lowered(match[0]) for match in word_matches(text))


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Snowball's, if it removes only an inflection: it takes "department" for "departed"."""
    root: str = Stemmer.Stemmer("english", 0).stemWord(word)
    return root if _INFLECTIONS.fullmatch(word[len(root) :]) else word.removesuffix("s")


def stems(text: str) -> Phrase:
    return tuple(map(stem, words_in(text)))


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def roles() -> dict[Phrase, str]:
    entries = vocabulary()["roles"].items()
    return {words_in(phrase): role for role, listed in entries for phrase in listed.split(",")}


@cache
def phrases(listed: str) -> frozenset[Phrase]:
    """The stems of each entry in a list of the vocabulary."""
    return frozenset(map(stems, listed.split(",")))


def named(kind: str) -> frozenset[Phrase]:
    return phrases(vocabulary()["names"][kind])


def is_named(kind: str, word_stem: str) -> bool:
    return (word_stem,) in named(kind)


@cache
def words_of(*wanted: str) -> frozenset[str]:
    """The single words that have these roles."""
    return frozenset(p[0] for p, role in roles().items() if role in wanted and len(p) == 1)


def roles_in(text: str) -> list[tuple[str, str]]:
    """Each phrase of the text with its role, which is empty for a word that is not grammar."""
    words, found, at = words_in(text), [], 0
    while at < len(words):
        size = next((n for n in (4, 3, 2) if words[at : at + n] in roles()), 1)
        found.append((" ".join(words[at : at + size]), roles().get(words[at : at + size], "")))
        at += size
    return found


RANKING = ("most", "fewest", "top", "bottom", "highest", "lowest", "slowest", "fastest", "ranked")
POINTING = ("pointing", "earlier_rows")
IDLE = ("filler", "verb", "pointing", "earlier_rows", "list", "which", "by", "breakdown", "and")
"""The roles that choose no figure and no rows."""


def telling_words(text: str) -> list[str]:
    idle = (*IDLE, "compare", "also")
    told = (word for phrase, role in roles_in(text) if role not in idle for word in phrase.split())
    return list(dict.fromkeys(word for word in told if word not in words_of(*idle)))


def stems_in(text: str) -> set[str]:
    return {stem(word) for word in telling_words(text)}


def with_synonyms(known: set[str]) -> set[str]:
    same, grammar = vocabulary()["same"], vocabulary()["roles"]
    lists = [*same["columns"], *same["rows"], vocabulary()["names"]["for_money"]]
    lists += [grammar[role] for role in ("sum", "avg", "count", "trend")]
    groups = ({phrase[0] for phrase in phrases(listed) if len(phrase) == 1} for listed in lists)
    return known.union(*(group for group in groups if group & known))
