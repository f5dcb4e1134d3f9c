"""Dates and offsets as people and spreadsheets write them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal
from unicodedata import normalize

from dateutil import parser

from callscope.errors import InputError

DateOrder = Literal["dmy", "mdy"]

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}(?!\d)")
_EPOCH = re.compile(r"\d{10}(\.\d+)?|\d{13}")
_SPREADSHEET_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_OFFSET = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d\d?)?) ?(?:s|secs?|seconds)?", re.IGNORECASE
)
_THOUSANDS = re.compile(r"[,\s']+(?=\d{3}\.)|[.\s']+(?=\d{3},)|[\s'](?=\d{3}$)")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11}


def parse_offset(text: str) -> float:
    """Seconds from `83.5`, `83,5`, `83.5s`, `1:23.5` or `00:01:23,500`."""
    if not (found := _OFFSET.fullmatch(_THOUSANDS.sub("", normalize("NFKC", text).strip()).replace(",", "."))):
        raise InputError("not a time; write seconds (83.5) or hours, minutes and seconds (00:01:23.5)")
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return round(3600 * hours + 60 * minutes + seconds, 6)


def evident_order(text: str) -> DateOrder | None:
    """The order of day and month, if this date can be read only one way."""
    if not (found := _DAY_AND_MONTH.search(text)):
        return None
    if int(found[1]) > 12 or found[2] == ".":
        return "dmy"
    return "mdy" if int(found[3]) > 12 else None


def parse_moment(text: str, order: DateOrder | None = None) -> datetime:
    """Read a date with an optional time. The result is naive when the text names no zone."""
    text = text.strip()
    if _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    if _SPREADSHEET_SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(days * 86_400))
    numeric = _DAY_AND_MONTH.search(text)
    order = evident_order(text) or order
    if numeric and not order and int(numeric[1]) != int(numeric[3]):
        raise InputError(
            "the date could be day-first or month-first; write it as YYYY-MM-DD or set the date order to dmy or mdy"
        )
    # dateutil fills gaps from a default; two defaults expose a missing year, month or day.
    try:
        one, other = (
            parser.parse(text, default=default, dayfirst=bool(numeric) and order == "dmy", tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except InputError:
        raise
    except (ValueError, OverflowError):
        raise InputError("not a date; write it as 2026-03-02T14:05:00Z") from None
    if one != other or not 1900 < one.year < 3000:
        raise InputError("the date needs a year, a month and a day")
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise InputError("the time zone's abbreviation is ambiguous; write an offset such as +01:00")
    return _ZONE_HOURS[name] * 3600
