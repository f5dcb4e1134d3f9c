"""Speech that leaks from one channel into the other and is transcribed twice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from callscope.calls import Turn
from callscope.text import words

_NEIGHBOURS = 3
_SHARED_WORDS = 0.6
# Two people often say "hello" or "thank you bye" at once.
_TOO_SHORT_TO_TELL = 3
# A person reading something back turns "my" into "your"; an echo does not.
_PERSONAL = {"i", "i'm", "i've", "i'd", "i'll", "my", "me", "you", "your"}


def find_echoes(turns: Sequence[Turn], fits_speaker: Sequence[float]) -> set[int]:
    """The turns that only repeat the other side. `fits_speaker` is high where words suit their role."""
    said = [words(turn.text) for turn in turns]
    pairs = [
        (first, second)
        for first in range(len(turns))
        for second in range(first + 1, min(first + 1 + _NEIGHBOURS, len(turns)))
        if turns[first].speaker != turns[second].speaker
        and _is_repeat(turns[first], turns[second], said[first], said[second], is_next=second == first + 1)
    ]
    if not any(min(len(said[index]) for index in pair) > _TOO_SHORT_TO_TELL for pair in pairs):
        return set()
    # One side's line usually does the leaking, so the whole call has a say in each pair.
    fits_by_speaker: dict[str | None, float] = defaultdict(float)
    for index in (index for pair in pairs for index in pair):
        fits_by_speaker[turns[index].speaker] += fits_speaker[index] / len(pairs)
    fits = [fit + 2 * fits_by_speaker[turn.speaker] for turn, fit in zip(turns, fits_speaker, strict=True)]
    echoes: set[int] = set()
    for first, second in pairs:
        if not echoes & {first, second}:
            echoes.add(_the_copy(first, second, said, fits))
    return echoes


def _is_repeat(first: Turn, second: Turn, one: list[str], other: list[str], *, is_next: bool) -> bool:
    if not one or not other:
        return False
    if first.start is None or first.end is None or second.start is None or second.end is None:
        return is_next and one == other and len(one) > 4 and not _PERSONAL.isdisjoint(one)
    # A read-back follows what it repeats; an echo sounds at the same time.
    overlap = min(first.end, second.end) - max(first.start, second.start)
    if overlap < 0 or overlap < 0.5 * min(first.end - first.start, second.end - second.start):
        return False
    shorter, longer = sorted((len(one), len(other)))
    if longer <= _TOO_SHORT_TO_TELL:
        return SequenceMatcher(None, "".join(one)[:60], "".join(other)[:60]).ratio() > 0.8
    shared = (Counter(one) & Counter(other)).total()
    return shared >= _SHARED_WORDS * (shorter if shorter > _TOO_SHORT_TO_TELL else longer)


def _the_copy(first: int, second: int, said: list[list[str]], fits_speaker: Sequence[float]) -> int:
    shorter, longer = sorted((first, second), key=lambda index: len(said[index]))
    if 2 * len(said[shorter]) < len(said[longer]):
        return shorter
    return first if fits_speaker[second] - fits_speaker[first] > 2 else second
