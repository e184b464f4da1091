"""Cuts a message where one thought may end and another begin."""

import re
from functools import cache
from typing import NamedTuple

from deskhand.core.sentences import say

READ_CHARS = 700
MOST_CLAUSES = 8

_QUOTED = re.compile(r"^>.*", re.M)


class Clause(NamedTuple):
    text: str
    start: int
    end: int
    is_joined: bool = False
    """Words, and not only signs, stand between it and the clause before."""


def own_words(message: str) -> str:
    """Without the lines that it quotes, unless it has no others."""
    return _QUOTED.sub("", message).strip() or message


def clauses_of(message: str) -> list[Clause]:
    """Quoted lines are somebody else's words, and a single word is no thought."""
    text = _QUOTED.sub(lambda line: "\n" * len(line[0]), message[:READ_CHARS])
    joints = [found.span() for found in _joint(say("language.joining_words")).finditer(text)]
    starts, ends = [0, *(end for _, end in joints)], [*(start for start, _ in joints), len(text)]
    found: list[Clause] = []
    for start, end in zip(starts, ends, strict=True):
        if len(text[start:end].split()) > 1:
            is_joined = bool(found) and any(map(str.isalpha, message[found[-1].end : start]))
            found.append(Clause(text[start:end], start, end, is_joined))
    return found[:MOST_CLAUSES]


@cache
def _joint(joining_words: str) -> re.Pattern[str]:
    word = f"(?:{'|'.join(map(re.escape, joining_words.split()))})"
    return re.compile(
        rf"(?:(?<=[.;!?])\s+|\s*\n\s*|,\s+|\s+[-–—]\s+|\s+(?={word}\s))(?:{word},?\s+)*", re.I
    )
