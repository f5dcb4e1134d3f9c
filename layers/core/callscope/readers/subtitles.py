"""WebVTT and SRT.

Parsed here because webvtt-py and pysubs2 both drop, without a word, cues whose times lack
milliseconds, which real files have.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from callscope.dates import parse_offset
from callscope.errors import InputError
from callscope.readers.assemble import Piece, turns_from_phrases
from callscope.readers.entries import Document
from callscope.readers.labels import speaker_labels, split_label

_TIMING = re.compile(r"(\d[\d:.,]{0,15})\s*-->\s*(\d[\d:.,]{0,15})")
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,60})?\s([^>]{1,100})>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]{0,100}>|<\d[\d:.]{3,15}>|\{\\[^{}]{0,30}\}")
_NOT_SPEECH = ("NOTE", "STYLE", "REGION")


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def is_subtitles(text: str) -> bool:
    opening = text[:2000].lstrip()
    return opening[:6].upper() == "WEBVTT" or any(_TIMING.match(line.strip()) for line in opening.splitlines()[:12])


def read_subtitles(text: str) -> Document:
    pieces = [piece for cue in _cues(text) for piece in _voices(cue)]
    labelled = [None if piece.speaker else split_label(piece.text) for piece in pieces]
    speakers = speaker_labels(labelled)
    current = None
    for at, found in enumerate(labelled):
        if found and found.is_marked and found.label.lower() in speakers:
            current = found.label.lower()
            pieces[at] = pieces[at]._replace(text=found.text)
        # A name before a colon is often written only when the speaker changes.
        pieces[at] = pieces[at]._replace(speaker=pieces[at].speaker or current)
    return {"turns": turns_from_phrases(pieces)}


def _cues(text: str) -> list[_Cue]:
    lines = [line.strip() for line in text.splitlines()]
    cues: list[_Cue] = []
    in_comment = False
    for number, line in enumerate(lines):
        follows_blank = number == 0 or not lines[number - 1]
        precedes_timing = number + 1 < len(lines) and _TIMING.match(lines[number + 1])
        if timing := _TIMING.match(line):
            try:
                cues.append(_Cue(parse_offset(timing[1]), parse_offset(timing[2]), []))
            except InputError as error:
                raise InputError(f"line {number + 1}: {error}") from None
            in_comment = False
        elif follows_blank and line.partition(" ")[0] in _NOT_SPEECH:
            in_comment = True
        elif line and cues and not in_comment and not (precedes_timing and (follows_blank or line.isdigit())):
            cues[-1].lines.append(line)
    return cues


def _voices(cue: _Cue) -> Iterator[Piece]:
    unvoiced, *voiced = _VOICE.split(" ".join(cue.lines))
    for speaker, said in [(None, unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]:
        if words := " ".join(html.unescape(_MARKUP.sub("", said)).split()):
            yield Piece(speaker and html.unescape(speaker).strip(), words, cue.start, cue.end)
