"""The catalog's texts recur in every turn, so each is embedded once."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from deskhand.core.embedding import Embedder, Vectors

Embed = Callable[[Sequence[str]], Vectors]


def nearness(embed: Embed, asked: Vectors, *texts: str) -> float:
    """The cosine similarity of a question's vector to the nearest of these texts."""
    return float((_vectors(embed, texts) @ asked).max())


@lru_cache(maxsize=4096)
def _vectors(embed: Embed, texts: tuple[str, ...]) -> Vectors:
    return embed(texts)


def similarities(embedder: Embedder, word: str, texts: Sequence[str]) -> list[float]:
    asked = _vectors(embedder.embed, (word,))[0]
    return [float(score) for score in _vectors(embedder.embed, tuple(texts)) @ asked]
