"""A sentence embedding model that runs in this process."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from deskhand.core.embedding import Vectors
from deskhand.models.model_files import SAFETENSORS, ModelFiles
from deskhand.models.runtime import session_in, tokenizer_in

MAX_TOKENS = 256
# Far more than MAX_TOKENS can hold. It spares the tokenizer the rest of a long text.
_MAX_CHARS = 4000
_WORTH_THREADS, _MOST_THREADS = 16, 8
_TOKENS_OF_A_WORD = 3
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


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
        embed_one = self._loaded().embed
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
            return np.array(list(threads.map(embed_one, texts)), dtype=np.float32)

    def embed_words(self, words: Sequence[str]) -> Vectors:
        return self._loaded().embed_words(words)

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


class _Model:
    def __init__(self, tokenizer_file: Path, weights_file: Path) -> None:
        self._tokenizer = tokenizer_in(tokenizer_file)
        self._session = session_in(weights_file)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        # A text and its words mostly come to the same tokens, and are asked for in turn.
        self._token_vectors = lru_cache(maxsize=_MOST_THREADS)(self._run)

    def embed(self, text: str) -> Vectors:
        *tokens, closing = self._tokenizer.encode(_valid(text)).ids
        mean: Vectors = self._token_vectors((*tokens[: MAX_TOKENS - 1], closing)).mean(axis=0)
        return mean / np.linalg.norm(mean)

    def embed_words(self, words: Sequence[str]) -> Vectors:
        encoded = (self._tokenizer.encode(_valid(w), add_special_tokens=False) for w in words)
        *opening, closing = self._tokenizer.encode("").ids
        # A sign that the model doesn't know has no token, yet needs its row.
        pieces = [word.ids[:_TOKENS_OF_A_WORD] or [closing] for word in encoded]
        tokens = self._token_vectors((*opening, *chain(*pieces), closing))[:-1]
        starts = np.cumsum([len(opening), *map(len, pieces[:-1])])
        sums: Vectors = np.add.reduceat(tokens, starts)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def _run(self, tokens: tuple[int, ...]) -> Vectors:
        ids = np.array([tokens], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "ids": ids[0],
            "types": np.zeros_like(ids[0]),
        }
        found: Vectors = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        return found


def _valid(text: str) -> str:
    return text[:_MAX_CHARS].encode(errors="replace").decode()
