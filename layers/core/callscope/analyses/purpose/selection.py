"""The selection model: which utterances are scored, and which is the best so far."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Self

from callscope.analyses.fragments import statement_around
from callscope.analyses.purpose.patterns import is_other_side, kind_of
from callscope.analyses.purpose.scoring import Scorer, Scores
from callscope.analyses.simplification import simplify
from callscope.calls import Direction
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import Purpose, PurposeKind, RedactedTurn
from callscope.text import unmasked_words

# The paper stops at 30 utterances or 180 seconds. Fragments and holds outlast both, so here
# they only close a search that has found something; an empty one goes on for longer.
SETTLED_UTTERANCES = 30
SETTLED_SECONDS = 180
MOST_UTTERANCES = 60

# Signposts score high even with nothing behind them, so they have their own threshold.
_SIGNPOSTED: set[PurposeKind] = {"call_purpose", "desire", "update"}
_PART_OF_STATEMENT = 0.3


@dataclass(frozen=True)
class Thresholds:
    signposted: float = 0.5
    plain: float = 0.4
    question_boost: float = 0.5
    """Added to the log odds of an answer to "how can I help"."""


@dataclass(frozen=True)
class _Candidate:
    index: int
    score: float
    kind: PurposeKind


class PurposeSelector:
    """Follows a call one utterance at a time, so that live and finished calls agree."""

    def __init__(self, score: Callable[[RedactedTurn, float | None], Scores], thresholds: Thresholds) -> None:
        self._score = score
        self._thresholds = thresholds
        self._turns: list[RedactedTurn] = []
        self._scores: dict[int, Scores] = {}
        self._first_start: float | None = None
        self._best: _Candidate | None = None

    def add(self, turn: RedactedTurn) -> None:
        self.follow([turn])

    def follow(self, turns: Iterable[RedactedTurn]) -> Self:
        """Utterances that no score could spare from scoring are scored together."""
        waiting: dict[int, float | None] = {}
        for index, turn in enumerate(turns, len(self._turns)):
            self._turns.append(turn)
            if not turn.is_speech:
                continue
            if self._first_start is None:
                self._first_start = turn.start
            seconds = None if turn.start is None else turn.start - (self._first_start or 0)
            if len(self._scores) + len(waiting) >= SETTLED_UTTERANCES or (seconds or 0) > SETTLED_SECONDS:
                self._settle(waiting)
                if self._is_closed(seconds):
                    continue
            waiting[index] = seconds
        self._settle(waiting)
        return self

    @property
    def scored_turns(self) -> list[int]:
        return list(self._scores)

    @property
    def best_turn(self) -> int | None:
        return self._best.index if self._best else None

    @property
    def purpose(self) -> Purpose | None:
        """The best statement so far, with the fragments that belong to it."""
        if self._best is None:
            return None
        likely = {index for index, scores in self._scores.items() if scores.purpose >= _PART_OF_STATEMENT}
        parts = statement_around(self._turns, self._best.index, likely)
        return Purpose(
            turn=self._best.index,
            turns=parts,
            text=simplify([self._turns[index].text for index in parts]),
            confidence=round(self._best.score, 2),
            kind=self._best.kind,
        )

    def _settle(self, waiting: dict[int, float | None]) -> None:
        if not waiting:
            return
        said = [(self._turns[index], seconds) for index, seconds in waiting.items()]
        scored = self._score.many(said) if isinstance(self._score, Scorer) else starmap(self._score, said)
        for index, scores in zip(waiting, scored, strict=True):
            self._consider(index, scores)
            self._scores[index] = scores
        waiting.clear()

    def _is_closed(self, seconds: float | None) -> bool:
        if self._best is None:
            return len(self._scores) >= MOST_UTTERANCES
        is_late = seconds is not None and seconds > SETTLED_SECONDS and self._best.score > 0.8
        return is_late or len(self._scores) >= SETTLED_UTTERANCES

    def _consider(self, index: int, scores: Scores) -> None:
        turn, limits = self._turns[index], self._thresholds
        asked = [
            self._scores[before].question
            for before in list(self._scores)[-2:]
            if is_other_side(self._turns[before], turn)
        ]
        boosted = scores.purpose * math.exp(limits.question_boost * max(asked, default=0.0))
        score = boosted / (boosted + scores.question + scores.negative)
        if score <= (self._best.score if self._best else 0) or score < min(limits.signposted, limits.plain):
            return
        if not unmasked_words(turn.text):
            return
        kind = kind_of(turn, [self._turns[before] for before in self._scores])
        if score >= (limits.signposted if kind in _SIGNPOSTED else limits.plain):
            self._best = _Candidate(index, score, kind)


def selector_for(head: Head, direction: Direction | None, encodings: Encodings | None = None) -> PurposeSelector:
    return PurposeSelector(Scorer(head, direction, encodings or Encodings()), Thresholds(**head.manifest.settings))
