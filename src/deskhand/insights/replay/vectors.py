"""Embedding is most of a replay's work, and routing, search and grouping embed the same texts."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from deskhand.core.embedding import Embedder, Vectors, WordEmbedder


class RememberingEmbedder:
    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self._embedder = embedder
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._known[text] for text in texts], dtype=np.float32)

    def embed_words(self, words: Sequence[str]) -> Vectors:
        return cast(WordEmbedder, self._embedder).embed_words(words)

    def embed_examples(self, examples: Sequence[str | Sequence[str]]) -> list[Vectors]:
        return cast(WordEmbedder, self._embedder).embed_examples(examples)
