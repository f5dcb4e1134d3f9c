"""Google Speech-to-Text, versions 1 and 2."""

from functools import cache
from typing import Any

from pydantic.alias_generators import to_snake

from callscope.readers.assemble import Piece, label, turns_from_phrases, turns_from_words
from callscope.readers.entries import Document

NAME = "Google Speech-to-Text"

_snake_case = cache(to_snake)


def recognises(document: Document) -> bool:
    results = document.get("results")
    return isinstance(results, list) and any(isinstance(part, dict) and "alternatives" in part for part in results)


def read(document: Document) -> Document:
    results = [result for result in document["results"] if result.get("alternatives")]
    by_channel = len({field(result, "channelTag") for result in results} - {None, 0}) > 1
    heard = [
        (label("ch", field(result, "channelTag")) if by_channel else None, result["alternatives"][0])
        for result in results
    ]
    # With diarization the last result (of each channel) repeats every word, now with its speaker.
    tagged = {channel: best for channel, best in heard if any(map(_speaker, best.get("words") or ()))}
    if tagged and all(_is_summary(best, [b for c, b in heard if c == channel]) for channel, best in tagged.items()):
        heard = [(channel, best) for channel, best in heard if tagged.get(channel, best) is best]
    heard = [(channel, best) for channel, best in heard if best.get("words") or best.get("transcript")]
    if all(best.get("words") for _, best in heard):
        words = [_word(channel, word) for channel, best in heard for word in best["words"]]
        turns = turns_from_words(words, by_channel=by_channel)
    else:
        turns = turns_from_phrases(Piece(channel, best.get("transcript", ""), None, None) for channel, best in heard)
    return {"language": field(results[0], "languageCode") if results else None, "turns": turns}


def field(part: Document, name: str) -> Any:
    """Some clients write snake_case keys."""
    return part[name] if name in part else part.get(_snake_case(name))


def duration(value: Any) -> float | None:
    """From `"1.5s"` or `{"seconds": "1", "nanos": 500000000}`, where zeros are left out."""
    if isinstance(value, dict):
        return round(float(value.get("seconds", 0)) + int(value.get("nanos", 0)) / 1e9, 3)
    return None if value is None else float(str(value).removesuffix("s"))


def _is_summary(last: Document, results: list[Document]) -> bool:
    first_words = next(best["words"] for best in results if best.get("words"))
    starts_over = _word(None, last["words"][0])[1:3] == _word(None, first_words[0])[1:3]
    return starts_over or not any(map(_speaker, first_words))


def _speaker(word: Document) -> str | None:
    return label("spk", field(word, "speakerLabel") or field(word, "speakerTag") or None)


def _word(channel: str | None, word: Document) -> Piece:
    start, end = (duration(field(word, f"{edge}Time") or field(word, f"{edge}Offset")) for edge in ("start", "end"))
    return Piece(channel or _speaker(word), word["word"], 0.0 if start is None and end else start, end)
