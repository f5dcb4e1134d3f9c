"""What arrives during a call: native turns, or Contact Lens's real-time events. Not yet redacted."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from callscope import limits
from callscope.calls import Facts, Label, Turn
from callscope.errors import InputError, describe
from callscope.readers.assemble import seconds

_Object = dict[str, Any]
_OBJECT = TypeAdapter(_Object)


class Utterance(Turn):
    id: Label = None
    part_of: Label = None
    """The id of the whole turn, which replaces this early piece when it comes."""
    number: Annotated[float, Field(allow_inf_nan=False, ge=0, lt=1e13)] | None = None
    """Its place in a call that has no times."""


class Update(Facts):
    id: str = Field(min_length=1, max_length=limits.LABEL_CHARACTERS)
    turns: list[Utterance] = Field(default=[], max_length=limits.CALL_TURNS)
    ended: bool = False


def read_update(message: object, date_order: str | None = None) -> Update:
    """From a JSON object, parsed or not."""
    try:
        found = _OBJECT.validate_json(message) if isinstance(message, str | bytes) else _OBJECT.validate_python(message)
        native = _from_contact_lens(found) if "ContactId" in found else found
        update = Update.model_validate(native, context={"date_order": date_order})
    except ValidationError as error:
        raise InputError(describe(error)) from None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError("it is not one of Contact Lens's real-time events") from None
    if any(len(turn.text) > limits.LIVE_TURN_CHARACTERS for turn in update.turns):
        raise InputError(f"a turn is over the limit of {limits.LIVE_TURN_CHARACTERS:,} characters")
    return update


def _from_contact_lens(event: _Object) -> _Object:
    """Voice and chat name the same things differently."""
    spoken = (segment.get("Transcript") or segment.get("Utterance") for segment in event.get("Segments") or ())
    return {
        "id": event["ContactId"],
        "language": (event.get("StreamingSettings") or event).get("LanguageCode"),
        "ended": (event.get("EventType") or event["StreamingEventType"]) in ("COMPLETED", "FAILED"),
        "turns": [_utterance(one) for one in spoken if one and "interactive" not in one.get("ContentType", "")],
    }


def _utterance(segment: _Object) -> _Object:
    start, sent_at = seconds(segment.get("BeginOffsetMillis"), 1000), (segment.get("Time") or {}).get("AbsoluteTime")
    role = segment["ParticipantRole"]
    return {
        "id": segment["Id"],
        "part_of": segment.get("TranscriptId"),
        # With the name, so that it is masked wherever the chat repeats it.
        "speaker": {"SUPERVISOR": "agent", "CUSTOMER": f"customer {segment.get('DisplayName', '')}"[:99]}.get(
            role, role
        ),
        "text": segment.get("Content") or segment.get("PartialContent"),
        "start": start,
        "end": seconds(segment.get("EndOffsetMillis"), 1000),
        "number": datetime.fromisoformat(sent_at).timestamp() if sent_at and start is None else None,
    }
