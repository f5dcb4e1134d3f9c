"""`callscope live`."""

import json
import sys

import typer

from callscope.cli.shell import SOME_REJECTED, DateOrder, Json, Model, TimeZone, reporting_errors


@reporting_errors
def live(
    context: typer.Context,
    as_json: Json = False,
    time_zone: TimeZone = "UTC",
    date_order: DateOrder = None,
    model: Model = None,
) -> None:
    """Follow calls in progress, given as JSON Lines on standard input, and print each better purpose."""
    from callscope.cli.stores import open_intake
    from callscope.cli.terminal import console, plain
    from callscope.errors import InputError
    from callscope.intake.records import LiveRecord
    from callscope.live.tracking import Tracker, announcement
    from callscope.live.updates import read_update
    from callscope.settings import checked_settings

    def publish(call: LiveRecord) -> None:
        if as_json:
            typer.echo(json.dumps(announcement(call)))
        else:
            console.print(
                plain(call.id, "cyan"), plain(call.purpose.text if call.purpose else "(none)"), soft_wrap=True
            )

    settings, is_whole = checked_settings(time_zone=time_zone, date_order=date_order, model=model), True
    with open_intake(context.obj, settings) as (store, pipeline):
        tracker = Tracker(store, lambda: pipeline, publish)
        for number, line in enumerate(sys.stdin.buffer, 1):
            try:
                if text := line.decode("utf-8-sig", "replace").strip():
                    tracker.take([read_update(text, settings.date_order)])
            except InputError as error:
                typer.echo(f"rejected: line {number}: {error}", err=True)
                is_whole = False
    if not is_whole:
        raise typer.Exit(SOME_REJECTED)
