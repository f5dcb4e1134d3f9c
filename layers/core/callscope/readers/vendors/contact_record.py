"""An Amazon Connect contact record: facts about a call, with no words."""

from callscope.calls import plain_direction
from callscope.readers.entries import Document

NAME = "Amazon Connect contact record"
MARKER = "AWSContactTraceRecordFormatVersion"


def recognises(document: Document) -> bool:
    return MARKER in document or {"ContactId", "InitiationMethod"} <= document.keys()


def read(document: Document) -> Document:
    direction = plain_direction(document.get("InitiationMethod"))  # The list of methods grows.
    return {
        "id": document["ContactId"],
        "started_at": document.get("InitiationTimestamp"),
        "updated_at": document.get("LastUpdateTimestamp"),
        "direction": direction if direction in ("inbound", "outbound") else None,
        "agent": (document.get("Agent") or {}).get("Username"),
        "queue": (document.get("Queue") or {}).get("Name"),
        "customer": (document.get("CustomerEndpoint") or {}).get("Address"),
    }
