"""The built-in example messages, from the `*.examples.toml` files beside the code they lead to.

An example may mark its parts, which teaches the desk to find them in other messages:

    [a system, product or subject]   <somebody else>   {the content}   *urgency*   ~no hurry~
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

MARKS = {"thing": "[]", "person": "<>", "content": "{}", "urgent": "**", "low": "~~"}
MARKED_THING = re.compile(r"\[(.*?)\]")
_MARK = re.compile(f"[{re.escape(''.join(MARKS.values()))}]")


def examples_for(*names: str) -> list[str]:
    """Without their marks. An unknown name has none."""
    return [unmarked(text) for name in names for text in marked_examples().get(name, ())]


@lru_cache(maxsize=20_000)
def unmarked(example: str) -> str:
    return _MARK.sub("", example)


@cache
def marked_examples() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(Path(__file__).parents[1].rglob("*.examples.toml")):
        found |= tomllib.loads(path.read_text("utf-8"))
    return found
