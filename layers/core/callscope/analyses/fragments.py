"""Recognisers cut speech at every pause. This finds the pieces of one statement."""

from collections.abc import Collection, Sequence

from callscope.results import RedactedTurn
from callscope.text import SENTENCE_ENDS, words

_CANNOT_END = frozenset(
    "a an the my your our their his and or but so because to of for with from at in on about if i "
    "i'm i've i'd i'll we we've we'll it's is was are were has have been like want need will can".split()
)
_CANNOT_START = frozenset("and because to of for with from at in on about off by into".split())
_MOST_FRAGMENTS = 6
_MOST_RELATED_WORDS = 50
_LONGEST_PAUSE_SECONDS = 4.0


def statement_around(turns: Sequence[RedactedTurn], index: int, related: Collection[int] = ()) -> list[int]:
    """`index` with the same speaker's neighbouring turns that run on from it or are `related`."""
    parts = [index]
    for step in (1, -1):
        current = index
        while len(parts) < _MOST_FRAGMENTS and (near := _neighbour(turns, current, step)) is not None:
            first, second = sorted((current, near))
            has_room = sum(turns[part].text.count(" ") + 1 for part in (*parts, near)) <= _MOST_RELATED_WORDS
            if not (near in related and has_room) and not _runs_on(turns[first], turns[second]):
                break
            parts.append(current := near)
    return sorted(parts)


def _neighbour(turns: Sequence[RedactedTurn], index: int, step: int) -> int | None:
    """The next speech in that direction, if it is the same speaker's."""
    for near in range(index + step, index + 4 * step, step):
        if not 0 <= near < len(turns):
            break
        if turns[near].is_speech:
            return near if turns[near].speaker == turns[index].speaker else None
    return None


def _runs_on(first: RedactedTurn, second: RedactedTurn) -> bool:
    if first.text.rstrip().endswith(SENTENCE_ENDS):
        return False
    if first.end is not None and second.start is not None and second.start - first.end > _LONGEST_PAUSE_SECONDS:
        return False
    before, after = words(first.text), words(second.text)
    if not before or not after:
        return False
    if before[-1] in _CANNOT_END or after[0] in _CANNOT_START:
        return True
    # Where the recogniser writes capitals, a small letter means the sentence goes on.
    return not first.text.islower() and second.text[:1].islower() and first.speaker != "unknown"
