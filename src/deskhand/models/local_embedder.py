"""A sentence embedding model that runs in this process."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from deskhand.core.embedding import Vectors
from deskhand.models.model_files import SAFETENSORS, ModelFiles
from deskhand.models.runtime import session_in, tokenizer_in

MAX_TOKENS = 256
# Far more than MAX_TOKENS can hold. It spares the tokenizer the rest of a long text.
_MAX_CHARS = 4000
_WORTH_THREADS, _MOST_THREADS = 16, 8
_TOKENS_OF_A_WORD = 3
_TOKENS_A_RUN = 128
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

T = TypeVar("T")
U = TypeVar("U")
Tokens = tuple[int, ...]


class LocalEmbedder:
    """A mean-pooled ONNX model from a folder below `home`, or else from Hugging Face."""

    def __init__(
        self, model: str, home: Path, setting: str = "embeddings.model", *, converts: bool = False
    ) -> None:
        """With `converts`, safetensors come first: at 8 bits they take a quarter of the memory."""
        self.name = model
        self._files = ModelFiles(setting, model, home)
        self._weights = (SAFETENSORS, *_WEIGHTS) if converts else _WEIGHTS
        self._model: _Model | None = None
        self._loading = threading.Lock()
        # The reader and the search each ask for the same message.
        self._recent = lru_cache(maxsize=256)(lambda text: self._loaded().embed(text))

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text a run: a quantized model scales its numbers by the whole batch, so in a batch
        # a text's vector would depend on its neighbours.
        if len(texts) < _WORTH_THREADS:
            return np.array([self._recent(text[:_MAX_CHARS]) for text in texts], dtype=np.float32)
        return np.array(_in_threads(self._loaded().embed, texts), dtype=np.float32)

    def embed_words(self, words: Sequence[str]) -> Vectors:
        return self._loaded().embed_words(words)

    def embed_examples(self, examples: Sequence[str | Sequence[str]]) -> list[Vectors]:
        return self._loaded().embed_examples(examples)

    def _loaded(self) -> "_Model":
        with self._loading:
            if self._model is None:
                tokenizer, weights = (
                    self._files.first(_TOKENIZER),
                    self._files.first(*self._weights),
                )
                try:
                    if weights.name == SAFETENSORS:
                        weights = self._files.converted(scores=False)
                    self._model = _Model(tokenizer, weights)
                except Exception as error:  # Neither library has an error class of its own.
                    raise self._files.unloadable(error) from error
            return self._model


class _Reading(NamedTuple):
    tokens: Tokens
    pooled: Callable[[Vectors], Vectors]
    """Turns the tokens' vectors into what was asked for."""


class _Model:
    def __init__(self, tokenizer_file: Path, weights_file: Path) -> None:
        self._tokenizer = tokenizer_in(tokenizer_file)
        self._session = session_in(weights_file)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        # A text and its words mostly come to the same tokens, and are asked for in turn.
        self._token_vectors = lru_cache(maxsize=_MOST_THREADS)(lambda one: self._run([one])[0])

    def embed(self, text: str) -> Vectors:
        tokens, pooled = self._of_text(text)
        return pooled(self._token_vectors(tokens))

    def embed_words(self, words: Sequence[str]) -> Vectors:
        tokens, pooled = self._of_words(words)
        return pooled(self._token_vectors(tokens))

    def embed_examples(self, examples: Sequence[str | Sequence[str]]) -> list[Vectors]:
        """A short text alone spends most of its run on fetching the weights."""
        readings = [self._of_text(e) if isinstance(e, str) else self._of_words(e) for e in examples]
        places: dict[Tokens, list[int]] = {}
        for place, reading in enumerate(readings):
            places.setdefault(reading.tokens, []).append(place)

        def run(batch: Sequence[Tokens]) -> list[tuple[int, Vectors]]:
            found = zip(batch, self._run(batch), strict=True)
            return [(n, readings[n].pooled(vectors)) for one, vectors in found for n in places[one]]

        found = dict(chain(*_in_threads(run, _batches(list(places)))))
        return [found[place] for place in range(len(examples))]

    def _of_text(self, text: str) -> _Reading:
        def pooled(vectors: Vectors) -> Vectors:
            mean: Vectors = vectors.mean(axis=0)
            return mean / np.linalg.norm(mean)

        *tokens, closing = self._tokenizer.encode(_valid(text)).ids
        return _Reading((*tokens[: MAX_TOKENS - 1], closing), pooled)

    def _of_words(self, words: Sequence[str]) -> _Reading:
        encoded = (self._tokenizer.encode(_valid(w), add_special_tokens=False) for w in words)
        *opening, closing = self._tokenizer.encode("").ids
        # A sign that the model doesn't know has no token, yet needs its row.
        pieces = [word.ids[:_TOKENS_OF_A_WORD] or [closing] for word in encoded]
        starts = np.cumsum([len(opening), *map(len, pieces[:-1])])

        def pooled(vectors: Vectors) -> Vectors:
            sums: Vectors = np.add.reduceat(vectors[:-1], starts)
            sums /= np.linalg.norm(sums, axis=1, keepdims=True)
            return sums

        return _Reading((*opening, *chain(*pieces), closing), pooled)

    def _run(self, batch: Sequence[Tokens]) -> Vectors:
        ids = np.array(batch, dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        found: Vectors = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return found


def _batches(texts: Sequence[Tokens]) -> list[Sequence[Tokens]]:
    """Each of one length, so that none is padded."""
    batches: list[Sequence[Tokens]] = []
    for length, group in groupby(sorted(texts, key=len), len):
        same, size = list(group), max(_TOKENS_A_RUN // length, 1)
        batches += (same[start : start + size] for start in range(0, len(same), size))
    return batches


def _in_threads(work: Callable[[T], U], items: Sequence[T]) -> list[U]:
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
        return list(threads.map(work, items))


def _valid(text: str) -> str:
    return text[:_MAX_CHARS].encode(errors="replace").decode()
