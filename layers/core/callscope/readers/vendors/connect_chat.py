"""Amazon Connect chat, plain or wrapped by Contact Lens."""

import json
from datetime import datetime

from callscope.readers.assemble import Piece, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Amazon Connect chat"


def recognises(document: Document) -> bool:
    entries = document.get("Transcript")
    if isinstance(entries, list) and entries:
        return isinstance(entries[0], dict) and "AbsoluteTime" in entries[0]
    return entries == [] and "ContactId" in document


def read(document: Document) -> Document:
    entries = document["Transcript"]
    times = [datetime.fromisoformat(entry["AbsoluteTime"]) for entry in entries]
    began = min(times, default=None)
    agents = (entry.get("DisplayName") for entry in entries if entry.get("ParticipantRole") == "AGENT")
    return {
        "id": document.get("ContactId") or (document.get("CustomerMetadata") or {}).get("ContactId"),
        "started_at": began,
        "language": document.get("LanguageCode"),
        "agent": next((name for name in agents if name and not name.startswith("[")), None),
        "turns": turns_from_phrases(
            Piece(entry.get("ParticipantRole"), _prose(entry), (time - (began or time)).total_seconds(), None)
            for entry, time in zip(entries, times, strict=True)
            if entry.get("Type", "MESSAGE") == "MESSAGE" and entry.get("Content")
        ),
    }


def _prose(message: Document) -> str:
    """An interactive message carries JSON; its title is what the person saw or chose."""
    content: str = message["Content"]
    if "interactive" not in message.get("ContentType", "") or not content.lstrip().startswith("{"):
        return content
    body = json.loads(content)
    shown = (body.get("data") or {}).get("content") or body.get("data") or body
    return str(shown.get("title") or shown.get("action") or "")
