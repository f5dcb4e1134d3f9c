"""Attention over a text's tokens, in front of the projection that was learnt with the encoder."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

_HIDDEN = 64
# Lets the weights part from a plain mean within a short run.
_SHARPNESS = 4.0


class AttentiveMeaning(nn.Module):
    """Only the attention learns, so the vectors stay in the projection's space, and start as its own."""

    def __init__(self, project: nn.Linear) -> None:
        super().__init__()
        self.project = project.requires_grad_(False)
        self.attend = nn.Sequential(nn.Linear(project.in_features, _HIDDEN), nn.GELU(), last := nn.Linear(_HIDDEN, 1))
        nn.init.zeros_(last.weight)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.of_batch(tokens[None])

    def of_batch(self, tokens: Tensor) -> Tensor:
        """Rows of zeros are padding."""
        scores = (_SHARPNESS * self.attend(tokens)).masked_fill(tokens.abs().amax(-1, keepdim=True) == 0, -1e4)
        return self.of_vectors((scores.softmax(1) * tokens).sum(1))

    def of_vectors(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(self.project(vectors), dim=-1)


def projection_in(path: Path) -> nn.Linear:
    """From an exported meaning head, with attention or without."""
    saved = {
        one.name.removeprefix("project.").removesuffix(".half"): torch.tensor(numpy_helper.to_array(one))
        for one in onnx.load(path).graph.initializer
        if one.name.startswith("project.")
    }
    made, given = saved["weight"].shape
    project = nn.Linear(given, made)
    project.load_state_dict(saved)
    return project
