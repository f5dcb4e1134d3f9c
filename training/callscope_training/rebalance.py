"""The paper's mix of classes and patterns, reached by weighting so that calls stay whole."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from callscope_training.examples import Example, Line

PURPOSE, QUESTION, NEGATIVE = range(3)
CLASS_SHARES = {PURPOSE: 0.425, QUESTION: 0.15, NEGATIVE: 0.425}
PATTERN_SHARES = {"call_purpose": 0.3, "desire": 0.3, "problem": 0.2, "other": 0.2}

_BOOTSTRAPPED_TRUST = 0.5
# A class with a handful of examples must not be blown up to its full share.
_HEAVIEST = 5.0

Key = TypeVar("Key", bound=Hashable)


def line_class(line: Line) -> int:
    return PURPOSE if line.is_purpose else QUESTION if line.is_question else NEGATIVE


class Balance:
    def __init__(self, examples: Sequence[Example]) -> None:
        usable = [example for example in examples if example.has_purpose_labels]
        classes = Counter(line_class(line) for call in usable for line in call.lines if line.redacted.is_speech)
        self._by_class = _weights(classes, CLASS_SHARES)
        # The rules skew the mix of patterns; labelled calls already have the true one.
        self._by_pattern = _weights(Counter(_pattern(call) for call in usable if call.is_bootstrapped), PATTERN_SHARES)

    def trust(self, example: Example) -> float:
        return _BOOTSTRAPPED_TRUST if example.is_bootstrapped else 1.0

    def weight(self, example: Example, line: Line) -> float:
        by_pattern = self._by_pattern[_pattern(example)] if line.is_purpose and example.is_bootstrapped else 1.0
        return self.trust(example) * self._by_class[line_class(line)] * by_pattern


def _pattern(example: Example) -> str:
    return example.purpose_kind if example.purpose_kind in PATTERN_SHARES else "other"


def _weights(counts: Counter[Key], shares: Mapping[Key, float]) -> dict[Key, float]:
    return {key: min(share * counts.total() / max(counts[key], 1), _HEAVIEST) for key, share in shares.items()}
