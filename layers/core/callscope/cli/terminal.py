"""Printing users' text."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")

_MOST_LISTED = 20

_Thing = TypeVar("_Thing")

console = Console(markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    """Text that stays text: no markup, and no escape codes for the terminal to obey."""
    return Text(_CONTROL.sub(" ", text), style)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"


def first_lines(lines: Sequence[str]) -> Sequence[str]:
    return lines if len(lines) <= _MOST_LISTED else [*lines[:_MOST_LISTED], "… --json lists them all"]


def print_table(names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Nothing at all if there are no rows."""
    table = Table(*(Column(plain(name), overflow="fold") for name in names), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(plain("" if cell is None else str(cell)) for cell in row))
    if table.row_count:
        console.print(table)
        console.print()


def tracked(things: Iterable[_Thing], total: int | None = None) -> Iterable[_Thing]:
    """With a progress bar, if anyone is watching."""
    from rich.progress import track

    errors = Console(stderr=True)
    return track(things, "", total, console=errors, transient=True, disable=not errors.is_terminal)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """For work of unknown length: a line that is rewritten, or in a log a new one every minute."""
    errors, next_at = Console(stderr=True), time.monotonic() + 60

    def log(text: str) -> None:
        nonlocal next_at
        if time.monotonic() > next_at:
            errors.print(text, markup=False)
            next_at = time.monotonic() + 60

    if errors.is_terminal:
        with errors.status("") as status:
            yield status.update
    else:
        yield log
