"""`callscope surveys`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import Json, Scale, Stack, input_file, make_app, reporting_errors

app = make_app("Join customers' surveys to calls, and learn from them.")


@app.command("import")
@reporting_errors
def import_surveys(
    context: typer.Context,
    file: Annotated[Path, input_file("Surveys, as CSV or xlsx.")],
    scale: Scale = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column that holds the score.")] = None,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Read a CSV or xlsx file with a call's id and its score on each row."""
    from callscope.cli.feedback import import_feedback
    from callscope.feedback.rows import parse_scale
    from callscope.feedback.surveys import read_surveys

    stated = parse_scale(scale) if scale else None
    import_feedback(file, lambda _: read_surveys(file, stated, column), "survey", context.obj, stack, as_json=as_json)


@app.command()
@reporting_errors
def calibrate(context: typer.Context, as_json: Json = False, stack: Stack = None) -> None:
    """Move predictions onto your surveys' scale, if that makes them better."""
    from callscope.cli.stores import open_store
    from callscope.cli.terminal import console, print_table
    from callscope.feedback.recalibration import recalibrate
    from callscope.wording import counted

    with open_store(context.obj, stack) as store:
        done = recalibrate(store)
    if as_json:
        typer.echo(json.dumps(done._asdict()))
        return
    rows = [(name, f"{before:.3f}", f"{done.after[name]:.3f}") for name, before in done.before.items()]
    print_table((f"On {done.held_out:,} held-out surveys of {done.surveys:,}", "Before", "After"), rows)
    console.print(
        f"The new calibration is in force, and {counted(done.rescored, 'stored call')} now follow it."
        if done.adopted
        else "The new calibration is no better, so the old one stays."
    )
