"""How figures are written on the pages. Each is a filter in the templates."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any

from callscope.dashboard.site import current_site
from callscope.wording import counted

MISSING = "–"


def number(value: float | None, places: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{places}f}"


def score(value: float | None) -> str:
    return number(value, 1)


def percent(share: float | None) -> str:
    if share is None:
        return MISSING
    # Rounding must not hide that there were some, or that it was not all.
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def clock(seconds: float | None) -> str:
    return MISSING if seconds is None else "{}:{:02}".format(*divmod(round(seconds), 60))


def day(value: date | None) -> str:
    return f"{value.day} {value:%b %Y}" if value else MISSING


def moment(value: datetime | None) -> str:
    """In the centre's time zone. The report tables' times are in UTC, but do not say so."""
    if value is None:
        return MISSING
    local = value.replace(tzinfo=value.tzinfo or UTC).astimezone(current_site().reports.zone)
    return f"{day(local)}, {local:%H:%M}"


def label(name: str, forbidden: bool = False) -> str:
    """From an id such as `further_help`. To pass a forbidden item is to avoid it."""
    text = ("avoids " * forbidden + name).replace("_", " ")
    return text[:1].upper() + text[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    one.__name__: one for one in (number, score, percent, clock, day, moment, counted, label)
}
