"""The inputs that heads take besides text. Whatever is missing is all zeros."""

import math

from callscope.calls import Direction
from callscope.results import Role

SIDE_WIDTH = 4
TIME_WIDTH = 2


def initiator(direction: Direction | None) -> Role:
    return "agent" if direction == "outbound" else "customer"


def side_features(role: Role, direction: Direction | None = None) -> list[float]:
    """The role, and whether that side placed or took the call."""
    placed_known = direction is not None and role in ("agent", "customer")
    placed = role == initiator(direction)
    flags = (role == "agent", role == "customer", placed_known and placed, placed_known and not placed)
    return [float(flag) for flag in flags]


def time_features(seconds: float | None) -> list[float]:
    """Seconds since a person first spoke, flat past the three minutes that training covers."""
    if seconds is None:
        return [0.0, 0.0]
    return [1.0, math.log1p(min(max(seconds, 0.0), 180.0)) / 2 - 1.3]
