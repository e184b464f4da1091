"""Tells what an order asks for from the other things that it names.

The general tagger marks whatever a message is about, so in an order it also takes what the thing is
for, what is refused, and a job title. This one learns from orders alone.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from deskhand.core.examples import marked_examples
from deskhand.core.reading import ACCESS, HARDWARE, SOFTWARE
from deskhand.understanding.cache import Cache
from deskhand.understanding.clauses import clauses_of
from deskhand.understanding.tagger import Tagger, Tags
from deskhand.understanding.written import written_in

_MARKS = {"wanted": "[]", "refused": "~~", "signature": "{}"}
_MARKED_FROM, _MAY_BELONG = 0.5, 0.4
_MAY_BE_REFUSED = 0.25
_LOOKS_BACK = 4
"""In "don't want an iPhone", what refuses it is that many words before it."""
_TIMES_EACH = {"orders": 5, "refusals": 11}
_SHARE_SIGNED = 0.15
_IN_RECIPIENTS = {"GEAR": "a [GEAR]", "APP": "[APP]", "PLACE": "the [PLACE]", "WHO": "NAME"}


class Item(NamedTuple):
    thing: str
    wish: str
    """The order without what it may refuse and without its signature."""
    refused: list[str]


class Items:
    """Building one trains it."""

    def __init__(self, cache: Cache) -> None:
        examples = {"orders": list(map(_with_line_ends, _orders()))}
        self._tagger = Tagger(cache.embedder, cache, examples, _MARKS, _LOOKS_BACK)

    def read(self, order: str) -> Item:
        tags = replace(self._tagger.tags(_with_line_ends(order)), text=order)
        wanted, wish = tags.scores["wanted"].copy(), order
        refusals = tags.runs("refused", _MAY_BE_REFUSED)
        for run in refusals + tags.runs("signature", _MARKED_FROM):
            start, end = tags.words[run[0]].start(), tags.words[run[-1]].end()
            wanted[run], wish = 0, wish[:start] + " " * (end - start) + wish[end:]
        left = replace(tags, scores={"wanted": wanted})
        thing = left.surest_part("wanted", _MARKED_FROM, _MAY_BELONG)
        return Item(
            thing="" if _has_rival(thing, left) else thing,
            wish=wish,
            refused=[tags.text_of(run[0], run[-1]) for run in refusals],
        )


def _has_rival(thing: str, tags: Tags) -> bool:
    """Another name in its clause seems wanted too, so either may be what is given up."""
    others = [tags.text_of(run[0], run[-1]) for run in tags.runs("wanted", _MARKED_FROM)]
    rivals = [one for one in others if one not in thing and one != one.lower()]
    return any(thing in c.text and one in c.text for c in clauses_of(tags.text) for one in rivals)


def _with_line_ends(text: str) -> str:
    """The tagger sees no white space."""
    return text.replace("\n", "|")


def _orders() -> Iterator[str]:
    written, random = written_in("items.toml"), Random(0)
    fillers, gaps = written["fillers"], re.compile("|".join(_IN_RECIPIENTS))
    naming_people = [
        gaps.sub(lambda gap: _IN_RECIPIENTS[gap[0]], order)
        for order in written_in("recipients.toml")["orders"]
        if set(gaps.findall(order)) - {"WHO"}
    ]
    own = [order for name, times in _TIMES_EACH.items() for order in written[name] * times]
    for order in own + naming_people:
        ending = random.choice(written["endings"]) if random.random() < _SHARE_SIGNED else ""
        yield re.sub("|".join(fillers), lambda gap: random.choice(fillers[gap[0]]), order + ending)
    for kind in ACCESS, SOFTWARE, HARDWARE:
        yield from marked_examples()[kind]
