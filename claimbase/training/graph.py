"""The network of network.py for one passage, as an ONNX graph.

PyTorch's exporter would trace the padding and batching too, and its graph takes 1.2 times as long to run.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICE_COUNT, INSIDE
from claimbase.schema.claim import PHRASES
from claimbase.training.network import CONTEXT_WIDTH, KEY_WIDTH, OUT_OF_REACH

Weights = Mapping[str, NDArray[np.float32]]
"""A network's `state_dict`."""

_INPUTS = {
    "pieces": ["pieces"],
    "piece_features": ["pieces", None],
    "word_starts": ["words"],
    "numbers": ["candidates", 2],
    "pair_features": ["candidates", "words", None],
    "context_pieces": ["context", 2],
    "context_features": ["context", None],
}
_OUTPUTS = {
    "is_claim": ["candidates"],
    "choices": ["candidates", CHOICE_COUNT],
    "pointers": ["candidates", "all_words", len(PHRASES), 3],
    "links": ["candidates", "candidates", 2],
}
_LARGEST_WEIGHT = 64  # 8-bit weights overflow on x86 processors without VNNI
_BERT_EPSILON = 1e-12


class _Graph:
    """Each method adds operations, and returns the name of their result."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operation: str, *inputs: object, **attributes: object) -> str:
        """An input that is no name becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(onnx.helper.make_node(operation, names, [f"v{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: object) -> str:
        array = np.float32(value) if isinstance(value, float) else np.asarray(value)
        self.constants.append(onnx.numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def linear(self, name: str, states: str) -> str:
        return self("Add", self("MatMul", states, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def int8_linear(self, names: list[str], states: str) -> str:
        """The layers' outputs side by side."""
        weight, bias = (np.concatenate([self.weights[f"{n}.{part}"] for n in names]) for part in ("weight", "bias"))
        rounded, scales = _quantized(weight, _LARGEST_WEIGHT)
        return self("DynamicQuantizeMatMul", states, rounded.T, scales[:, 0], "", bias, domain="com.microsoft")

    def norm(self, name: str, states: str, epsilon: float = 1e-5) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self("LayerNormalization", states, weight, bias, epsilon=epsilon)

    def summed_embeddings(self, name: str, features: str) -> str:
        """As a product with rows of zeros and ones, which moves less memory than gathering does."""
        table = self.weights[f"{name}.weight"]
        zeros = self("Expand", 0.0, self("Concat", self("Shape", features, end=-1), [len(table)], axis=0))
        ones = self("Expand", 1.0, self("Shape", features))
        return self("MatMul", self("ScatterElements", zeros, features, ones, axis=-1), table)

    def looked_up(self, table: NDArray[np.float32], pieces: str) -> str:
        rounded, scales = _quantized(table, 127)
        rows = self("Cast", self("Gather", rounded, pieces), to=onnx.TensorProto.FLOAT)
        return self("Mul", rows, self("Gather", scales, pieces))

    def columns(self, states: str, start: int, stop: int) -> str:
        return self("Slice", states, [start], [stop], [-1])


def build_graph(weights: Weights, attention_heads: int) -> Any:
    """The layers that see every word have int8 weights, and the last ones floating-point weights."""
    graph = _Graph(weights)
    embedded, context = graph.looked_up(weights["pieces"], "pieces"), _skim(graph)
    results = _read(graph, embedded, _encode(graph, embedded, context, attention_heads), context)
    ends = [onnx.helper.make_node("Identity", [result], [name]) for name, result in zip(_OUTPUTS, results, strict=True)]
    inputs, outputs = (
        [onnx.helper.make_tensor_value_info(name, kind, shape) for name, shape in shapes.items()]
        for shapes, kind in [(_INPUTS, onnx.TensorProto.INT64), (_OUTPUTS, onnx.TensorProto.FLOAT)]
    )
    return onnx.helper.make_model(
        onnx.helper.make_graph([*graph.nodes, *ends], "claimbase", inputs, outputs, graph.constants),
        opset_imports=[onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )


def _skim(graph: _Graph) -> str:
    """[context word, width]. Its first layers see one piece at a time, so they are worked out here for each."""
    table, layers = graph.weights["pieces"], {k.removeprefix("context_word."): v for k, v in graph.weights.items()}
    table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + 1e-5)
    table = (table * layers["0.weight"] + layers["0.bias"]) @ layers["1.weight"].T + layers["1.bias"]
    words = graph("ReduceSum", graph.looked_up(table, "context_pieces"), [1], keepdims=0)
    words = graph.norm(
        "context_norm", graph("Add", words, graph.summed_embeddings("context_features", "context_features"))
    )
    return graph("Squeeze", _both_ways(graph, "skim", graph("Unsqueeze", words, [1])), [1])


def _encode(graph: _Graph, embedded: str, context: str, heads: int) -> str:
    """BERT. [word, size]"""
    weights, size = graph.weights, graph.weights["pieces"].shape[1]
    states = graph("Add", embedded, graph.summed_embeddings("piece_features", "piece_features"))
    same = graph("Equal", graph("Unsqueeze", "pieces", [1]), graph("Gather", "context_pieces", 0, axis=1))
    same = graph("Cast", same, to=onnx.TensorProto.FLOAT)
    mentions = graph("Div", graph("MatMul", same, context), graph("Add", graph("ReduceSum", same, [1]), 0.5))
    states = graph("Add", states, graph.int8_linear(["mentions"], mentions))
    states = graph("Add", states, weights["encoder.embeddings.token_type_embeddings.weight"][0])
    positions = graph("Slice", weights["encoder.embeddings.position_embeddings.weight"], [0], graph("Shape", "pieces"))
    states = graph.norm("encoder.embeddings.LayerNorm", graph("Add", states, positions), _BERT_EPSILON)
    for layer in (name.removesuffix(".intermediate.dense.bias") for name in weights if "intermediate.dense.b" in name):
        parts = graph.int8_linear([f"{layer}.attention.self.{part}" for part in ("query", "key", "value")], states)
        parts = graph("Transpose", graph("Reshape", parts, [-1, 3, heads, size // heads]), perm=[1, 2, 0, 3])
        query, key, value = (graph("Gather", parts, part) for part in range(3))
        scores = graph("FusedMatMul", query, key, transB=1, alpha=(size // heads) ** -0.5, domain="com.microsoft")
        mixed = graph("Transpose", graph("MatMul", graph("Softmax", scores), value), perm=[1, 0, 2])
        mixed = graph.int8_linear([f"{layer}.attention.output.dense"], graph("Reshape", mixed, [-1, size]))
        states = graph.norm(f"{layer}.attention.output.LayerNorm", graph("Add", mixed, states), _BERT_EPSILON)
        wide = graph("Gelu", graph.int8_linear([f"{layer}.intermediate.dense"], states))
        narrow = graph.int8_linear([f"{layer}.output.dense"], wide)
        states = graph.norm(f"{layer}.output.LayerNorm", graph("Add", narrow, states), _BERT_EPSILON)
    return graph("Gather", states, "word_starts")


def _read(graph: _Graph, embedded: str, states: str, context: str) -> tuple[str, ...]:
    number = graph.linear("number", graph("Flatten", graph("Gather", states, "numbers")))
    glances = graph("Gemm", graph.linear("glance", number), context, transB=1, alpha=CONTEXT_WIDTH**-0.5)
    number = graph("Add", number, graph.linear("seen", graph("MatMul", graph("Softmax", glances), context)))
    bare = graph.int8_linear(["spelling.1"], graph.norm("spelling.0", graph("Gather", embedded, "word_starts")))
    bare = graph(
        "Add", bare, graph.summed_embeddings("word_features", graph("Gather", "piece_features", "word_starts"))
    )
    words = graph("Add", graph.int8_linear(["word"], states), graph("Mul", bare, 0.5))
    # [word, candidate, width], as the LSTM takes it
    words = graph("Add", graph("Unsqueeze", words, [1]), number)
    pairs = graph.summed_embeddings("pair_features", graph("Transpose", "pair_features", perm=[1, 0, 2]))
    words = graph.norm("norm", graph("Add", words, pairs))
    for sweep in (name.removesuffix(".norm.bias") for name in graph.weights if re.match(r"sweeps.*norm.bias", name)):
        words = _both_ways(graph, sweep, words)
    words = graph("Transpose", words, perm=[1, 0, 2])
    pointers = graph.linear("pointers.2", graph("Gelu", graph.int8_linear(["pointers.0"], words)))
    links = graph(
        "Gather", graph.columns(pointers, -2, 3 * len(PHRASES) + 2), graph("Gather", "numbers", 0, axis=1), axis=1
    )

    in_metric = graph("Sigmoid", graph.columns(pointers, INSIDE, INSIDE + 1))
    in_metric = graph("Div", in_metric, graph("Add", graph("ReduceSum", in_metric, [1]), 0.1))
    picked = graph("Softmax", graph.linear("attention", words), axis=1)
    weights = graph("Transpose", graph("Concat", in_metric, picked, axis=2), perm=[0, 2, 1])
    first = graph("GatherND", words, graph("Unsqueeze", graph.columns("numbers", 0, 1), [1]), batch_dims=1)
    claim = graph("Flatten", graph("Concat", first, *(graph("MatMul", weights, x) for x in (words, bare)), axis=1))
    mixed = graph("Gelu", graph.linear("mixed_choices.0", claim))
    choices = graph(
        "Add", graph.linear("mixed_choices.2", mixed), graph("Mul", graph.linear("plain_choices", claim), 0.5)
    )

    fields = [graph("Softmax", graph.columns(choices, c.start, c.stop)) for c in CHOICE_COLUMNS.values()]
    keys = graph.linear("keys.2", graph("Gelu", graph.int8_linear(["keys.0"], context)))
    distant = graph("MatMul", keys, graph("Reshape", graph.int8_linear(["queries"], mixed), [0, KEY_WIDTH, -1]))
    distant = graph("Add", distant, np.repeat(np.array(OUT_OF_REACH, np.float32), 3))
    pointers = graph("Concat", graph.columns(pointers, 0, -2), distant, axis=1)
    pointers = graph("Reshape", pointers, [0, 0, len(PHRASES), 3])
    ends = graph("Softmax", graph.columns(pointers, 0, INSIDE), axis=1)
    return (
        graph("Sigmoid", graph("Squeeze", graph.linear("is_claim.1", graph("Gelu", number)), [1])),
        graph("Concat", *fields, axis=1),
        graph("Concat", ends, graph("Sigmoid", graph.columns(pointers, INSIDE, INSIDE + 1)), axis=3),
        graph("Softmax", links),
    )


def _both_ways(graph: _Graph, sweep: str, words: str) -> str:
    def stacked(name: str) -> NDArray[np.float32]:
        """PyTorch orders the gates as input, forget, cell, output, and ONNX as input, output, forget, cell."""
        gates = (np.split(graph.weights[f"{sweep}.{way}.{name}_l0"], 4) for way in ("ahead", "back"))
        return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in gates])

    rounded, scales = zip(*(_quantized(stacked(f"weight_{x}"), _LARGEST_WEIGHT) for x in ("ih", "hh")), strict=True)
    bias = np.concatenate([stacked("bias_ih"), stacked("bias_hh")], axis=1)
    inputs = [words, *(weight.transpose(0, 2, 1) for weight in rounded), bias, "", "", "", ""]
    inputs += [part for scale in scales for part in (scale[..., 0], np.zeros(scale.shape[:2], np.int8))]
    options = {"direction": "bidirectional", "hidden_size": rounded[1].shape[2], "domain": "com.microsoft"}
    both = graph("DynamicQuantizeLSTM", *inputs, **options)
    both = graph("Reshape", graph("Transpose", both, perm=[0, 2, 1, 3]), [0, 0, -1])
    return graph.norm(f"{sweep}.norm", graph("Add", words, graph("Mul", both, 2.0)))


def _quantized(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and each row's scale."""
    scales = np.abs(rows).max(axis=-1, keepdims=True).clip(min=1e-8) / np.float32(largest)
    return (rows / scales).round().astype(np.int8), scales
