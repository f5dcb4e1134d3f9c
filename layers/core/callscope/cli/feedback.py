"""Importing surveys or reviews, and saying what became of each row."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import typer

from callscope.cli.shell import SOME_REJECTED
from callscope.cli.stores import open_store
from callscope.cli.terminal import console, first_lines, plain
from callscope.feedback.joining import by_call, join
from callscope.feedback.rows import FeedbackFile
from callscope.intake.sources import local_file
from callscope.readers.files import naming
from callscope.stores.store import Store
from callscope.wording import counted


def import_feedback(
    path: Path, read: Callable[[Store], FeedbackFile], noun: str, folder: Path, stack: str | None, *, as_json: bool
) -> None:
    with open_store(folder, stack, create=True) as store:
        with naming(path.name):
            found = read(store)
        # The order of importing decides between files, not when each was last saved.
        joined = join(by_call(found.rows), replace(local_file(path), arrived_at=datetime.now(UTC)), store)
    left = {"unmatched": joined.unmatched, "ambiguous": joined.ambiguous}
    if as_json:
        rows = {name: [{"line": row.line, "id": row.call} for row in rows] for name, rows in left.items()}
        typer.echo(json.dumps({"joined": joined.calls, **rows, "rejected": found.mistakes, "notes": found.notes}))
    else:
        lists = {
            "rejected": found.mistakes,
            "unmatched": [f"line {row.line}: no call is named {row.call}" for row in joined.unmatched],
            "ambiguous": [f"line {row.line}: several calls are named {row.call}" for row in joined.ambiguous],
        }
        for name, lines in lists.items():
            for line in first_lines(lines):
                console.print(plain(name, "red" if name == "rejected" else "yellow"), plain(line), soft_wrap=True)
        notes = [f"{len(lines):,} {name}" for name, lines in lists.items() if lines] + found.notes
        summary = f"Joined a {noun} to {counted(joined.calls, 'call')}{''.join(f'; {note}' for note in notes)}."
        later = " Unmatched rows are kept, and join their calls when those arrive." * bool(joined.unmatched)
        if joined.unmatched and not joined.calls:
            later += f" If the calls are already analysed, check their ids, and that {stack or folder} holds them."
        console.print(plain(summary + later), soft_wrap=True)
    if found.mistakes or joined.ambiguous:
        raise typer.Exit(SOME_REJECTED)
