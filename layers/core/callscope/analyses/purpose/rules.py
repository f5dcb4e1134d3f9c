"""The rule model: precise, blind to anything unusual, and the source of bootstrapped labels."""

from collections.abc import Sequence

from callscope.analyses.purpose.patterns import is_ruled_out, kind_of
from callscope.calls import Direction
from callscope.models.features import initiator
from callscope.results import PurposeKind, RedactedTurn
from callscope.text import unmasked_words

# Per pattern: the fewest words, and how many utterances into the call it is believed.
_REACH: dict[PurposeKind, tuple[int, int]] = {
    "call_purpose": (6, 30),
    "desire": (4, 12),
    "problem": (4, 10),
    "update": (8, 10),
    "continuation": (4, 10),
    "question_response": (7, 10),
    "greeting": (30, 6),
}


def purpose_by_rules(turns: Sequence[RedactedTurn], direction: Direction | None) -> int | None:
    """The first turn by the side that placed the call that fits one of the seven patterns."""
    earlier: list[RedactedTurn] = []
    for index, turn in enumerate(turns):
        if not turn.is_speech:
            continue
        kind = kind_of(turn, earlier)
        fewest_words, reach = _REACH.get(kind, (0, 0))
        # With no direction, an agent who announces a reason must have placed the call.
        may_state_it = turn.speaker in (initiator(direction), "unknown") or (
            direction is None and kind == "call_purpose"
        )
        if (
            may_state_it
            and len(earlier) < reach
            and len(unmasked_words(turn.text)) >= fewest_words
            and not is_ruled_out(turn.text)
        ):
            return index
        earlier.append(turn)
    return None
