"""Turns the published weights of a BERT model into an 8-bit ONNX model, with no torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors import safe_open

_OPSET = 20
_IR_VERSION = 9
_IDS, _TYPES = "input_ids", "token_type_ids"
# Seven bits: with all eight, processors without VNNI overflow as they add up the products.
_WEIGHT_RANGE = 63
_MANY_TOKENS = 100_000
"""A multilingual model is mostly its table of tokens, so that is cut to eight bits too."""
# By architecture: what the encoder's weights are named after, and the two layers that score.
_KINDS: dict[str, tuple[str, tuple[str, str] | None]] = {
    "BertModel": ("", None),
    "BertForSequenceClassification": ("bert.", ("bert.pooler.dense", "classifier")),
    "XLMRobertaForSequenceClassification": (
        "roberta.",
        ("classifier.dense", "classifier.out_proj"),
    ),
}


def convert(config_file: Path, weights_file: Path, target: Path, *, scores: bool) -> None:
    """The model takes texts of one length, and gives a score or else their tokens' vectors."""
    config = json.loads(config_file.read_bytes())
    kinds = {name: kind for name, kind in _KINDS.items() if bool(kind[1]) == scores}
    if not (kind := kinds.get(next(iter(config.get("architectures") or ()), ""))):
        raise ValueError(f"it is no {' or '.join(kinds)}")
    with safe_open(weights_file, "numpy") as weights:
        bert = _Bert(config, weights.get_tensor, kind[0])
        result = bert.score(*kind[1]) if kind[1] else bert.token_vectors()
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in (_IDS, _TYPES)
    ]
    output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
    graph = helper.make_graph(bert.nodes, "bert", inputs, [output], bert.constants)
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
    save_model(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION), target)


class _Bert:
    """Each method adds nodes to the graph, and returns the name of their result."""

    def __init__(
        self, config: dict[str, Any], weight: Callable[[str], NDArray[Any]], prefix: str
    ) -> None:
        self._config = config
        self._weight = weight
        self._prefix = prefix
        self._layers = [f"{prefix}encoder.layer.{n}" for n in range(config["num_hidden_layers"])]
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def score(self, pooler: str, classifier: str) -> str:
        tokens = self._through(self._layers[:-1])
        # Only the first token's result is used, so the last layer works out no other.
        first = self._op("Gather", tokens, self._constant([0]), axis=1)
        summary = self._layer(self._layers[-1], first, tokens)
        return self._dense(classifier, self._op("Tanh", self._dense(pooler, summary)))

    def token_vectors(self) -> str:
        return self._through(self._layers)

    def _through(self, layers: list[str]) -> str:
        # RoBERTa counts positions from after its padding token's number.
        start = self._config["pad_token_id"] + 1 if self._prefix == "roberta." else 0
        first, step = self._constant(start), self._constant(1)
        length = self._op("Gather", self._op("Shape", _IDS), step)
        positions = self._op("Range", first, self._op("Add", first, length), step)
        tokens = self._op("Add", self._look_up("word", _IDS), self._look_up("token_type", _TYPES))
        places = self._look_up("position", positions)
        tokens = self._norm(f"{self._prefix}embeddings", tokens, places)
        for layer in layers:
            tokens = self._layer(layer, tokens, tokens)
        return tokens

    def _layer(self, name: str, asking: str, tokens: str) -> str:
        heads, width = self._config["num_attention_heads"], self._config["hidden_size"]

        def by_head(part: str, of: str, order: list[int]) -> str:
            projected = self._dense(f"{name}.attention.self.{part}", of)
            split = self._op("Reshape", projected, self._constant([0, 0, heads, -1]))
            return self._op("Transpose", split, perm=order)

        queries, keys = by_head("query", asking, [0, 2, 1, 3]), by_head("key", tokens, [0, 2, 3, 1])
        scale = self._constant(np.float32((width / heads) ** -0.5))
        shares = self._op("Softmax", self._op("MatMul", self._op("Mul", queries, scale), keys))
        mixed = self._op("MatMul", shares, by_head("value", tokens, [0, 2, 1, 3]))
        mixed = self._op("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self._op("Reshape", mixed, self._constant([0, 0, -1]))
        mixed = self._dense(f"{name}.attention.output.dense", mixed)
        attended = self._norm(f"{name}.attention.output", mixed, asking)
        widened = self._op("Gelu", self._dense(f"{name}.intermediate.dense", attended))
        return self._norm(f"{name}.output", self._dense(f"{name}.output.dense", widened), attended)

    def _dense(self, name: str, of: str) -> str:
        matrix = self._weight(f"{name}.weight").T
        scales = np.abs(matrix).max(axis=0) / np.float32(_WEIGHT_RANGE)
        whole = np.round(matrix / scales).astype(np.int8)
        parts = whole, scales, np.zeros(len(scales), np.int8), self._weight(f"{name}.bias")
        constants = map(self._constant, parts)
        return self._op("DynamicQuantizeMatMul", of, *constants, domain="com.microsoft")

    def _look_up(self, kind: str, numbers: str) -> str:
        def rows_of(table: NDArray[Any]) -> str:
            rows = self._op("Gather", self._constant(table), numbers)
            return self._op("Cast", rows, to=TensorProto.FLOAT)

        table = self._weight(f"{self._prefix}embeddings.{kind}_embeddings.weight")
        if len(table) < _MANY_TOKENS:
            return rows_of(table.astype(np.float16))
        largest = np.maximum(table.max(axis=1), -table.min(axis=1))[:, None]
        scales = np.maximum(largest, 1e-6) / 127
        table /= scales
        return self._op("Mul", rows_of(table.round(out=table).astype(np.int8)), rows_of(scales))

    def _norm(self, name: str, one: str, other: str) -> str:
        parts = (self._constant(self._weight(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", self._op("Add", one, other), *parts, epsilon=epsilon)

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
