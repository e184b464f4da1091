"""The contract of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors from embedders of different names can't be compared."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text. It blocks, so async code calls it in a thread."""


class WordEmbedder(Embedder, Protocol):
    def embed_words(self, words: Sequence[str]) -> Vectors:
        """One row for each word, as it is meant among the others. It blocks."""

    def embed_examples(self, examples: Sequence[str | Sequence[str]]) -> list[Vectors]:
        """The vector of each text, and the rows of each list of words. It blocks.

        It is twice as quick as one by one, but each result depends a little on the others.
        """
