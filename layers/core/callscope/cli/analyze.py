"""`callscope analyze`: progress while it runs, and a summary after."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import typer
from pydantic import SecretStr
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.table import Column, Table

from callscope.cli.terminal import console, counted, plain
from callscope.intake.batch import analyze_files, usable_cores
from callscope.intake.ledger import Recorded
from callscope.intake.sources import find_files
from callscope.pipeline import Pipeline
from callscope.results import NotAnalyzed, Result
from callscope.settings import Settings
from callscope.stores.local import LocalStore

_MOST_LISTED = 20


def run(paths: Sequence[Path], folder: Path, settings: Settings, workers: int | None, *, as_json: bool) -> bool:
    """Whether everything was accepted."""
    summary, errors = _Summary(), Console(stderr=True)
    progress = Progress(
        *(
            SpinnerColumn(),
            BarColumn(),
            MofNCompleteColumn(),
            "files, {task.fields[calls]:,} calls",
            TimeElapsedColumn(),
        ),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal or (as_json and console.is_terminal),
    )
    with LocalStore(folder) as store, progress:
        key = settings.customer_key or SecretStr(store.customer_key())
        pipeline = Pipeline(settings.model_copy(update={"customer_key": key}))
        files = list(find_files(paths, leave_out=store.own_files))
        task = progress.add_task("", total=len(files), calls=0)
        for outcome in analyze_files(files, pipeline, store, workers or usable_cores(), lambda: progress.advance(task)):
            summary.add(outcome)
            progress.update(task, calls=summary.counts["calls"])
            if as_json:
                typer.echo((outcome.result if isinstance(outcome, Recorded) else outcome).model_dump_json().encode())
    if not as_json:
        summary.print(len(files), folder)
    return not summary.counts["rejected"]


class _Summary:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._calls: dict[str, str] = {}
        self._left_out: list[NotAnalyzed] = []
        self._began = time.perf_counter()

    def add(self, outcome: Recorded | NotAnalyzed) -> None:
        if isinstance(outcome, NotAnalyzed):
            self.counts[outcome.status] += 1
            if self.counts[outcome.status] <= _MOST_LISTED:
                self._left_out.append(outcome)
            return
        self.counts["calls"] += 1
        self.counts["copies"] += outcome.is_copy
        if len(self._calls) < _MOST_LISTED:
            self._calls[outcome.result.id] = _headline(outcome.result)

    def print(self, files: int, folder: Path) -> None:
        counts = self.counts
        if self._calls:
            table = Table(Column("Call", overflow="fold", max_width=38), "Purpose", box=None, pad_edge=False)
            for call_id, headline in self._calls.items():
                table.add_row(plain(call_id, "cyan"), plain(headline))
            console.print(table)
            if counts["calls"] > _MOST_LISTED:
                console.print(f"… the first {_MOST_LISTED} of {counts['calls']:,}", style="dim")
            console.print()
        for outcome in self._left_out:
            colour = "red" if outcome.status == "rejected" else "yellow"
            folders = outcome.source[: outcome.source.rfind("/") + 1]
            console.print(plain(outcome.status, colour), plain(folders + outcome.reason), soft_wrap=True)
        notes = [f"{counts[status]:,} {status}" for status in ("skipped", "rejected") if counts[status]]
        notes += [f"{counts['copies']:,} stored once with another copy"] * bool(counts["copies"])
        console.print(
            f"Analysed {counted(counts['calls'], 'call')} from {counted(files, 'file')} "
            f"in {time.perf_counter() - self._began:.1f} s" + "".join(f"; {note}" for note in notes) + ".",
            soft_wrap=True,
        )
        command = "callscope" if folder == Path(".callscope") else f"callscope --store {folder}"
        console.print(f"Next: `{command} show ID` or `{command} status`.", style="dim", soft_wrap=True)


def _headline(result: Result) -> str:
    if result.purpose is None:
        return f"({result.unavailable.get('purpose', 'none stated')})"
    text = result.purpose.text
    return text if len(text) <= 140 else text[:140].rsplit(" ", 1)[0] + "…"
