"""`callscope analyze`: progress while it runs, and a summary after."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.table import Column, Table

from callscope.cli.stores import open_intake
from callscope.cli.terminal import console, plain, shortened
from callscope.intake.batch import analyze_files
from callscope.intake.ledger import Recorded
from callscope.intake.sources import find_files
from callscope.readers.recordings import need_audio_extra
from callscope.results import NotAnalyzed, Result
from callscope.settings import Settings, checked_settings
from callscope.wording import counted

_MOST_LISTED = 20


def settings_from(**options: object) -> Settings:
    settings = checked_settings(**options)
    if settings.audio:
        need_audio_extra()
    return settings


def run(paths: Sequence[Path], folder: Path, settings: Settings, workers: int | None, *, as_json: bool) -> bool:
    """Whether everything was accepted."""
    summary = _Summary()
    is_quiet = as_json and console.is_terminal
    for outcome in outcomes_of(paths, folder, settings, workers, summary.add_file, is_quiet=is_quiet):
        summary.add(outcome)
        if as_json:
            typer.echo((outcome.result if isinstance(outcome, Recorded) else outcome).model_dump_json().encode())
    if not as_json:
        summary.print(folder)
    return not summary.counts["rejected"]


def outcomes_of(
    paths: Sequence[Path],
    folder: Path,
    settings: Settings,
    workers: int | None,
    on_file_done: Callable[[], None] = lambda: None,
    *,
    is_quiet: bool = False,
) -> Iterator[Recorded | NotAnalyzed]:
    """Analyses the files into the store, with a progress bar."""
    errors, calls = Console(stderr=True), 0
    columns = (
        SpinnerColumn(),
        BarColumn(),
        MofNCompleteColumn(),
        "files, {task.fields[calls]:,} calls",
        TimeElapsedColumn(),
    )
    progress = Progress(
        *columns, console=errors, transient=True, redirect_stdout=False, disable=is_quiet or not errors.is_terminal
    )

    def files_counted(count: int) -> None:
        progress.update(task, total=count)

    def file_done() -> None:
        progress.advance(task)
        on_file_done()

    with open_intake(folder, settings) as (store, pipeline), progress:
        files = find_files(paths, leave_out=store.own_files)
        task = progress.add_task("", total=None, calls=0)
        for outcome in analyze_files(files, pipeline, store, workers, file_done, files_counted):
            progress.update(task, calls=(calls := calls + isinstance(outcome, Recorded)))
            yield outcome


class _Summary:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._calls: dict[str, tuple[str, ...]] = {}
        self._left_out: list[NotAnalyzed] = []
        self._began = time.perf_counter()

    def add_file(self) -> None:
        self.counts["files"] += 1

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

    def print(self, folder: Path) -> None:
        counts = self.counts
        if self._calls:
            table = Table(
                Column("Call", overflow="fold", max_width=38),
                "Satisfaction",
                "Quality",
                "Purpose",
                box=None,
                pad_edge=False,
            )
            for call_id, headline in self._calls.items():
                table.add_row(plain(call_id, "cyan"), *map(plain, headline))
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
            f"Analysed {counted(counts['calls'], 'call')} from {counted(counts['files'], 'file')} "
            f"in {time.perf_counter() - self._began:.1f} s" + "".join(f"; {note}" for note in notes) + ".",
            soft_wrap=True,
        )
        command = "callscope" if folder == Path(".callscope") else f"callscope --store {folder}"
        console.print(f"Next: `{command} show ID` or `{command} status`.", style="dim", soft_wrap=True)


def _headline(result: Result) -> tuple[str, str, str]:
    purpose = (
        shortened(result.purpose.text, 140)
        if result.purpose
        else f"({result.unavailable.get('purpose', 'none stated')})"
    )
    quality = result.quality.score if result.quality else None
    return (
        f"{result.satisfaction.score:.1f}" if result.satisfaction else "",
        "" if quality is None else f"{quality:.0f}",
        purpose,
    )
