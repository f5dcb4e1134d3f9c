"""A clock, and Markdown to show its readings."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[..., object], *arguments: Any) -> float:
    """Milliseconds of processor time: everything timed so is on one thread, and waits for nothing."""
    began = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - began)


def print_head(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def ms(milliseconds: float) -> str:
    return f"{milliseconds:,.{0 if milliseconds >= 100 else 1}f} ms"


def beside(ours: float, theirs: float) -> tuple[str, str]:
    """Our time, and how many times faster it is."""
    return ms(ours), f"{theirs / ours:.1f}"
