"""How much a turn tells of what was wanted or done, in the light of the whole call."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from callscope.models.features import SIDE_WIDTH, side_features
from callscope_training.examples import Example
from callscope_training.heads.base import Encoded, Head, over_calls

_HIDDEN = 64


class SalienceHead(Head):
    name = "salience"
    classes = ("key",)

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.reduce = nn.Sequential(nn.Dropout(0.1), nn.Linear(width + SIDE_WIDTH, _HIDDEN), nn.GELU())
        self.context = nn.GRU(_HIDDEN, _HIDDEN // 2, bidirectional=True)
        self.score = nn.Linear(2 * _HIDDEN, 1)

    def forward(self, vectors: Tensor, sides: Tensor, lengths: list[int] | None = None) -> Tensor:
        turns = self.reduce(torch.cat([vectors, sides], dim=-1))
        logits: Tensor = self.score(torch.cat([turns, over_calls(self.context, turns, lengths)], dim=-1))
        return logits

    def texts(self, example: Example) -> list[str]:
        return [line.redacted.text for line in example.lines] if example.has_key_labels else []

    def loss(self, examples: Sequence[Example], encoded: Encoded) -> Tensor:
        vectors, lengths = self.vectors(examples, encoded)
        sides = [side_features(call.visible_role(line)) for call in examples for line in call.lines]
        targets = [[line.salience] for call in examples for line in call.lines]
        logits = self(vectors, vectors.new_tensor(sides), lengths)
        return nn.functional.binary_cross_entropy_with_logits(logits, vectors.new_tensor(targets))

    def sample_inputs(self, turns: int) -> dict[str, Tensor]:
        return {"vectors": torch.randn(turns, self.width), "sides": torch.rand(turns, SIDE_WIDTH)}
