"""What `callscope` and `callscope-train` share: how they start and how they fail."""

import errno
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec

import typer
from typer.core import TyperGroup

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
Scale = Annotated[
    str | None, typer.Option(metavar="WORST-BEST", help="The scores' scale, such as 1-5, unless the file states it.")
]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="The most to list.")]
TimeZone = Annotated[
    str,
    typer.Option(
        envvar="CALLSCOPE_TIME_ZONE", metavar="ZONE", help="The zone of times that name none, such as Europe/Dublin."
    ),
]
DateOrder = Annotated[
    str | None, typer.Option(envvar="CALLSCOPE_DATE_ORDER", metavar="dmy|mdy", help="How to read 03/04/2026.")
]
KeyPattern = Annotated[
    str | None,
    typer.Option(
        envvar="CALLSCOPE_KEY_PATTERN",
        metavar="PATTERN",
        help="Facts in file paths, such as '{queue}/{agent}_{id}.json'.",
    ),
]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes to use. Default: one per core.")]

Arguments = ParamSpec("Arguments")


def input_file(description: str) -> Any:
    return typer.Argument(exists=True, dir_okay=False, help=description)


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command's first sentence is wrapped, where Typer would cut it off."""
        for command in self.commands.values():
            command.short_help = command.get_short_help_str(limit=200)
        super().format_commands(ctx, formatter)


def make_app(summary: str) -> typer.Typer:
    # Typer's own tracebacks can print local variables, and with them call text.
    return typer.Typer(
        cls=_Group,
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
            from callscope.cli.terminal import plain

            # A message can quote a cell or a file's name, which must not steer the terminal.
            typer.echo("Error: " + "\n".join(str(plain(line)) for line in str(error).split("\n")), err=True)
            raise typer.Exit(WRONG_USAGE) from None
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            typer.echo("Error: the disk is full; make room, and run this again", err=True)
            raise typer.Exit(WRONG_USAGE) from None

    return run
