"""Writes an ONNX graph node by node, for networks that tracing would make slow."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 21, 10
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"FastGelu", "FusedMatMul", "MatMulIntegerToFloat"}

Signature = Mapping[str, tuple[int, Sequence[int | str]]]
"""The element type and shape of each named tensor."""


class GraphWriter:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype=dtype), name))
        return name

    def integers(self, values: ArrayLike) -> str:
        return self.constant(values, np.int64)

    def __call__(self, operator: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        """Adds a node, and returns the name of its output."""
        output = output or f"{operator}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def model(self, name: str, inputs: Signature, outputs: Signature) -> onnx.ModelProto:
        given, made = ([helper.make_tensor_value_info(key, *side[key]) for key in side] for side in (inputs, outputs))
        return helper.make_model(
            helper.make_graph(self._nodes, name, given, made, self._constants),
            opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=_IR_VERSION,
        )
