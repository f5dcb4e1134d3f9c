"""An Amazon Connect contact record: facts about a call, with no words."""

from callscope.readers.entries import Document

NAME = "Amazon Connect contact record"
MARKER = "AWSContactTraceRecordFormatVersion"

# A callback is dialled by the centre, but the customer asked for it and has the purpose.
# Transfers and API contacts can go either way.
_DIRECTIONS = {"INBOUND": "inbound", "CALLBACK": "inbound", "OUTBOUND": "outbound", "EXTERNAL_OUTBOUND": "outbound"}


def recognises(document: Document) -> bool:
    return MARKER in document or {"ContactId", "InitiationMethod"} <= document.keys()


def read(document: Document) -> Document:
    return {
        "id": document["ContactId"],
        "started_at": document.get("InitiationTimestamp"),
        "updated_at": document.get("LastUpdateTimestamp"),
        "direction": _DIRECTIONS.get(document.get("InitiationMethod") or ""),
        "agent": (document.get("Agent") or {}).get("Username"),
        "queue": (document.get("Queue") or {}).get("Name"),
        "customer": (document.get("CustomerEndpoint") or {}).get("Address"),
    }
