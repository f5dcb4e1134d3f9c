"""The times in a call's rows: seconds, milliseconds, clock offsets or dates, seldom labelled."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from callscope.dates import DateOrder, parse_moment, parse_offset
from callscope.errors import InputError
from callscope.readers.columns import counts_milliseconds
from callscope.readers.table_rows import Header, Row

_DATE = re.compile(r"\d[/.-]\d\d?[/.-]\d|[a-z]{3}.*\d{4}|\d-[a-z]{3}-\d|^\d{10}(?:\d{3}|\.\d+)?$", re.IGNORECASE)
_HALF_DAY = re.compile(r"[ap]\.?m\.?$", re.IGNORECASE)
_NO_TIME = {"", "-", "n/a", "na", "null", "none", "nan"}
# Nobody takes this many seconds over a word, so the unit must be milliseconds.
_SLOWEST_WORD = 40
_TIME_OF_DAY_SECONDS = 3600


class Times(NamedTuple):
    started_at: datetime | None
    spans: list[tuple[float | None, float | None]]


def read_times(rows: Sequence[Row], header: Header, date_order: DateOrder | None, *, are_turns: bool) -> Times:
    dated = next((row for row in rows if row.cells.get("started_at")), None)
    day = _moment(dated, "started_at", dated.cells["started_at"], header, date_order) if dated else None
    if "start" not in header.columns:
        return Times(day, [(None, None)] * len(rows))
    starts, ends = ([_value(row, edge, header, date_order) for row in rows] for edge in ("start", "end"))
    known = [start for start in starts if start is not None]
    if not known:
        return Times(day, [(None, None)] * len(rows))

    first = next(row for row in rows if row.cells["start"].lower() not in _NO_TIME)
    written, zero, unit = first.cells["start"], 0.0, 1
    has_clock = day is not None and day.time() != datetime.min.time()
    stands_still = len(set(known)) == 1 and (len(known) > 1 or not are_turns)
    if _DATE.search(written):
        zero = min(known)
        if not has_clock:
            day = _moment(first, "start", written, header, date_order)
    elif ":" in written and (min(known) > _TIME_OF_DAY_SECONDS or stands_still):
        zero = min(known)
        if day and not has_clock:
            day = _moment(first, "start", f"{day.date()} {written}", header, date_order)
    elif counts_milliseconds(header.names[header.columns["start"]]) or _is_too_slow(rows, starts + ends):
        unit = 1000
    if stands_still:
        return Times(day, [(None, None)] * len(rows))
    if "end" not in header.columns and len({row.cells.get("length") for row in rows}) > 1:
        lengths = [_value(row, "length", header, date_order) for row in rows]
        ends = [None if a is None or b is None else a + b for a, b in zip(starts, lengths, strict=True)]

    def offset(value: float | None) -> float | None:
        return None if value is None else round((value - zero) / unit, 3)

    return Times(day, [(offset(start), offset(end)) for start, end in zip(starts, ends, strict=True)])


def _is_too_slow(rows: Sequence[Row], values: list[float | None]) -> bool:
    known = [value for value in values if value is not None]
    said = sum(max(len(text := row.cells.get("text", "")) / 6, text.count(" ") + 1) for row in rows)
    is_whole = all(value.is_integer() for value in known) and ":" not in rows[0].cells["start"]
    return is_whole and (max(known) - min(known)) / said > _SLOWEST_WORD


def _value(row: Row, column: str, header: Header, date_order: DateOrder | None) -> float | None:
    if (text := row.cells.get(column, "")).lower() in _NO_TIME:
        return None
    if _DATE.search(text) or _HALF_DAY.search(text):
        moment = _moment(row, column, text if _DATE.search(text) else f"1970-01-01 {text}", header, date_order)
        return (moment - datetime(1970, 1, 1)).total_seconds() if moment.tzinfo is None else moment.timestamp()
    try:
        return parse_offset(text)
    except InputError as error:
        raise _at_cell(row, column, header, error) from None


def _moment(row: Row, column: str, text: str, header: Header, date_order: DateOrder | None) -> datetime:
    try:
        return parse_moment(text, date_order)
    except InputError as error:
        raise _at_cell(row, column, header, error) from None


def _at_cell(row: Row, column: str, header: Header, error: InputError) -> InputError:
    return InputError(f"the {header.names[header.columns[column]].strip()} column of line {row.line}: {error}")
