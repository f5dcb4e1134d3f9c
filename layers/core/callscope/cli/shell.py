"""What `callscope` and `callscope-train` share: how they start and how they fail."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, ParamSpec

import typer

from callscope.errors import CallscopeError

SOME_REJECTED, WRONG_USAGE = 1, 2

Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Stack = Annotated[str | None, typer.Option(metavar="NAME", help="Use a deployed stack instead of the local store.")]
Deployed = Annotated[str, typer.Option(metavar="NAME", help="The deployed stack.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and change nothing.")]
RetentionDays = Annotated[
    int | None,
    typer.Option(envvar="CALLSCOPE_RETENTION_DAYS", metavar="DAYS", help="Skip older calls, and erase stored ones."),
]
StoreFolder = Annotated[
    Path,
    typer.Option("--store", envvar="CALLSCOPE_STORE", file_okay=False, metavar="DIR", help="Where results are kept."),
]
Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        envvar="CALLSCOPE_MODEL",
        metavar="DIR",
        help="A model made by callscope-train, in place of the one in use.",
    ),
]
File = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]
Scale = Annotated[str | None, typer.Option(metavar="WORST-BEST", help="Such as 1-5, unless the file says.")]
Limit = Annotated[int, typer.Option(min=1, help="The most to list.")]
TimeZone = Annotated[
    str, typer.Option(envvar="CALLSCOPE_TIME_ZONE", help="The zone of times that name none, such as Europe/Dublin.")
]
DateOrder = Annotated[
    str | None, typer.Option(envvar="CALLSCOPE_DATE_ORDER", metavar="dmy|mdy", help="How to read 03/04/2026.")
]
KeyPattern = Annotated[
    str | None,
    typer.Option(envvar="CALLSCOPE_KEY_PATTERN", help="Facts in file paths, such as '{queue}/{agent}_{id}.json'."),
]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one per core.")]

Arguments = ParamSpec("Arguments")


def make_app(summary: str) -> typer.Typer:
    # Typer's own tracebacks can print local variables, and with them call text.
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def reporting_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except CallscopeError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(WRONG_USAGE) from None

    return run
