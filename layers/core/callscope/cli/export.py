"""`callscope export`."""

from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import Stack, TimeZone, reporting_errors
from callscope.errors import CallscopeError


@reporting_errors
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The CSV file to write.")],
    time_zone: TimeZone = "UTC",
    stack: Stack = None,
) -> None:
    """Write the stored calls to a file for a spreadsheet, one on each row."""
    from callscope.cli.stores import open_store
    from callscope.reports.rows import call_row
    from callscope.reports.spreadsheet import as_csv
    from callscope.reports.tables import CallRow
    from callscope.settings import checked_settings

    if file.suffix.lower() != ".csv":
        raise CallscopeError("the export is a CSV file, which Excel opens; end its name with .csv")
    zone = checked_settings(time_zone=time_zone).time_zone
    headings = [name.replace("started_at", "started_at_utc") for name in CallRow.model_fields]
    with open_store(context.obj, stack) as store:
        rows = (call_row(one, zone).model_dump(mode="json").values() for one in store.results(with_turns=False))
        try:
            # Never over a file that someone may have worked on.
            with file.open("x", encoding="utf-8", newline="") as written:
                written.writelines(as_csv(headings, rows))
        except OSError as error:
            raise CallscopeError(f"{file} cannot be written ({error.strerror}); give another name") from None
    typer.echo(f"Wrote {file}.")
