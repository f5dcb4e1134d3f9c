"""Twilio Conversational Intelligence sentence lists."""

from callscope.errors import InputError
from callscope.readers.assemble import Piece, label, seconds, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Twilio"


def recognises(document: Document) -> bool:
    sentences = document.get("sentences")
    return isinstance(sentences, list) and all(isinstance(part, dict) and "media_channel" in part for part in sentences)


def read(document: Document) -> Document:
    meta = document.get("meta") or {}
    if meta.get("next_page_url") or meta.get("page"):
        raise InputError("this is one page of a longer transcript; save all the sentences in one file")
    return {
        "turns": turns_from_phrases(
            Piece(
                label("ch", sentence["media_channel"]),
                sentence["transcript"],
                seconds(sentence.get("start_time")),
                seconds(sentence.get("end_time")),
            )
            for sentence in sorted(document["sentences"], key=lambda sentence: sentence.get("sentence_index") or 0)
        )
    }
