"""Chooses the selection model's thresholds on held-out calls, with the exported model's own scores."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import product
from statistics import fmean

from callscope.analyses.purpose.scoring import Scorer, Scores
from callscope.analyses.purpose.selection import PurposeSelector, Thresholds
from callscope.calls import Direction
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import RedactedTurn
from callscope_training.evaluate import purpose_figures

_BARS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_GRID = [Thresholds(*values) for values in product(_BARS, _BARS, (0.25, 0.5, 1.0))]
# Held-out sets are small, so a step away from the defaults must earn its keep.
_COST_OF_DISTANCE = 0.01


@dataclass(frozen=True)
class ScoredCall:
    turns: Sequence[RedactedTurn]
    right: Sequence[int]
    scores: list[Scores]

    def choose(self, thresholds: Thresholds) -> int | None:
        replayed = iter(self.scores)
        return PurposeSelector(lambda *_: next(replayed), thresholds).follow(self.turns).best_turn


def score_call(
    turns: Sequence[RedactedTurn], direction: Direction | None, right: Sequence[int], head: Head
) -> ScoredCall:
    scorer, scores = Scorer(head, direction, Encodings()), []

    def recording(turn: RedactedTurn, seconds: float | None) -> Scores:
        scores.append(scorer(turn, seconds))
        return scores[-1]

    # Nothing passes these bars, so every utterance that any thresholds could reach is scored.
    PurposeSelector(recording, Thresholds(signposted=9, plain=9)).follow(turns)
    return ScoredCall(turns, right, scores)


def figures(calls: Sequence[ScoredCall], thresholds: Thresholds) -> dict[str, float]:
    return purpose_figures([call.right for call in calls], [call.choose(thresholds) for call in calls])


def choose_thresholds(corpora: Sequence[Sequence[ScoredCall]]) -> Thresholds:
    def merit(thresholds: Thresholds) -> float:
        distance = sum(abs(a - b) for a, b in zip(astuple(thresholds), astuple(Thresholds()), strict=True))
        return fmean(figures(calls, thresholds)["f1"] for calls in corpora) - _COST_OF_DISTANCE * distance

    return max(_GRID, key=merit) if corpora else Thresholds()
