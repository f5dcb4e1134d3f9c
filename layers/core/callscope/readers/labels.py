"""Tells `Dana: hello` from a colon in ordinary speech."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from callscope.speakers import is_generic, named_role

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_STAMP = rf"[\[(]?(?:[\d/.-]{{8,10}},?[ T])?({_CLOCK})(?: ?[ap]m)?(?: ?(?:-|–|-->) ?({_CLOCK}))?[\])]?"
_NAME = r"(?:[^\W\d]|\[)[\w .'’#@()\[\]-]{0,40}?"
_LABELLED = re.compile(
    rf"(?:[->•] |\d{{1,4}}[.)] )?[*_]*(?:{_STAMP}[\s|-]*)?[*_]*({_NAME})[*_]*(?:\s*{_STAMP})?[*_]*"
    r"(\s*[:：](?!//|\d\d\b)|\s[-–—]\s|\t|(?<=\])\s|\s*$)(?:\*\*|__)?\s*(.*)",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_SPEAKERS = frozenset(
    "note notes date time subject summary duration number address email phone example reference total "
    "ps re http https step error warning".split()
)


class Labelled(NamedTuple):
    label: str
    text: str
    start: str | None
    end: str | None
    is_marked: bool
    """Set off by a colon or a time, as a name must be; a role may do with a dash or a line of its own."""


def split_label(line: str) -> Labelled | None:
    if not (found := _LABELLED.match(line.strip())):
        return None
    start, end, name, later_start, later_end, separator, text = found.groups()
    label = " ".join(name.strip("[] *_").split())
    if not label or label.count(" ") > 3:
        return None
    is_marked = separator.strip() in (":", "：") or later_start is not None
    return Labelled(label, text, start or later_start, end or later_end, is_marked)


def is_evident_speaker(label: str) -> bool:
    """A role or a recogniser's label, and not a phrase that happens to hold one: "the customer said"."""
    first, *rest = label.split()
    is_name_like = len(rest) < 2 or not any(word.islower() for word in rest)
    is_field = rest[-1:] and rest[-1].lower() in ("id", "number", "name", "phone", "notes", "said", "says")
    return is_name_like and not is_field and (is_generic(first) or named_role(label) != "unknown")


def speaker_labels(lines: Sequence[Labelled | None]) -> set[str]:
    """The labels, in lower case, that are speakers: roles, and names that recur or look like names."""
    found = [line for line in lines if line]
    evident = {line.label.lower() for line in found if _is_plain_role(line)}
    counts = Counter(line.label.lower() for line in found if line.is_marked)
    names = {key: count for key, count in counts.items() if _NEVER_SPEAKERS.isdisjoint(key.split())}
    speakers = evident | {key for key, count in names.items() if count > 1}
    if len(speakers) >= 2:
        return speakers
    capitalised = {line.label.lower() for line in found if not any(word[0].islower() for word in line.label.split())}
    return speakers | (capitalised & names.keys())


def _is_plain_role(line: Labelled) -> bool:
    is_alone = named_role(line.label) != "unknown" and " " not in line.label
    is_numbered = is_generic(line.label) and line.label[-1].isdigit()
    return is_evident_speaker(line.label) and (line.is_marked or is_alone or is_numbered)
