"""The messages on a stack's queues."""

import json
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel

from callscope.intake.sources import as_version


class Rescore(BaseModel):
    rescore: list[str]
    """Call ids."""


class Piece(BaseModel):
    number: int
    of: int
    start: int
    stop: int | None
    etag: str
    """Pieces were measured on this content, and mean nothing for another."""


class Work(BaseModel):
    """Asks for an object, or a piece of one, to be analysed."""

    bucket: str
    key: str
    version: str
    arrived_at: datetime
    is_large: bool = False
    piece: Piece | None = None

    @classmethod
    def from_message(cls, body: str) -> Self:
        """From S3's event, or from a function's own message."""
        message = json.loads(body)
        return cls.from_event(message) if "detail" in message else cls.model_validate(message)

    @classmethod
    def from_event(cls, message: dict[str, Any]) -> Self:
        """In S3's EventBridge events, keys are not URL-encoded."""
        created = message["detail"]["object"]
        return cls(
            bucket=message["detail"]["bucket"]["name"],
            key=created["key"],
            version=as_version(int(created.get("sequencer") or "0", 16)),
            arrived_at=message["time"],
        )

    @property
    def uri(self) -> str:
        return f"s3://{self.bucket}/{self.key}"
