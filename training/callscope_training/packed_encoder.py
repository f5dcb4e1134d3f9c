"""BERT and DistilBERT as an int8 graph that runs many texts at once, none of which affects another.

Attention's inputs and outputs are quantised on fixed scales. The feed-forward layers meet outliers, so there each token
has its own. Tokens lie end to end, without padding, except inside attention.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto
from torch import Tensor, nn

from callscope.models.encoder import WINDOW_TOKENS
from callscope_training.network import TurnEncoder
from callscope_training.onnx_graph import GraphWriter
from callscope_training.ranges import Range, input_ranges

# Seven-bit weights: with eight, the products overflow on CPUs without VNNI.
_LARGEST_WEIGHT = 64
_SIGNED_ZERO = 128
# GELU is never below -0.17, so nearly all of a byte's steps can go to its positive side.
_GELU_ZERO, _GELU_DEPTH = 16, 0.17
_LEAST_SCALE = 1e-12
_UNSEEN = -1e4


class _Layer(NamedTuple):
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    attended: nn.Linear
    attended_norm: nn.LayerNorm
    widen: nn.Linear
    narrow: nn.Linear
    norm: nn.LayerNorm


class _Family(NamedTuple):
    activation: str
    layers: str
    parts: str
    """Where a layer keeps each field of `_Layer`."""


_FAMILIES = {
    "bert": _Family(
        "hidden_act",
        "encoder.layer",
        "attention.self.query attention.self.key attention.self.value attention.output.dense "
        "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
    ),
    "distilbert": _Family(
        "activation",
        "transformer.layer",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
        "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
    ),
}


def can_pack(transformer: Any) -> bool:
    config = transformer.config
    family = _FAMILIES.get(config.model_type)
    is_decoder = getattr(config, "is_decoder", False)
    return family is not None and getattr(config, family.activation) == "gelu" and not is_decoder


@torch.no_grad()
def packed_encoder(encoder: TurnEncoder, samples: Sequence[str]) -> onnx.ModelProto:
    """Takes `ids` and `mask`, a padded row per text, and gives `states`, a row per real token."""
    transformer = encoder.transformer
    config, family = transformer.config, _FAMILIES[transformer.config.model_type]
    layers = [_Layer(*attrgetter(*family.parts.split())(layer)) for layer in attrgetter(family.layers)(transformer)]
    ranges = input_ranges(encoder, [part for layer in layers for part in (layer.query, layer.attended)], samples)
    network = _Network(config.hidden_size, config.num_attention_heads)
    rows, norm = network.embed(transformer.embeddings), transformer.embeddings.LayerNorm
    for layer in layers:
        rows = network.attend(rows, norm, layer, ranges[layer.query], ranges[layer.attended])
        rows, norm = network.feed_forward(rows, layer), layer.norm
    network.node("Identity", network.normalise(rows, norm), output="states")
    padded = ("texts", "width")
    return network.node.model(
        "encoder",
        {"ids": (TensorProto.INT64, padded), "mask": (TensorProto.BOOL, padded)},
        {"states": (TensorProto.FLOAT, ("tokens", config.hidden_size))},
    )


class _Network:
    def __init__(self, size: int, heads: int) -> None:
        self.node = node = GraphWriter()
        self._size, self._head_size = size, size // heads
        flat, width, self._second_axis = node.integers([-1]), node("Shape", "mask", start=1), node.integers([1])
        is_real = node("Reshape", "mask", flat)
        slot_of_token = node("Reshape", node("NonZero", is_real), flat)
        self._ids = node("Gather", node("Reshape", "ids", flat), slot_of_token)
        self._positions = node("Mod", slot_of_token, width)
        one_per_token = node("Shape", node("Unsqueeze", self._ids, self._second_axis))
        self._zeros = {
            zero: node("Expand", node.constant(zero, np.uint8), one_per_token) for zero in (_SIGNED_ZERO, _GELU_ZERO)
        }

        # One Gather both pads and splits into heads, and another undoes it. Padding repeats a text's last token.
        tokens_so_far = node("CumSum", node("Cast", is_real, to=TensorProto.INT64), node.integers(0))
        token_of_slot = node("Reshape", node("Sub", tokens_so_far, node.integers(1)), node("Shape", "mask"))
        first_rows = node("Mul", node("Unsqueeze", token_of_slot, self._second_axis), node.integers(3 * heads))
        self._into_heads = [node("Add", first_rows, node.integers(r)) for r in np.arange(3 * heads).reshape(3, -1, 1)]
        text_starts = node("Mul", node("Sub", slot_of_token, self._positions), node.integers(heads))
        in_first_head = node("Unsqueeze", node("Add", text_starts, self._positions), self._second_axis)
        self._from_heads = node("Add", in_first_head, node("Mul", node.integers(np.arange(heads)), width))
        penalties = node("Where", "mask", node.constant(0), node.constant(_UNSEEN))
        self._penalties = node("Unsqueeze", penalties, node.integers([1, 2]))

    def embed(self, embeddings: Any) -> str:
        node, words = self.node, embeddings.word_embeddings.weight
        lowest, highest = min(float(words.min()), 0), max(float(words.max()), 0)
        zero = round(-lowest / (scale := (highest - lowest) / 255))
        table = node.constant((words / scale + zero).round().clamp(0, 255), np.uint8)
        rows = node("Gather", table, self._ids)
        rows = node("DequantizeLinear", rows, node.constant(scale), node.constant(zero, np.uint8))
        places = embeddings.position_embeddings.weight[: WINDOW_TOKENS + 2]
        if hasattr(embeddings, "token_type_embeddings"):
            places = places + embeddings.token_type_embeddings.weight[0]
        return node("Add", rows, node("Gather", node.constant(places.detach()), self._positions))

    def normalise(self, rows: str, norm: nn.LayerNorm, less: Tensor | float = 0) -> str:
        # Not SkipLayerNormalization, whose CPU kernel takes several times as long as an Add and this.
        weights = self.node.constant(norm.weight.detach()), self.node.constant(norm.bias - less)
        return self.node("LayerNormalization", rows, *weights, epsilon=norm.eps)

    def attend(self, rows: str, norm: nn.LayerNorm, layer: _Layer, given: Range, mixed: Range) -> str:
        """What is quantised is first centred. The biases before and after do that and undo it, at no cost."""
        node, by_head = self.node, self.node.integers([-1, self._head_size])
        states = self.normalise(rows, norm, less=given.middle)
        weights = torch.cat([layer.query.weight, layer.key.weight, layer.value.weight])
        biases = [layer.query(given.middle), layer.key(given.middle), layer.value(given.middle) - mixed.middle]
        projected = node("Reshape", self._on_fixed_scale(states, given, weights, torch.cat(biases)), by_head)
        queries, keys, values = (node("Gather", projected, rows) for rows in self._into_heads)
        scores = node("FusedMatMul", queries, keys, transB=1, alpha=self._head_size**-0.5)
        by_slot = node("MatMul", node("Softmax", node("Add", scores, self._penalties)), values)
        by_token = node("Gather", node("Reshape", by_slot, by_head), self._from_heads)
        joined = node("Reshape", by_token, node.integers([-1, self._size]))
        bias = layer.attended(mixed.middle) + given.middle
        return node("Add", self._on_fixed_scale(joined, mixed, layer.attended.weight, bias), states)

    def feed_forward(self, rows: str, layer: _Layer) -> str:
        """The second layer's bias rides on the residual, which saves a pass."""
        node, states = self.node, self.normalise(rows, layer.attended_norm, less=-layer.narrow.bias)
        scales = node("Mul", self._largest(node("Abs", states)), node.constant(1 / (255 - _SIGNED_ZERO)))
        wide = self._on_own_scales(states, scales, _SIGNED_ZERO, layer.widen.weight)
        wide = node("FastGelu", wide, node.constant(layer.widen(-layer.narrow.bias)))
        scales = node("Mul", self._largest(wide), node.constant(1 / (255 - _GELU_ZERO)))
        scales = node("Max", scales, node.constant(_GELU_DEPTH / _GELU_ZERO))
        return node("Add", self._on_own_scales(wide, scales, _GELU_ZERO, layer.narrow.weight), states)

    def _largest(self, rows: str) -> str:
        return self.node("ReduceMax", rows, self._second_axis)

    def _on_fixed_scale(self, rows: str, usual: Range, weights: Tensor, bias: Tensor) -> str:
        node = self.node
        scale, zero = node.constant(usual.reach / (255 - _SIGNED_ZERO)), node.constant(_SIGNED_ZERO, np.uint8)
        return self._product(node("QuantizeLinear", rows, scale, zero), scale, zero, weights, node.constant(bias))

    def _on_own_scales(self, rows: str, scales: str, zero: int, weights: Tensor) -> str:
        """Without a bias, which the runtime would scale too."""
        node = self.node
        quantised = node("QuantizeLinear", rows, scales, self._zeros[zero], axis=1, block_size=weights.shape[1])
        return self._product(quantised, scales, node.constant(zero, np.uint8), weights)

    def _product(self, quantised: str, scale: str, zero: str, weights: Tensor, bias: str = "") -> str:
        node, steps = self.node, (weights.abs().amax(1) / _LARGEST_WEIGHT).clamp(min=_LEAST_SCALE)
        matrix = node.constant((weights.T / steps).round(), np.int8)
        return node("MatMulIntegerToFloat", quantised, matrix, scale, node.constant(steps), zero, "", bias)
