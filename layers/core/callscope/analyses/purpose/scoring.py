"""The scoring model: a transformer's vector, gated with start time and call side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from callscope.calls import Direction
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.models.features import side_features, time_features
from callscope.results import RedactedTurn


class Scores(NamedTuple):
    purpose: float
    question: float
    negative: float


class Scorer:
    """Scores one call's utterances in order. A recurrent state recalls those before."""

    def __init__(self, head: Head, direction: Direction | None, encodings: Encodings) -> None:
        self._head = head
        self._direction = direction
        self._encodings = encodings
        self._state = np.zeros(head.graph.input_shapes["state"], dtype=np.float32)

    def __call__(self, turn: RedactedTurn, seconds: float | None) -> Scores:
        return self.many([(turn, seconds)])[0]

    def many(self, utterances: Sequence[tuple[RedactedTurn, float | None]]) -> list[Scores]:
        probabilities, self._state = self._head.graph(
            vectors=self._encodings.vectors(self._head.encoder, [turn.text for turn, _ in utterances]),
            sides=np.array([side_features(turn.speaker, self._direction) for turn, _ in utterances], dtype=np.float32),
            times=np.array([time_features(seconds) for _, seconds in utterances], dtype=np.float32),
            state=self._state,
        )
        return [Scores(*row) for row in probabilities.tolist()]
