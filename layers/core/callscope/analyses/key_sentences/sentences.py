"""Turns to sentences, with or without punctuation."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callscope.results import Redacted, RedactedTurn, Role
from callscope.text import UNSPACED_CHARACTER, unmasked_words

_NOT_AN_END = "".join(rf"(?<!\b{short}\.)" for short in ("Mr", "Mrs", "Ms", "Dr", "St", "[A-Z]", r"[ap]\.m"))
_SENTENCE_BREAK = re.compile(rf"(?<=[.?!]){_NOT_AN_END}\s+(?![a-z\s])|(?<=[。？！])")
_CLAUSE_BREAK = re.compile(r" (?=(?:and (?:i|we|it|then|now|they)|so|but|because|okay|anyway)\b)|(?<=[，；])")
_LONGEST_CHARACTERS = 260


class Sentence(NamedTuple):
    turn: int
    speaker: Role
    text: Redacted
    words: list[str]


def split_sentences(turns: Sequence[RedactedTurn]) -> list[Sentence]:
    return [
        Sentence(index, turn.speaker, Redacted(text), said)
        for index, turn in enumerate(turns)
        if turn.is_speech
        for sentence in _SENTENCE_BREAK.split(turn.text)
        for text in _within_length(sentence.strip())
        if (said := unmasked_words(text))
    ]


def _within_length(text: str) -> Iterator[str]:
    """Cut a run-on stretch where a clause seems to begin, or else between words."""
    longest = _LONGEST_CHARACTERS
    if not text.isascii() and UNSPACED_CHARACTER.search(text):
        longest //= 4
    start = 0
    while len(text) - start > longest:
        earliest, latest = start + longest // 3, min(start + longest, len(text) - longest // 6)
        breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, earliest, latest)]
        space = text.rfind(" ", earliest, latest)
        cut = breaks[-1] if breaks else space if space > 0 else latest
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip()
