"""What the attention learns from: requests grouped by reason, and the talk that surrounds them."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from callscope.analyses.meaning import without_masks
from callscope.analyses.simplification import simplify
from callscope.results import Redacted
from callscope_training.corpus import LabelledCall

_THINGS_PER_PATTERN = 4
_ASIDE_WORDS = range(4, 16)
# Simplification cuts "um" and its like, and leaves these.
_HEDGES = ("like", "you know", "I mean", "so", "yeah", "actually", "just", "basically")


@dataclass(frozen=True)
class Requests:
    by_reason: Mapping[str, Sequence[str]]
    """By `trade/reason`."""
    purposes: Sequence[str]
    """Of no known reason. They show the breadth of what must keep its meaning."""
    asides: Sequence[str]
    """What callers say that is not their purpose."""

    @classmethod
    def gather(cls, by_reason: Mapping[str, Sequence[str]], calls: Iterable[LabelledCall]) -> Self:
        purposes, asides = [], []
        for call in calls:
            if (stated := call.labels.purpose_turns) is not None:
                purposes += [_as_shown(call.turns[at].text) for at in stated[:1]]
                asides += [
                    without_masks(turn.text)
                    for at, turn in enumerate(call.turns)
                    if turn.speaker == "customer" and at not in stated and len(turn.text.split()) in _ASIDE_WORDS
                ]
        return cls({reason: list(map(_as_shown, texts)) for reason, texts in by_reason.items()}, purposes, asides)

    def rambling(self, text: str, chance: random.Random) -> str:
        """The same request with restarts and hedges, and as a rule an aside before or after it."""
        words, said = text.split(), []
        for at, word in enumerate(words):
            said.append(word)
            if (roll := chance.random()) < 0.04:
                said += words[max(at - chance.randint(0, 2), 0) : at + 1]
            elif roll < 0.09:
                said.append(chance.choice(_HEDGES))
        if chance.random() < 0.7:
            said.insert(chance.choice([0, len(said)]), chance.choice(self.asides))
        return " ".join(said)


def read_patterns(path: Path, chance: random.Random) -> dict[str, list[str]]:
    """A trade's reasons all speak of the same things, so only what is asked of a thing tells them apart."""
    return {
        group["reason"]: sorted(
            {
                pattern.format(thing)
                for pattern in group["patterns"]
                for thing in chance.sample(group["things"], _THINGS_PER_PATTERN)
            }
        )
        for group in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    }


def _as_shown(text: str) -> str:
    return without_masks(simplify([Redacted(text)]))
