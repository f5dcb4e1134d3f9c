"""The commands and their options."""

import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import SOME_REJECTED, make_app, reporting_errors

app = make_app("Find the purpose, key sentences and talk metrics of calls.")

Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Stack = Annotated[str | None, typer.Option(metavar="NAME", help="Read a deployed stack instead of the local store.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"callscope {version('callscope')}")
        raise typer.Exit


@app.callback()
def start(
    context: typer.Context,
    store: Annotated[
        Path, typer.Option(envvar="CALLSCOPE_STORE", file_okay=False, metavar="DIR", help="Where results are kept.")
    ] = Path(".callscope"),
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
    time_zone: Annotated[
        str, typer.Option(envvar="CALLSCOPE_TIME_ZONE", help="The zone of times that name none, such as Europe/Dublin.")
    ] = "UTC",
    date_order: Annotated[
        str | None, typer.Option(envvar="CALLSCOPE_DATE_ORDER", metavar="dmy|mdy", help="How to read 03/04/2026.")
    ] = None,
    key_pattern: Annotated[
        str | None,
        typer.Option(envvar="CALLSCOPE_KEY_PATTERN", help="Facts in file paths, such as '{queue}/{agent}_{id}.json'."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(envvar="CALLSCOPE_MODEL", metavar="DIR", help="A model made by callscope-train.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one per core.")] = None,
) -> None:
    """Analyse transcripts and keep the results."""
    from callscope.cli.analyze import run
    from callscope.settings import checked_settings

    settings = checked_settings(
        time_zone=time_zone,
        date_order=date_order,
        key_pattern=key_pattern,
        model=model,
        customer_key=os.environ.get("CALLSCOPE_CUSTOMER_KEY") or None,
    )
    if not run(paths, context.obj, settings, workers, as_json=as_json):
        raise typer.Exit(SOME_REJECTED)


@app.command()
@reporting_errors
def show(
    context: typer.Context,
    call_id: Annotated[str, typer.Argument(metavar="ID", help="A call's id, or its file's name.")],
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Print a call with its purpose and key sentences."""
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
