"""AssemblyAI. An utterance can last minutes, so turns come from the words where there are any."""

from callscope.errors import InputError
from callscope.readers.assemble import Piece, label, seconds, turns_from_phrases, turns_from_words
from callscope.readers.entries import Document
from callscope.speakers import named_role

NAME = "AssemblyAI"


def recognises(document: Document) -> bool:
    return "status" in document and ("audio_url" in document or {"words", "audio_duration"} <= document.keys())


def read(document: Document) -> Document:
    if document["status"] != "completed":
        raise InputError("the transcription failed" if document["status"] == "error" else "the job had not finished")
    utterances = document.get("utterances") or []
    words = [
        {"speaker": utterance.get("speaker"), "channel": utterance.get("channel")} | word
        for utterance in utterances
        for word in utterance.get("words") or ()
    ]
    if not words and utterances:
        turns = turns_from_phrases(map(_piece, utterances))
    else:
        words = words or document.get("words") or [{"text": document.get("text") or ""}]
        turns = turns_from_words([_piece(word) for word in words], by_channel=bool(words[0].get("channel")))
    return {"language": document.get("language_code"), "turns": turns}


def _piece(part: Document) -> Piece:
    speaker = part.get("speaker")
    if named_role(str(speaker)) == "unknown":
        speaker = label("ch", part.get("channel")) or label("spk", speaker)
    return Piece(speaker, part["text"], seconds(part.get("start"), 1000), seconds(part.get("end"), 1000))
