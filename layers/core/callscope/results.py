"""What leaves the pipeline. Every field that holds speech is `Redacted`."""

from datetime import datetime
from typing import Literal, NewType

from pydantic import BaseModel, ConfigDict, Field

from callscope.calls import Direction

Redacted = NewType("Redacted", str)
Role = Literal["agent", "customer", "system", "unknown"]
RoleOrigin = Literal["given", "inferred", "corrected", "unknown"]
PurposeKind = Literal[
    "call_purpose", "desire", "problem", "update", "continuation", "question_response", "greeting", "other"
]


class Output(BaseModel):
    model_config = ConfigDict(frozen=True)


class RedactedTurn(Output):
    speaker: Role
    text: Redacted
    start: float | None = None
    end: float | None = None
    echo: bool = Field(default=False, exclude_if=lambda marked: not marked)
    backchannel: bool = Field(default=False, exclude_if=lambda marked: not marked)

    @property
    def is_speech(self) -> bool:
        """Whether a person says something of their own here."""
        return self.speaker != "system" and not self.echo and not self.backchannel and bool(self.text.strip())


class Purpose(Output):
    turn: int
    turns: list[int]
    text: Redacted
    confidence: float
    kind: PurposeKind


class KeySentence(Output):
    turn: int
    text: Redacted


class SideTalk(Output):
    talk_seconds: float
    talk_share: float
    words_per_minute: float | None
    interruptions: int


class Talk(Output):
    duration_seconds: float
    silence_seconds: float | None = None
    longest_silence_seconds: float | None = None
    agent: SideTalk | None = None
    customer: SideTalk | None = None


class SafeFacts(Output):
    """Facts fit to store: the time is in UTC and the customer is a keyed hash."""

    started_at: datetime | None = None
    direction: Direction | None = None
    agent: str | None = None
    queue: str | None = None
    customer: str | None = None


class Result(SafeFacts):
    """An analysed call. `unavailable` says why each missing analysis is missing."""

    id: str
    source: str | None = None
    status: Literal["analyzed"] = "analyzed"
    started_at_is_arrival: bool = False
    language: str
    roles: RoleOrigin
    turns: list[RedactedTurn]
    purpose: Purpose | None = None
    key_sentences: list[KeySentence] = []
    talk: Talk | None = None
    unavailable: dict[str, str] = {}
    models: dict[str, str] = {}


class NotAnalyzed(Output):
    """A file, or one entry of it, that gave no result."""

    source: str
    status: Literal["skipped", "rejected"]
    reason: str
