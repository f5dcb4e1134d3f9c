"""The commands for looking after a store or a stack."""

import json
from typing import Annotated

import typer

from callscope.cli.shell import (
    SOME_REJECTED,
    DateOrder,
    DryRun,
    Json,
    KeyPattern,
    Model,
    RetentionDays,
    Stack,
    TimeZone,
    Workers,
    reporting_errors,
)
from callscope.errors import CallscopeError

Wait = Annotated[bool, typer.Option(help="With --stack: stay until the stack has done the work.")]


@reporting_errors
def backfill(
    context: typer.Context,
    location: Annotated[
        str | None,
        typer.Argument(help="s3://BUCKET/PREFIX, or a folder for the local store. Default: the stack's inbox."),
    ] = None,
    stack: Stack = None,
    wait: Wait = True,
    time_zone: TimeZone = "UTC",
    date_order: DateOrder = None,
    key_pattern: KeyPattern = None,
    retention_days: RetentionDays = None,
    model: Model = None,
    workers: Workers = None,
) -> None:
    """Analyse the transcripts that a bucket already holds. Stop it at any time, and run it again to go on."""
    from callscope.cli.backfill import into_local, into_stack
    from callscope.settings import checked_settings

    settings = checked_settings(
        time_zone=time_zone, date_order=date_order, key_pattern=key_pattern, model=model, retention_days=retention_days
    )
    if stack:
        if typed := _typed(context, "time_zone", "date_order", "key_pattern", "retention_days", "model", "workers"):
            raise CallscopeError(f"a stack takes {typed[0]} from cdk.json, not from this command")
        is_whole = into_stack(stack, location, context.obj, waits=wait)
    elif location:
        is_whole = into_local(location, context.obj, settings, workers)
    else:
        raise CallscopeError("give an s3:// location or a folder, or --stack for a stack's own inbox")
    if not is_whole:
        raise typer.Exit(SOME_REJECTED)


@reporting_errors
def rescore(
    context: typer.Context,
    waiting: Annotated[bool, typer.Option("--waiting", help="Only calls still waiting for the GPU endpoint.")] = False,
    stack: Stack = None,
    wait: Wait = True,
    model: Model = None,
    workers: Workers = None,
) -> None:
    """Score the stored calls again, after a new model, scorecard or topic set. Surveys and reviews stay."""
    from callscope.cli.rescore import rescore_here, rescore_in_stack

    if stack and not model:
        if not rescore_in_stack(context.obj, stack, only_waiting=waiting, waits=wait):
            raise typer.Exit(SOME_REJECTED)
    else:
        rescore_here(context.obj, stack, model, workers, only_waiting=waiting)


@reporting_errors
def erase(
    context: typer.Context,
    calls: Annotated[list[str] | None, typer.Argument(metavar="ID", help="Calls' ids, or their files' names.")] = None,
    customers: Annotated[
        list[str] | None,
        typer.Option("--customer", metavar="ID", help="A customer as your files name them, or their hash. Repeatable."),
    ] = None,
    older_than: Annotated[
        int | None, typer.Option(min=0, max=36_500, metavar="DAYS", help="Every call that began longer ago.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="With --older-than: do not ask first.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Erase calls for good, from the store and from everything made of them."""
    from callscope.cli import erase

    if [bool(calls or customers), older_than is not None].count(True) != 1:
        raise CallscopeError("give calls' ids or --customer, or else --older-than")
    done = erase.erase(context.obj, stack, calls or (), customers or (), older_than, dry_run=dry_run, asks=not yes)
    if as_json:
        typer.echo(done.model_dump_json().encode())
    else:
        erase.print_erased(done, dry_run=dry_run)
    if done.not_found:
        raise typer.Exit(SOME_REJECTED)


@reporting_errors
def redrive(
    context: typer.Context,
    dry_run: DryRun = False,
    as_json: Json = False,
    stack: Stack = None,
    time_zone: TimeZone = "UTC",
    date_order: DateOrder = None,
    key_pattern: KeyPattern = None,
) -> None:
    """Try again what failed: a stack's dead letters, or the files that the local store rejected."""
    from callscope.cli.redrive import redrive_local, redrive_stack
    from callscope.settings import checked_settings

    settings = checked_settings(time_zone=time_zone, date_order=date_order, key_pattern=key_pattern)
    counts = redrive_stack(stack, dry_run=dry_run) if stack else redrive_local(context.obj, settings, dry_run=dry_run)
    if as_json:
        typer.echo(json.dumps(counts))
    else:
        heading = "Nothing to try again." if not counts else "Would try again:" if dry_run else "Tried again:"
        typer.echo("\n".join([heading, *(f"  {count:,} {kind}" for kind, count in counts.items())]))
    if counts.keys() & {"unknown", "rejected again", "no longer there"}:
        raise typer.Exit(SOME_REJECTED)


@reporting_errors
def doctor(
    context: typer.Context,
    patience: Annotated[
        float, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long each step of the sample call may take.")
    ] = 90,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Check a deployment, or this machine, with a sample call, and name what is wrong."""
    from callscope.cli.doctor import report

    if not report(context.obj, stack, patience, as_json=as_json):
        raise typer.Exit(SOME_REJECTED)


COMMANDS = (doctor, backfill, rescore, redrive, erase)


def _typed(context: typer.Context, *names: str) -> list[str]:
    """Those given on the command line, and not by a variable that is meant for the local store."""
    return [name for name in names if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE"]
