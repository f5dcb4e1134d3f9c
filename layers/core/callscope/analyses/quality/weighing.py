"""From a phrase's likeness to an item's examples, to the strength of the match."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

_CERTAIN = 1 - 1e-6


class Weighing(NamedTuple):
    """A model's manifest holds these, since thresholds suit only one weighing. The defaults serve one that has none."""

    nearest_share: float = 0.4
    nearest_power: float = 0.0
    """The higher, the closer the nearest example must be to get its share."""
    most_doubt: float = 0.0
    """The log odds that a phrase can lose by the rest of its turn."""

    @classmethod
    def of(cls, settings: Mapping[str, float]) -> Self:
        return cls(**{name: settings[name] for name in cls._fields if name in settings})

    def blend(self, shared: Any, nearest: Any) -> Any:
        """What the examples share is the surer guide; the nearest one keeps an unusual example in play."""
        return shared + (nearest - shared) * self.nearest_share * nearest**self.nearest_power

    def in_context(self, phrase: float, turn: float) -> float:
        """Of a call's many cuts, some match by chance, so a phrase goes halfway down to its turn's strength.

        The loss is limited, since a true match may be one clause of a long turn. There is no gain, since the rest of
        the turn may be negated.
        """
        doubt = min(max(_log_odds(phrase) - _log_odds(turn), 0) / 2, self.most_doubt)
        return phrase / (phrase + (1 - phrase) * math.exp(doubt))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _CERTAIN), _CERTAIN)
    return math.log(chance / (1 - chance))
