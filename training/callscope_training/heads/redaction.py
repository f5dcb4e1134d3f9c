"""Tags each token as ordinary or as a kind of secret, knowing the turns around it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from callscope.models.features import SIDE_WIDTH, side_features
from callscope.preparation.redaction.tagger import CLASSES
from callscope_training.examples import Example, Line
from callscope_training.heads.base import Encoded, Head, over_calls

_HIDDEN = 128
_SECRET_WEIGHT = 2.0
_ORDINARY = [name == "ordinary" for name in CLASSES]
_ANY_SECRET = [not flag for flag in _ORDINARY]


class RedactionHead(Head):
    name = "redaction"
    classes = CLASSES

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.reduce = nn.Sequential(nn.Dropout(0.1), nn.Linear(width + SIDE_WIDTH, _HIDDEN), nn.GELU())
        self.context = nn.GRU(_HIDDEN, _HIDDEN // 2, bidirectional=True)
        self.from_turn = nn.Linear(_HIDDEN + SIDE_WIDTH, _HIDDEN)
        self.from_token = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, _HIDDEN))
        self.classify = nn.Sequential(nn.GELU(), nn.Linear(_HIDDEN, len(CLASSES)))

    def forward(
        self,
        vectors: Tensor,
        sides: Tensor,
        token_vectors: Tensor,
        token_turns: Tensor,
        lengths: list[int] | None = None,
    ) -> Tensor:
        context = over_calls(self.context, self.reduce(torch.cat([vectors, sides], dim=-1)), lengths)
        turns = self.from_turn(torch.cat([context, sides], dim=-1))
        return torch.softmax(self.classify(self.from_token(token_vectors) + turns[token_turns]), dim=-1)

    def texts(self, example: Example) -> list[str]:
        return [line.text for line in example.lines] if example.has_sensitive_labels else []

    def loss(self, examples: Sequence[Example], encoded: Encoded) -> Tensor:
        vectors, lengths = self.vectors(examples, encoded)
        lines = [line for call in examples for line in call.lines]
        sides = [side_features(call.visible_role(line)) for call in examples for line in call.lines]
        token_turns = [turn for turn, line in enumerate(lines) for _ in encoded[line.text].token_starts]
        allowed = vectors.new_tensor(
            [_allowed(line, start) for line in lines for start in encoded[line.text].token_starts]
        )
        probabilities = self(
            vectors,
            vectors.new_tensor(sides),
            torch.cat([encoded[line.text].token_vectors for line in lines]),
            torch.tensor(token_turns, device=vectors.device),
            lengths,
        )
        weights = _SECRET_WEIGHT - (_SECRET_WEIGHT - 1) * allowed[:, 0]
        # Secrets are a few tokens in a hundred; unscaled, this loss would hardly move the encoder.
        return -4 * (weights * torch.log((probabilities * allowed).sum(-1) + 1e-8)).mean()

    def sample_inputs(self, turns: int) -> dict[str, Tensor]:
        return {
            "vectors": torch.randn(turns, self.width),
            "sides": torch.rand(turns, SIDE_WIDTH),
            "token_vectors": torch.randn(3 * turns, self.width),
            "token_turns": torch.arange(3 * turns) // 3,
        }


def _allowed(line: Line, position: int) -> list[bool]:
    """The classes that are right for the token at `position`. A label without a kind allows any."""
    for span, word in line.secrets:
        if span.start <= position < span.end:
            return _ANY_SECRET if word.kind_is_guessed else [name == span.kind for name in CLASSES]
    return _ORDINARY
