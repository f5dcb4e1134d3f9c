"""`callscope serve`."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from callscope.cli.shell import reporting_errors
from callscope.errors import CallscopeError

if TYPE_CHECKING:
    from callscope.dashboard.site import Deployed


@reporting_errors
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The port to listen on; 0 takes any free one.")] = 8765,
    browser: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    time_zone: Annotated[
        str | None,
        typer.Option(
            envvar="CALLSCOPE_TIME_ZONE", metavar="ZONE", help="The zone of days. Default: the stack's, or UTC."
        ),
    ] = None,
    tables: Annotated[
        list[Path] | None,
        typer.Option(
            "--flow", exists=True, dir_okay=False, metavar="TABLE", help="Show this table's flow. Repeatable."
        ),
    ] = None,
    stack: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show a deployed stack, through a copy in the store's folder.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=36_500, help="With --stack: copy only the last so many days.")
    ] = None,
    sync_minutes: Annotated[float, typer.Option(min=0.1, max=10_080, help="With --stack: how often to sync.")] = 15,
) -> None:
    """Open the dashboard, on this machine only."""
    from callscope.extras import need_extra

    need_extra("dashboard", ("duckdb", "flask", "plotly", "sqlglot", "waitress"), "`callscope serve`")
    if days and not stack:
        raise CallscopeError("--days goes with --stack; the pages have date filters of their own")
    from callscope.dashboard.flows import business_table
    from callscope.dashboard.reports import Reports
    from callscope.dashboard.server import serving
    from callscope.dashboard.site import Site
    from callscope.settings import checked_settings

    zone = checked_settings(time_zone=time_zone or (zone_of(stack) if stack else "UTC")).time_zone
    for table in tables or ():
        business_table(table)  # A mistake in one is better told now than on a page.
    folder, deployed = deployed_stack(stack, context.obj, days, sync_minutes) if stack else (context.obj, None)
    site = Site(Reports(folder, zone), tuple(tables or ()), deployed)
    with suppress(KeyboardInterrupt), serving(site, port) as address:
        typer.echo(f"The dashboard is at {address}. Press Ctrl+C to stop.")
        if browser:
            typer.launch(address)
        while True:
            time.sleep(3600)


def zone_of(stack: str) -> str:
    from callscope.cli.stores import reaching

    with reaching(stack):
        from callscope.stores.cloud.dynamodb import stack_outputs

        return stack_outputs(stack, "TimeZone")[0]


def deployed_stack(stack: str, store: Path, days: int | None, sync_minutes: float) -> tuple[Path, "Deployed"]:
    from callscope.cli.stores import reaching
    from callscope.dashboard.site import Deployed
    from callscope.stores.local.store import stack_copy

    folder = stack_copy(store, stack)
    with reaching(stack):
        from callscope.stores.cloud.flows import FlowShelf
        from callscope.stores.cloud.mirror import ListedCloudStore, Mirror

        mirror, shelf = Mirror(ListedCloudStore.of_stack(stack), folder, days), FlowShelf.of_stack(stack)
    return folder, Deployed(stack, mirror, shelf, 60 * sync_minutes, partial(reaching, stack))
