"""Reads the examples that teach only one part of the reader, from a file in this folder."""

import tomllib
from importlib.resources import files
from typing import Any


def written_in(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))
