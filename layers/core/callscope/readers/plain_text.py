"""Typed transcripts: `Agent: ...` lines, perhaps with times, a title and header lines."""

import re

from callscope.dates import parse_offset
from callscope.errors import NothingToAnalyzeError
from callscope.readers.columns import FACTS, meaning_of
from callscope.readers.entries import Document
from callscope.readers.labels import Labelled, is_evident_speaker, speaker_labels, split_label
from callscope.text import words

_RULE = re.compile(r"[-=_*#~ ]{3,}")
_MOST_HEADER_LINES = 20
_TALK = frozenset("i i'm i'd i've i'll me my you you're your hello hi okay yeah yes thanks thank um uh please".split())
_TIME_OF_DAY_SECONDS = 3600


def is_dialogue(text: str) -> bool:
    """Whether the opening has lines by at least two speakers."""
    lines = [split_label(line) for line in text[:5000].splitlines() if line.strip()]
    speakers = speaker_labels(lines)
    said = [line.label.lower() for line in lines if line and line.label.lower() in speakers]
    if len(speakers) < 2:
        return False
    if sum(map(is_evident_speaker, speakers)) >= 2:
        return True
    # Notes and settings have labels too, but not the same few over and over.
    return len(said) >= 0.25 * len(lines) and (len(said) >= 1.5 * len(speakers) or _sounds_spoken(text))


def read_text(text: str, *, is_text_file: bool) -> Document:
    """A text file's call. Text without speakers counts only if it reads as speech."""
    first = split_label(text.lstrip()[:200].partition("\n")[0])
    if is_dialogue(text) or (is_text_file and first and first.is_marked and is_evident_speaker(first.label)):
        return read_dialogue(text)
    if is_text_file and _sounds_spoken(text):
        return {"turns": [{"text": line.strip()} for line in text.splitlines() if line.strip()]}
    raise NothingToAnalyzeError("not a transcript: text without `Speaker: words` lines")


def read_dialogue(text: str) -> Document:
    lines = [line.strip() for line in text.splitlines() if not _RULE.fullmatch(line)]
    labelled = [split_label(line) for line in lines]
    header_length = _header_length(lines, labelled)
    speakers = speaker_labels(labelled[header_length:])
    turns: list[Document] = []
    for line, found in zip(lines[header_length:], labelled[header_length:], strict=True):
        if found and found.label.lower() in speakers:
            start, end = (parse_offset(time) if time else None for time in (found.start, found.end))
            turns.append({"speaker": found.label.lower(), "text": [found.text], "start": start, "end": end})
        elif turns:
            turns[-1]["text"].append(line)
    began = min((turn["start"] for turn in turns if turn["start"] is not None), default=0)
    for turn in turns:
        turn["text"] = " ".join(" ".join(turn["text"]).split())
        if began > _TIME_OF_DAY_SECONDS:
            turn |= {edge: turn[edge] and max(turn[edge] - began, 0) for edge in ("start", "end")}
    return _facts(labelled[:header_length]) | {"turns": turns}


def _sounds_spoken(text: str) -> bool:
    said = words(text[:3000])
    return len(said) >= 12 and sum(word in _TALK for word in said) >= 0.07 * len(said)


def _header_length(lines: list[str], labelled: list[Labelled | None]) -> int:
    """`Agent: Dana` is a header line, not speech, when it stands with ones like `Date:`."""
    length, has_field = 0, False
    for number, found in enumerate(labelled[:_MOST_HEADER_LINES]):
        if not lines[number] and has_field:
            return number
        if not found or not found.is_marked:
            continue
        meaning = meaning_of(found.label)
        if not is_evident_speaker(found.label) and meaning and meaning[0] not in ("speaker", "text"):
            length, has_field = number + 1, True
        elif found.text.count(" ") > 3 or found.text.endswith((".", "?", "!")):
            break
    return length


def _facts(header: list[Labelled | None]) -> Document:
    stated = {found[0]: line.text for line in header if line and (found := meaning_of(line.label))}
    when = " ".join(stated[part] for part in ("started_at", "start") if part in stated)
    facts = {name: stated[name] for name in FACTS if name in stated}
    return facts | {"started_at": when} if "started_at" in stated or len(when) > 12 else facts
