"""What readers hand back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from callscope.calls import Call, ContactRecord
from callscope.dates import DateOrder

Document = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    content: Call | ContactRecord
    has_vendor_id: bool = False
    """The id is a platform's own, so any file that bears it is the same contact."""
    fidelity: int = 1
    """Of two copies of a call the higher is kept: 0 for subtitles, 2 for an analysed copy."""


class Entry(NamedTuple):
    """One call or record in a file. It is parsed only on demand, and fails alone."""

    place: str | None
    """Where it lies in a file of several, such as "line 7"."""
    size: int
    read: Callable[[], Reading]


def as_call(fields: Document, date_order: DateOrder | None) -> Call:
    return Call.model_validate(fields, context={"date_order": date_order})
