"""A model that reads a question and a passage together, and says how well the one answers."""

import json
import logging
from pathlib import Path

import numpy as np

from deskhand.core.errors import SettingsError
from deskhand.core.health import Finding
from deskhand.models.model_files import SAFETENSORS, ModelFiles
from deskhand.models.prepared import Prepared
from deskhand.models.runtime import session_in, tokenizer_in

log = logging.getLogger(__name__)

_WITHOUT = "Without it, Deskhand more often offers articles in place of answering."
_PATIENCE_SECONDS = 30
_MAX_TOKENS = 288
_QUESTION_TOKENS = 64
_MAX_CHARS = 3000


class CrossEncoder:
    """It is fetched and converted on first use. If that fails, it is not tried again."""

    def __init__(self, model: str, home: Path, setting: str = "embeddings.cross_encoder") -> None:
        self.name = model
        self._files = ModelFiles(setting, model, home)
        self._model = Prepared(self._load)

    def fetch_early(self) -> None:
        """In the background, so that the first question needn't wait for the download."""
        if self._files.needs_download(SAFETENSORS):
            self._model.start(_PATIENCE_SECONDS)

    def is_ready(self) -> bool:
        """It blocks, but a slow download holds up only the first questions."""
        self._model.start(_PATIENCE_SECONDS)
        return self._model.if_ready() is not None

    def finding(self) -> Finding:
        try:
            self._model.result()
        except SettingsError as problem:
            return Finding("cross-encoder", False, str(problem), _WITHOUT)
        return Finding("cross-encoder", True, self.name)

    def score(self, question: str, passage: str) -> float:
        """From about -11 for a passage on another subject to 11 for a plain answer. It blocks."""
        return self._model.result().score(question, passage)

    def is_word(self, word: str) -> bool:
        """Whether it is among the common words that the model knows whole."""
        return self._model.result().is_word(word)

    def _load(self) -> "_Model":
        try:
            return _Model(self._files)
        except Exception as error:  # These libraries have no error classes of their own.
            problem = error if isinstance(error, SettingsError) else self._files.unloadable(error)
            log.warning("%s %s", problem, _WITHOUT)
            raise problem from None


class _Model:
    def __init__(self, files: ModelFiles) -> None:
        self._tokenizer = tokenizer_in(files.first("tokenizer.json"))
        # RoBERTa has no types of token, and parts a pair with a second separator.
        self._has_types = json.loads(files.first("config.json").read_bytes())["type_vocab_size"] > 1
        self._session = session_in(files.converted(scores=True))

    def score(self, question: str, passage: str) -> float:
        start, *asked, end = self._ids(question)
        first = [start, *asked[:_QUESTION_TOKENS], *[end] * (1 if self._has_types else 2)]
        second = [*self._ids(passage)[1:-1][: _MAX_TOKENS - len(first)], end]
        types = [0] * len(first) + [int(self._has_types)] * len(second)
        inputs = {"input_ids": [first + second], "token_type_ids": [types]}
        [score] = self._session.run(None, {k: np.array(v, np.int64) for k, v in inputs.items()})
        return float(score.item())

    def is_word(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def _ids(self, text: str) -> list[int]:
        valid = text[:_MAX_CHARS].encode(errors="replace").decode()
        return list(self._tokenizer.encode(valid, encode_special_tokens=True).ids)
