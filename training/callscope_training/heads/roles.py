"""Whether an utterance sounds like an agent, a customer or a recording."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from callscope.preparation.roles import CLASSES
from callscope_training.examples import Example
from callscope_training.heads.base import Encoded, Head


class RolesHead(Head):
    name = "roles"
    classes = CLASSES

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, 64), nn.GELU(), nn.Linear(64, len(CLASSES)))

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.log_softmax(self.classify(vectors), dim=-1)

    def texts(self, example: Example) -> list[str]:
        return [line.text for line in example.lines if line.role != "unknown"]

    def loss(self, examples: Sequence[Example], encoded: Encoded) -> Tensor:
        vectors, lengths = self.vectors(examples, encoded)
        roles = [line.role for call in examples for line in call.lines if line.role != "unknown"]
        scores = self(vectors)
        per_turn = nn.functional.nll_loss(scores, torch.tensor([*map(CLASSES.index, roles)], device=vectors.device))
        # Roles are settled by adding up a call's turns, so any sample of them should add up right.
        signs = vectors.new_tensor([{"agent": 1, "customer": -1}.get(role, 0) for role in roles])
        votes = nn.functional.dropout(signs * (scores[:, 0] - scores[:, 1]), 0.5, self.training)
        totals = torch.stack([call.sum() / len(call) ** 0.5 for call in torch.split(votes, lengths)])
        return 0.5 * per_turn + 0.2 * nn.functional.softplus(-totals).mean()

    def sample_inputs(self, turns: int) -> dict[str, Tensor]:
        return {"vectors": torch.randn(turns, self.width)}
