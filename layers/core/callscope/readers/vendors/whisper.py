"""Whisper, whisper-timestamped and WhisperX."""

from callscope.readers.assemble import Piece, seconds, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Whisper"


def recognises(document: Document) -> bool:
    if isinstance(segments := document.get("segments"), list):
        return all(isinstance(segment, dict) and "text" in segment for segment in segments[:1])
    # The hosted API's default reply is the text alone.
    return isinstance(document.get("text"), str) and document.keys() <= {
        "text",
        "usage",
        "language",
        "duration",
        "task",
    }


def read(document: Document) -> Document:
    return {
        "language": document.get("language"),
        "turns": turns_from_phrases(
            Piece(_speaker(segment), segment["text"], seconds(segment.get("start")), seconds(segment.get("end")))
            for segment in document.get("segments") or [{"text": document.get("text")}]
        ),
    }


def _speaker(segment: Document) -> str | None:
    return next((part["speaker"] for part in (segment, *(segment.get("words") or ())) if "speaker" in part), None)
