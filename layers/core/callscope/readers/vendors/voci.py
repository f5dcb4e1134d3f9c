"""Voci (Medallia V-Blaze)."""

from callscope.readers.assemble import Piece, label, seconds, turns_from_phrases
from callscope.readers.entries import Document

NAME = "Voci"


def recognises(document: Document) -> bool:
    if isinstance(utterances := document.get("utterances"), list) and utterances:
        return isinstance(utterances[0], dict) and "events" in utterances[0]
    # `utterances` is left out when nothing was recognised.
    return "audiosecs" in document or {"asr", "donedate"} <= document.keys()


def read(document: Document) -> Document:
    return {
        "turns": turns_from_phrases(
            Piece(
                label("ch", (utterance.get("metadata") or {}).get("channel")),
                " ".join(event["word"] for event in utterance.get("events") or ()),
                seconds(utterance.get("start")),
                seconds(utterance.get("end")),
            )
            for utterance in document.get("utterances") or ()
        )
    }
