"""The ranges of a network's inner values on sample texts, from which fixed int8 scales are set."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from callscope.models.encoder import Splitter
from callscope_training.network import TurnEncoder

_MOST_SAMPLES = 1000
# Texts unlike the samples reach a little further. What passes even this is clipped.
_MARGIN = 1.1


class Range(NamedTuple):
    middle: Tensor
    """Of each dimension."""
    reach: float
    """The furthest that any dimension goes from its middle."""


@torch.no_grad()
def input_ranges(encoder: TurnEncoder, parts: Sequence[nn.Module], texts: Sequence[str]) -> dict[nn.Module, Range]:
    extremes: dict[nn.Module, list[Tensor]] = {part: [] for part in parts}

    def note(part: nn.Module, inputs: tuple[Tensor]) -> None:
        extremes[part].extend(inputs[0].flatten(0, -2).aminmax(dim=0))

    hooks = [part.register_forward_pre_hook(note) for part in parts]
    distinct, split = sorted(set(texts)), Splitter(encoder.eval().tokenizer)
    for text in distinct[:: len(distinct) // _MOST_SAMPLES + 1]:
        encoder(torch.tensor(split(text).windows[:1]))  # Alone, so that no padding is measured.
    for hook in hooks:
        hook.remove()
    bounds = {part: torch.stack(seen).aminmax(dim=0) for part, seen in extremes.items()}
    return {
        part: Range((low + high) / 2, _MARGIN * float((high - low).max()) / 2) for part, (low, high) in bounds.items()
    }
