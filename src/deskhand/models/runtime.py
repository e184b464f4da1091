"""Loads a local model's tokenizer and weights, once for all the desks in a process."""

import hashlib
import json
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

_LARGE_BYTES = 5_000_000
_large: dict[str, Any] = {}
_loading = threading.Lock()


def tokenizer_in(file: Path) -> Any:
    """A multilingual one takes 300 MB, so models with the same tokens share it."""
    if file.stat().st_size < _LARGE_BYTES:
        return _once(_tokenizer, file, file.stat().st_mtime_ns)
    with _loading:
        tokens = json.dumps(json.loads(file.read_bytes())["model"]["vocab"])
        if (key := hashlib.sha256(tokens.encode()).hexdigest()) not in _large:
            _large[key] = _tokenizer(file)
        return _large[key]


def session_in(file: Path) -> Any:
    return _once(_session, file, file.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _once(load: Callable[[Path], Any], file: Path, _changed_at: int) -> Any:
    return load(file)


def _tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    # The file may pad every text, and cut it shorter than the model can read.
    tokenizer = Tokenizer.from_file(file)
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


def _session(file: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
