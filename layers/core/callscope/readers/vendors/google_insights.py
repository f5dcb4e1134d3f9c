"""Google CCAI Insights: the import file and the API's conversation resource."""

from datetime import UTC, datetime

from callscope.readers.assemble import Piece, label, turns_from_phrases
from callscope.readers.entries import Document
from callscope.readers.vendors.google_speech import duration, field

NAME = "Google CCAI Insights"


def recognises(document: Document) -> bool:
    if isinstance(entries := document.get("entries"), list):
        return any(isinstance(entry, dict) and "text" in entry for entry in entries)
    return isinstance(transcript := document.get("transcript"), dict) and bool(field(transcript, "transcriptSegments"))


def read(document: Document) -> Document:
    if "entries" not in document:
        return {
            "started_at": field(document, "startTime"),
            "language": field(document, "languageCode"),
            "agent": field(document, "agentId"),
            "turns": turns_from_phrases(map(_segment, field(document["transcript"], "transcriptSegments"))),
        }
    entries = document["entries"]
    times = [int(field(entry, "startTimestampUsec") or 0) / 1e6 for entry in entries]
    began = min((time for time in times if time > 1e8), default=min(times))
    return {
        # Defined as epoch time, yet many files count from about zero.
        "started_at": datetime.fromtimestamp(began, UTC) if began > 1e8 else None,
        "turns": turns_from_phrases(
            Piece(
                entry.get("role") or label("spk", field(entry, "userId")),
                entry.get("text", ""),
                round(time - began, 3) if any(times) and time >= began else None,
                None,
            )
            for entry, time in zip(entries, times, strict=True)
        ),
    }


def _segment(segment: Document) -> Piece:
    role = (field(segment, "segmentParticipant") or {}).get("role")
    words = segment.get("words") or [{}]
    start, end = duration(field(words[0], "startOffset")), duration(field(words[-1], "endOffset"))
    return Piece(
        role or label("ch", field(segment, "channelTag")),
        segment.get("text", ""),
        0.0 if start is None and end else start,
        end,
    )
