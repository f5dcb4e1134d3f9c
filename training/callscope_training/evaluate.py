"""How predictions are scored against labels."""

from collections.abc import Collection, Sequence
from statistics import fmean


def f1(hits: int, predicted: int, expected: int) -> float:
    return 2 * hits / (predicted + expected) if predicted + expected else 1.0


def purpose_figures(right: Sequence[Collection[int]], found: Sequence[int | None]) -> dict[str, float]:
    """F1 over calls, and how often a call that states no purpose is given none."""
    pairs = list(zip(right, found, strict=True))
    hits = sum(turn in turns for turns, turn in pairs)
    figures = {"f1": f1(hits, sum(turn is not None for turn in found), sum(map(bool, right)))}
    if silent := [turn is None for turns, turn in pairs if not turns]:
        figures["null_when_none"] = fmean(silent)
    return figures


def key_turn_f1(pickers: Sequence[Collection[int]], found: Collection[int]) -> float:
    """The mean agreement with each labeller."""
    return fmean(f1(len(set(found) & set(picked)), len(set(found)), len(picked)) for picked in pickers)
