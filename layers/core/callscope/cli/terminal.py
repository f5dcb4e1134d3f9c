"""Printing users' text."""

import re

from rich.console import Console
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")

console = Console(markup=False, highlight=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    """Text that stays text: no markup, and no escape codes for the terminal to obey."""
    return Text(_CONTROL.sub(" ", text), style)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
