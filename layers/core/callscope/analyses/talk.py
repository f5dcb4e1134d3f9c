"""Who talked, for how long, and over whom."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from callscope.results import RedactedTurn, Role, SideTalk, Talk
from callscope.text import words

# Shorter gaps are the ordinary rhythm of talk; shorter overlaps are a quick reply.
SILENCE_SECONDS = 2.0
INTERRUPTION_SECONDS = 1.0


class _Timed(NamedTuple):
    start: float
    end: float
    turn: RedactedTurn


def measure_talk(turns: Sequence[RedactedTurn]) -> Talk | None:
    """None without times. With start times alone, as in a chat, only the duration is known."""
    spoken = [turn for turn in turns if not turn.echo and turn.text.strip()]
    moments = [moment for turn in turns for moment in (turn.start, turn.end) if moment is not None]
    if not any(moments):
        return None
    duration = round(max(moments), 2)
    timed = [
        _Timed(turn.start, turn.end, turn)
        for turn in spoken
        if turn.start is not None and turn.end is not None and turn.end >= turn.start
    ]
    # A turn without times would be counted as silence.
    if len(timed) < 0.9 * len(spoken) or not timed:
        return Talk(duration_seconds=duration)
    timed.sort(key=lambda span: span.start)
    gaps = [later[0] - earlier[1] for earlier, later in pairwise(_union(timed))]
    silences = [gap for gap in gaps if gap >= SILENCE_SECONDS]
    sides: tuple[Role, Role] = ("agent", "customer")
    seconds = {
        side: sum(end - start for start, end in _union(span for span in timed if span.turn.speaker == side))
        for side in sides
    }
    total = sum(seconds.values())
    agent, customer = (_side_talk(timed, side, seconds[side], total) if total else None for side in sides)
    return Talk(
        duration_seconds=duration,
        silence_seconds=round(sum(silences), 2),
        longest_silence_seconds=round(max(silences, default=0), 2),
        agent=agent,
        customer=customer,
    )


def _union(timed: Iterable[_Timed]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end, _ in timed:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _side_talk(timed: list[_Timed], side: Role, seconds: float, total: float) -> SideTalk:
    said = sum(len(words(span.turn.text)) for span in timed if span.turn.speaker == side)
    return SideTalk(
        talk_seconds=round(seconds, 2),
        talk_share=round(seconds / total, 3),
        words_per_minute=round(60 * said / seconds, 1) if seconds else None,
        interruptions=_interruptions(timed, side),
    )


def _interruptions(timed: list[_Timed], side: Role) -> int:
    count, other_talks_until = 0, 0.0
    for start, end, turn in timed:
        if not turn.is_speech or turn.speaker == "unknown":
            continue
        if turn.speaker != side:
            other_talks_until = max(other_talks_until, end)
        elif min(end, other_talks_until) - start >= INTERRUPTION_SECONDS:
            count += 1
    return count
