"""The one place that imports onnxruntime."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from callscope.models.arrays import Floats

# The Linux wheel reports usage unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_CUDA = "CUDAExecutionProvider"
# Asked for, not detected: a laptop's worker processes would each claim the card.
WANTS_GPU = os.environ.get("CALLSCOPE_DEVICE") == "cuda"


class Graph:
    """An ONNX file on one thread: calls, not matrix rows, are what runs in parallel."""

    def __init__(self, path: Path, *, may_use_gpu: bool = False, keeps_buffers: bool = False) -> None:
        """Keeping buffers between runs is faster, but holds on to the memory of the largest."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = keeps_buffers
        options.enable_mem_pattern = False  # A plan per input shape, and few shapes come twice.
        options.log_severity_level = 3
        providers: list[Any] = ["CPUExecutionProvider"]
        if may_use_gpu and WANTS_GPU and _CUDA in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls()
            # Every call has its own length, so a search for the best kernel never pays. TF32 would shift the scores.
            providers.insert(0, (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": 0}))
        self._session = onnxruntime.InferenceSession(path, options, providers=providers)
        self.is_on_gpu = _CUDA in self._session.get_providers()
        self.input_shapes: dict[str, list[Any]] = {node.name: node.shape for node in self._session.get_inputs()}

    def __call__(self, **inputs: NDArray[Any]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs
