"""Deepgram's pre-recorded response. Utterances and paragraphs repeat the words, so only words are read."""

from callscope.readers.assemble import Piece, label, seconds, turns_from_words
from callscope.readers.entries import Document

NAME = "Deepgram"


def recognises(document: Document) -> bool:
    return isinstance(results := document.get("results"), dict) and "channels" in results


def read(document: Document) -> Document:
    channels = document["results"]["channels"]
    by_channel = len(channels) > 1
    words = [
        Piece(
            label("ch", number) if by_channel else label("spk", word.get("speaker")),
            word.get("punctuated_word") or word["word"],
            seconds(word.get("start")),
            seconds(word.get("end")),
        )
        for number, channel in enumerate(channels)
        for best in channel["alternatives"][:1]
        for word in best.get("words") or [{"word": best["transcript"]}]
    ]
    return {
        "language": channels[0].get("detected_language") if channels else None,
        "turns": turns_from_words(words, by_channel=by_channel),
    }
