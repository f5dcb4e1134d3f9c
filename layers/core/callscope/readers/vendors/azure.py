"""Azure Speech batch and fast transcription."""

from datetime import timedelta

from pydantic import TypeAdapter

from callscope.readers.assemble import Piece, label, seconds, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Azure Speech"

_TICKS_PER_SECOND = 10_000_000
_ISO_DURATION = TypeAdapter(timedelta)


def recognises(document: Document) -> bool:
    return "recognizedPhrases" in document or {"phrases", "combinedPhrases"} <= document.keys()


def read(document: Document) -> Document:
    phrases = document.get("recognizedPhrases") or document.get("phrases") or []
    by_channel = len({phrase.get("channel") for phrase in phrases}) > 1
    pieces = []
    for phrase in phrases:
        best = (phrase.get("nBest") or [{}])[0]
        start, length = _time(phrase, "offset"), _time(phrase, "duration")
        pieces.append(
            Piece(
                label("ch", phrase.get("channel")) if by_channel else label("spk", phrase.get("speaker")),
                phrase.get("text") or best.get("display") or best.get("lexical") or "",
                start,
                None if start is None or length is None else round(start + length, 3),
            )
        )
    language = document.get("locale") or next((phrase["locale"] for phrase in phrases if "locale" in phrase), None)
    return {"language": language, "turns": turns_from_phrases(pieces)}


def _time(phrase: Document, name: str) -> float | None:
    for suffix, per_second in (("InTicks", _TICKS_PER_SECOND), ("Milliseconds", 1000)):
        if name + suffix in phrase:
            return seconds(phrase[name + suffix], per_second)
    return _ISO_DURATION.validate_python(phrase[name]).total_seconds() if name in phrase else None
