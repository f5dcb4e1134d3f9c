"""Torch modules to the ONNX files that the library loads."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from callscope.models.manifest import ENCODER_FILE, TOKENIZER_FILE, HeadManifest, Manifest, digest
from callscope_training.heads.base import Head
from callscope_training.network import TurnEncoder
from callscope_training.packed_encoder import can_pack, packed_encoder

_SMALL_WEIGHTS = 2000


def export(
    encoder: TurnEncoder, heads: Sequence[Head], folder: Path, data: dict[str, int], samples: Sequence[str]
) -> Manifest:
    """`samples` are texts like those that the encoder will read."""
    encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    export_encoder(encoder, samples, folder / ENCODER_FILE)
    for head in heads:
        export_head(head, head.sample_inputs(5), head.output_names, folder / f"{head.name}.onnx")

    names = [ENCODER_FILE, TOKENIZER_FILE, *(f"{head.name}.onnx" for head in heads)]
    files = {name: digest(folder / name) for name in names}
    manifest = Manifest(
        base_encoder=encoder.origin,
        languages=["en"],
        data=data,
        files=files,
        heads={
            head.name: HeadManifest(
                encoder=files[ENCODER_FILE], inputs=list(head.sample_inputs(1)), outputs=list(head.classes)
            )
            for head in heads
        },
    )
    manifest.write(folder)
    return manifest


def export_encoder(encoder: TurnEncoder, samples: Sequence[str], path: Path) -> None:
    """Other architectures than those that pack are traced. They take `ids` alone, and one text at a time."""
    if can_pack(encoder.transformer):
        onnx.save(packed_encoder(encoder, samples), path)
        return
    with tempfile.TemporaryDirectory() as scratch:
        full_precision = Path(scratch, ENCODER_FILE)
        _to_onnx(encoder, {"ids": torch.ones(1, 7, dtype=torch.long)}, ["states"], full_precision)
        _quantize(full_precision, path)


def export_head(module: nn.Module, inputs: dict[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    """Large weights are stored in half precision and widened on loading, which halves the file at no cost in time."""
    _to_onnx(module, inputs, outputs, path)
    model = onnx.load(path)
    for weight in model.graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size > _SMALL_WEIGHTS:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


def _to_onnx(module: nn.Module, inputs: dict[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    axes = {name: {int(name in ("ids", "states", "likeness")): f"{name}_length"} for name in (*inputs, *outputs)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter, because the newer one fixes a GRU's length.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: axis for name, axis in axes.items() if not name.endswith("state")},
            opset_version=20,
            dynamo=False,
        )


def _quantize(source: Path, target: Path) -> None:
    logging.disable(logging.WARNING)  # The quantiser offers advice through the root logger.
    try:
        # Seven-bit weights: with eight, the products overflow on CPUs without VNNI.
        quantize_dynamic(source, target, per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
