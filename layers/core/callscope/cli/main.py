"""The commands and their options."""

import os
import sys
from datetime import UTC, datetime, timedelta
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli import export, flow, live, models, operations, reports, reviews, scorecard, serve, surveys, topics
from callscope.cli.shell import (
    SOME_REJECTED,
    DateOrder,
    Json,
    KeyPattern,
    Limit,
    Model,
    RetentionDays,
    Stack,
    StoreFolder,
    TimeZone,
    Workers,
    make_app,
    reporting_errors,
)

app = make_app("Find why people call, how satisfied they are, and how well they were served.")

for group in (surveys, scorecard, reviews, topics, flow, models, reports):
    app.add_typer(group.app, name=group.__name__.rpartition(".")[2])


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"callscope {version('callscope')}")
        raise typer.Exit


@app.callback()
def start(
    context: typer.Context,
    store: StoreFolder = Path(".callscope"),
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    context.obj = store
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that cannot show a character is no reason to stop.
    # Calls run in parallel; NumPy's own threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@app.command()
@reporting_errors
def analyze(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(exists=True, readable=False, help="Transcripts, or folders of them.")],
    as_json: Json = False,
    time_zone: TimeZone = "UTC",
    date_order: DateOrder = None,
    key_pattern: KeyPattern = None,
    model: Model = None,
    cards: Annotated[
        list[Path] | None,
        typer.Option("--scorecard", exists=True, dir_okay=False, help="A scorecard for this run; may be repeated."),
    ] = None,
    audio: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder of stereo WAV files named like the calls."),
    ] = None,
    retention_days: RetentionDays = None,
    workers: Workers = None,
) -> None:
    """Analyse transcripts and keep the results."""
    from callscope.cli.analyze import run, settings_from

    settings = settings_from(
        time_zone=time_zone,
        date_order=date_order,
        key_pattern=key_pattern,
        model=model,
        scorecards=cards or (),
        audio=audio,
        retention_days=retention_days,
    )
    is_whole = run(paths, context.obj, settings, workers, as_json=as_json)
    if retention_days:
        from callscope.cli.erase import apply_retention

        apply_retention(context.obj, retention_days)
    if not is_whole:
        raise typer.Exit(SOME_REJECTED)


@app.command()
@reporting_errors
def show(
    context: typer.Context,
    call_id: Annotated[str, typer.Argument(metavar="ID", help="A call's id, or its file's name.")],
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Print a call with its purpose, satisfaction and quality."""
    from callscope.cli.show import find_call, print_call
    from callscope.cli.stores import open_store

    with open_store(context.obj, stack) as store:
        result = find_call(store, call_id)
    if as_json:
        typer.echo(result.model_dump_json().encode())
    else:
        print_call(result)


@app.command()
@reporting_errors
def status(
    context: typer.Context,
    problems: Annotated[
        bool, typer.Option("--problems", help="Only files with something rejected or unfinished.")
    ] = False,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """List every file seen, and what became of it."""
    from callscope.cli.status import print_statuses
    from callscope.cli.stores import open_store
    from callscope.intake.statuses import file_statuses

    with open_store(context.obj, stack) as store:
        statuses = [one for one in file_statuses(store.outcomes()) if one.needs_attention or not problems]
    if as_json:
        for one in statuses:
            typer.echo(one.model_dump_json().encode())
    else:
        print_statuses(statuses)


@app.command()
@reporting_errors
def call_backs(
    context: typer.Context,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Only calls from the last so many days.")] = None,
    limit: Limit = 20,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """List the customers most likely to be unhappy."""
    from callscope.cli.call_backs import print_call_backs, unhappiest
    from callscope.cli.stores import open_store

    with open_store(context.obj, stack) as store:
        calls = unhappiest(store, datetime.now(UTC) - timedelta(days) if days else None, limit)
    if as_json:
        for one in calls:
            typer.echo(one.model_dump_json().encode())
    else:
        print_call_backs(calls)


for command in (export.export, live.live, serve.serve, *operations.COMMANDS):
    app.command()(command)
