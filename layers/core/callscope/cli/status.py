"""`callscope status`."""

from collections import Counter
from collections.abc import Sequence

from callscope.cli.terminal import console, plain
from callscope.intake.statuses import FileStatus
from callscope.wording import counted

_COLOURS = {"analyzed": "green", "imported": "green", "rejected": "red", "failed": "red"}


def print_statuses(statuses: Sequence[FileStatus]) -> None:
    for file in statuses:
        notes = [counted(file.analyzed, "call")] * bool(file.analyzed)
        notes += [f"{file.rejected:,} rejected"] * bool(file.rejected and (file.analyzed or file.imported))
        line = plain(f"{file.status:<12}", _COLOURS.get(file.status, "yellow")) + plain(file.source)
        console.print(line + plain(f"  ({', '.join(notes)})" if notes else "", "dim"), soft_wrap=True)
        name = file.source.rpartition("/")[2]
        for reason in file.reasons:
            console.print(plain(" " * 14 + reason.removeprefix(f"{name}: ")), soft_wrap=True)
    totals = "".join(f", {count:,} {status}" for status, count in Counter(file.status for file in statuses).items())
    console.print(f"{counted(len(statuses), 'file')}{totals}.")
