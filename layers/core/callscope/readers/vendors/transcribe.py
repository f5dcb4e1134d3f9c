"""Amazon Transcribe batch output, with speaker labels, channel labels, audio segments or none."""

from bisect import bisect_right
from collections.abc import Callable

from callscope.errors import InputError
from callscope.readers.assemble import Piece, seconds, turns_from_phrases, turns_from_words
from callscope.readers.entries import Document

NAME = "Amazon Transcribe"


def recognises(document: Document) -> bool:
    results = document.get("results")
    return (isinstance(results, dict) and "transcripts" in results) or {"jobName", "status"} <= document.keys()


def read(document: Document) -> Document:
    if document.get("status") == "FAILED":
        raise InputError("the transcription job failed")
    results = document["results"]
    languages = results.get("language_codes") or [results]
    main = max(languages, key=lambda entry: float(entry.get("duration_in_seconds", 0)))
    return {"language": main.get("language_code"), "turns": _turns(results)}


def _turns(results: Document) -> list[Document]:
    # `items` repeats the channels' words, interleaved.
    if channels := (results.get("channel_labels") or {}).get("channels"):
        words = [
            word._replace(speaker=channel["channel_label"])
            for channel in channels
            for word in _words(channel.get("items") or [], lambda _: None)
        ]
        return turns_from_words(words, by_channel=True)
    segments = results.get("audio_segments") or []
    if items := results.get("items"):
        speaker_at = _speaker_by_time((results.get("speaker_labels") or {}).get("segments") or segments)
        by_item = {item: _speaker(segment) for segment in segments for item in segment.get("items", ())}
        words = _words(items, lambda item: _speaker(item) or by_item.get(item.get("id")) or speaker_at(item))
        return turns_from_words(words, by_channel=any((word.speaker or "").startswith("ch_") for word in words))
    if segments:
        return turns_from_phrases(
            Piece(_speaker(part), part["transcript"], seconds(part.get("start_time")), seconds(part.get("end_time")))
            for part in segments
        )
    return turns_from_phrases(Piece(None, whole["transcript"], None, None) for whole in results["transcripts"][:1])


def _speaker(part: Document) -> str | None:
    return part.get("speaker_label") or part.get("channel_label")


def _speaker_by_time(segments: list[Document]) -> Callable[[Document], str | None]:
    """Older files name the speaker only on stretches of time."""
    spoken = sorted(
        (segment for segment in segments if _speaker(segment) and segment.get("items") != []),
        key=lambda segment: float(segment["start_time"]),
    )
    starts = [float(segment["start_time"]) for segment in spoken]
    return lambda item: (
        _speaker(spoken[max(bisect_right(starts, float(item["start_time"])) - 1, 0)]) if spoken else None
    )


def _words(items: list[Document], speaker_of: Callable[[Document], str | None]) -> list[Piece]:
    words: list[Piece] = []
    for item in items:
        content = item["alternatives"][0]["content"]
        if item.get("type") != "punctuation":
            words.append(
                Piece(speaker_of(item), content, seconds(item.get("start_time")), seconds(item.get("end_time")))
            )
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
    return words
