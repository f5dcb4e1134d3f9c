"""`callscope doctor`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import typer

from callscope.cli.stores import reaching
from callscope.cli.terminal import console, plain
from callscope.operations.findings import Finding
from callscope.wording import counted

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def report(folder: Path, stack: str | None, patience: float, *, as_json: bool) -> bool:
    """Whether there was no problem."""
    if stack is None:
        from callscope.operations.local_doctor import examine_local

        return _print(examine_local(folder), as_json=as_json)
    with reaching(stack):
        from callscope.operations.stack_doctor import examine_stack

        return _print(examine_stack(stack, patience), as_json=as_json)


def _print(findings: Iterable[Finding], *, as_json: bool) -> bool:
    counts: Counter[str] = Counter()
    for one in findings:
        counts[one.status] += 1
        if as_json:
            typer.echo(one.model_dump_json().encode())
        else:
            console.print(
                plain(f"{one.status:<8}", _COLOURS[one.status]), plain(f"{one.check}: {one.detail}"), soft_wrap=True
            )
    if not as_json:
        console.print(f"\n{counted(counts['problem'], 'problem')}, {counted(counts['warning'], 'warning')}.")
    return not counts["problem"]
