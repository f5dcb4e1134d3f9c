"""Facts that a call centre encodes in its file names and folders."""

import re
from functools import cache

from callscope.file_names import shared_path

_FIELDS = {
    "id": r"[^/]+?",
    "agent": r"[^/]+?",
    "queue": r"[^/]+?",
    "customer": r"[^/]+?",
    "language": r"[a-z]{2,3}(?:[-_][a-z]{2})?",
    "direction": r"inbound|outbound|in|out",
    "date": r"\d{4}[-/_.]?\d\d[-/_.]?\d\d",
    "time": r"\d\d[-:_.]?\d\d(?:[-:_.]?\d\d)?Z?",
}


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{field}` captures, `*` passes over part of a name, and the whole must match the path's end.

    Extensions and marks such as `redacted-` are ignored, so that every copy of a call fits.
    """
    parts, seen = [], set()
    for piece in re.split(r"(\{[^{}]*\}|\*+)", str(shared_path(pattern.lstrip("/")))):
        if piece.startswith("{"):
            if (name := piece[1:-1]) not in _FIELDS or name in seen:
                raise ValueError(f"{piece} is unknown or repeated; the fields are {', '.join(_FIELDS)}")
            seen.add(name)
            parts.append(f"(?P<{name}>{_FIELDS[name]})")
        else:
            parts.append("[^/]*" if piece.startswith("*") else re.escape(piece))
    if not seen:
        raise ValueError("the pattern captures nothing; write it like {queue}/{date}/{agent}_{id}.json")
    return re.compile(rf"(?:^|/){''.join(parts)}$", re.IGNORECASE)


def facts_in_path(path: str, pattern: str | None) -> dict[str, str]:
    """Empty when there is no pattern or the path does not fit it."""
    if not pattern or not (found := compile_pattern(pattern).search(str(shared_path(path)))):
        return {}
    facts = found.groupdict()
    time = facts.pop("time", "000000")
    if date := facts.pop("date", None):
        day, clock = (re.sub(r"\D", "", part) for part in (date, time))
        facts["started_at"] = f"{day}T{clock}{'Z' if time[-1] in 'Zz' else ''}"
    return facts
