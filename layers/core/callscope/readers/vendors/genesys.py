"""Genesys Cloud voice and digital transcripts."""

from datetime import UTC, datetime

from callscope.readers.assemble import Piece, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Genesys Cloud"

_MACHINES = {"ivr", "acd", "bot", "botflow", "workflow", "voicemail"}


def recognises(document: Document) -> bool:
    transcripts = document.get("transcripts")
    return isinstance(transcripts, list) and (
        "conversationId" in document or any(isinstance(part, dict) and "phrases" in part for part in transcripts)
    )


def read(document: Document) -> Document:
    phrases = [phrase for part in document["transcripts"] for phrase in part.get("phrases") or ()]
    people = document.get("participants") or []
    agent, customer = _first(people, "agent", "user"), _first(people, "customer", "external")
    moments = [document.get("conversationStartTime"), document.get("startTime")]
    moments += [phrase.get("startTimeMs") for phrase in phrases]
    began = min((moment for moment in moments if moment is not None), default=0)
    direction = customer.get("initialDirection") or agent.get("initialDirection")
    return {
        "id": document.get("conversationId"),
        "started_at": datetime.fromtimestamp(began / 1000, UTC) if began > 1e11 else None,
        "direction": direction,
        "language": next((part["language"] for part in document["transcripts"] if part.get("language")), None),
        "agent": agent.get("userId"),
        "queue": agent.get("queueId") or customer.get("queueId"),
        "customer": customer.get("dnis" if direction == "outbound" else "ani"),
        "turns": turns_from_phrases(_piece(phrase, people, began) for phrase in phrases),
    }


def _first(people: list[Document], *purposes: str) -> Document:
    return next((person for person in people if person.get("participantPurpose") in purposes), {})


def _piece(phrase: Document, people: list[Document], began: float) -> Piece:
    speaker, at = phrase.get("participantPurpose"), phrase.get("startTimeMs")
    text = phrase.get("decoratedText") or phrase["text"]
    if at is None:
        return Piece(speaker, text, None, None)
    # "internal" covers menus and queue audio as well as agents.
    present = {
        person.get("participantPurpose")
        for person in people
        if person.get("startTimeMs", 0) <= at < person.get("endTimeMs", at + 1)
    }
    if speaker in _MACHINES or (speaker == "internal" and present & _MACHINES and not present & {"agent", "user"}):
        speaker = "system"
    length = (phrase.get("duration") or {}).get("milliseconds")
    return Piece(speaker, text, (at - began) / 1000, None if length is None else (at + length - began) / 1000)
