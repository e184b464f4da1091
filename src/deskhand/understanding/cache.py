"""Spares a command the training that an earlier one has done."""

import hashlib
import json
import logging
import os
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from io import BufferedIOBase
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from deskhand.core.embedding import Vectors, WordEmbedder
from deskhand.core.examples import examples_for, marked_examples
from deskhand.understanding.foreign_examples import foreign_examples, marked_foreign_examples
from deskhand.understanding.glossary import Glossary

log = logging.getLogger(__name__)

# Raise this with any change to training, so that cached weights are not used.
_VERSION = 6
_BYTES_KEPT = 100 * 2**20
_WORTH_A_FILE = 16
_CHECKSUM_BYTES = 32
"""A file starts with the checksum of the rest, which is in NumPy's format."""
_UNREADABLE = (OSError, ValueError, EOFError)
_vectors: dict[str, dict[str, Vectors]] = {}

Array = TypeVar("Array", bound=NDArray[Any])


class Cache:
    def __init__(
        self, embedder: WordEmbedder, folder: Path, glossary: Glossary | None = None
    ) -> None:
        """It has a glossary if it is for other languages."""
        self.embedder = embedder
        self.glossary = glossary
        self.across_languages = glossary is not None
        """What is learnt will be used in other languages, so English wording doesn't count."""
        self.folder = folder
        self._ahead: dict[str, Vectors] = {}

    def worded(self, texts: Sequence[str]) -> list[str]:
        """The examples, with a blank for each whose wording doesn't count."""
        if not self.glossary:
            return list(texts)
        foreign = set(foreign_examples(self.glossary, marked_foreign_examples()))
        return [text if text in foreign else "" for text in texts]

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Embeds each example once for a desk. The built-in ones have a file of their own."""
        known, built_in = _vectors.setdefault(self.embedder.name, {}), _built_in()
        new = [text for text in texts if text not in known]
        if 2 * sum(text in built_in for text in new) > len(new):
            known.update(zip(built_in, self._kept_vectors(list(built_in)), strict=True))
        if new := [text for text in dict.fromkeys(new) if text not in known]:
            vectors = self.embedder.embed(new) if len(new) < _WORTH_A_FILE else self.kept(new)
            known.update(zip(new, vectors, strict=True))
        return np.array([known[text] for text in texts])

    def kept(self, texts: Sequence[str]) -> Vectors:
        """Of other texts of the desk's own, which each start would otherwise embed again."""
        return self.array(texts, partial(self.embedder.embed, texts))

    def word_vectors(self, examples: Mapping[str, Sequence[str]]) -> dict[str, Vectors]:
        """Of the words of each. Its own vector then costs little, and is kept for `vectors`."""
        found = self.embedder.embed_examples([*examples, *examples.values()])
        self._ahead.update(zip(examples, found, strict=False))
        return dict(zip(examples, found[len(examples) :], strict=True))

    def array(self, made_from: object, compute: Callable[[], Array]) -> Array:
        """A missing or damaged file is computed and written again."""
        path = self._path(made_from)
        with suppress(*_UNREADABLE):
            return cast(Array, _load(path))
        _save(path, array := compute())
        return array

    def _kept_vectors(self, texts: Sequence[str]) -> Vectors:
        """A release that adds examples embeds only those."""
        path, kept = self._path("built in"), {}
        with suppress(*_UNREADABLE):
            stored = _load(path)
            kept = dict(zip(stored["key"].tolist(), stored["vector"], strict=True))
        keys = {_digest(text).encode(): text for text in texts}
        if new := [key for key in keys if key not in kept]:
            kept.update(zip(new, self._embed_built_in([keys[key] for key in new]), strict=True))
            layout = [("key", "S32"), ("vector", np.float32, len(kept[new[0]]))]
            _save(path, np.array([(key, kept[key]) for key in keys], dtype=layout))
        return np.array([kept[key] for key in keys])

    def _path(self, made_from: object) -> Path:
        key = json.dumps([_VERSION, self.embedder.name, made_from])
        return self.folder / f"{_digest(key)}.npy"

    def _embed_built_in(self, texts: Sequence[str]) -> list[Vectors]:
        """Together, which is quicker. A desk's own go one by one, so that all processes agree."""
        found, self._ahead = self._ahead, {}
        new = [text for text in texts if text not in found]
        found.update(zip(new, self.embedder.embed_examples(new), strict=True))
        return [found[text] for text in texts]


@cache
def _built_in() -> dict[str, None]:
    return dict.fromkeys(examples_for(*marked_examples()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _checksum(file: BufferedIOBase) -> bytes:
    """After a crash a file can have its size and none of its numbers, which NumPy would accept."""
    file.seek(_CHECKSUM_BYTES)
    return hashlib.file_digest(file, "sha256").digest()


def _load(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        if file.read(_CHECKSUM_BYTES) != _checksum(file):
            raise ValueError(f"{path} is damaged.")
        file.seek(_CHECKSUM_BYTES)
        array: NDArray[Any] = np.load(file)
    with suppress(OSError):  # File systems seldom note a read by themselves.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
    return array


def _save(path: Path, array: NDArray[Any]) -> None:
    try:
        _write(path, array)
    except OSError as error:
        log.warning("The desk will train again at the next start: %s", error)


def _write(path: Path, array: NDArray[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Another process may be reading, so the file appears whole or not at all.
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    with draft.open("w+b") as stream:
        stream.seek(_CHECKSUM_BYTES)
        np.save(stream, array)
        checksum = _checksum(stream)
        stream.seek(0)
        stream.write(checksum)
    draft.replace(path)
    last_used_first = sorted(path.parent.glob("*.npy"), key=lambda file: -file.stat().st_atime)
    sizes = accumulate(file.stat().st_size for file in last_used_first)
    for file, size in zip(last_used_first, list(sizes), strict=True):
        if size > _BYTES_KEPT:
            file.unlink(missing_ok=True)
