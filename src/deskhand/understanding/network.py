"""A network with one hidden layer that answers several yes-or-no questions about each row."""

import numpy as np

from deskhand.core.embedding import Vectors

_HIDDEN = 96
_EPOCHS = 8
_BATCH = 256
_RATE = 0.004
_DROPPED = 0.35


def fitted(rows: Vectors, answers: Vectors) -> Vectors:
    """The weights, both layers in one array. An answer that is not known is NaN."""
    random, inputs = np.random.default_rng(0), rows.shape[1]
    weights = random.normal(0, 0.05, (inputs + answers.shape[1], _HIDDEN)).astype(np.float32)
    mean, spread = np.zeros_like(weights), np.zeros_like(weights)
    order = np.concatenate([random.permutation(len(rows)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, max(len(order) // _BATCH, 1))
    for step, batch in enumerate(batches, 1):
        seen = rows[batch].astype(np.float32)
        # Bytes are drawn far more quickly than fractions.
        draws = np.frombuffer(random.bytes(seen.size), np.uint8).reshape(seen.shape)
        seen *= draws >= round(_DROPPED * 256)
        seen /= 1 - _DROPPED
        hidden = np.maximum(seen @ weights[:inputs], 0)
        error = np.nan_to_num(_sigmoid(hidden @ weights[inputs:].T) - answers[batch])
        slope = np.vstack([seen.T @ (error @ weights[inputs:] * (hidden > 0)), error.T @ hidden])
        # Adam, slowing down to the end.
        mean *= 0.9
        mean += 0.1 * slope
        spread *= 0.99
        spread += 0.01 * np.square(slope, out=slope)
        rate = _RATE * (1 - step / (len(batches) + 1)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        weights -= rate * mean / (np.sqrt(spread) + 1e-3)
    return weights


def predicted(weights: Vectors, rows: Vectors) -> Vectors:
    inputs = rows.shape[1]
    return _sigmoid(np.maximum(rows @ weights[:inputs], 0) @ weights[inputs:].T)


def _sigmoid(values: Vectors) -> Vectors:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2), dtype=np.float32)
