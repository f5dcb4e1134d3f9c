"""`callscope erase`, and the local store's retention."""

from collections.abc import Sequence
from pathlib import Path

import typer

from callscope.cli.stores import customer_settings, open_store
from callscope.cli.terminal import console, first_lines, plain, tracked
from callscope.operations.erasure import Copies
from callscope.operations.erasure_request import Erased, ErasureRequest
from callscope.operations.local_copies import LocalCopies
from callscope.operations.retention import expire_calls, expire_records
from callscope.stores.local.store import LocalStore, stack_copy
from callscope.stores.store import Store
from callscope.wording import counted


def erase(
    folder: Path,
    stack: str | None,
    names: Sequence[str],
    customers: Sequence[str],
    days: int | None,
    *,
    dry_run: bool,
    asks: bool,
) -> Erased:
    with open_store(folder, stack) as store:
        request = ErasureRequest(store)
        for name in names:
            request.add_call(name)
        if customers:
            request.add_customers(customers, customer_settings(store, stack))
        if days is not None:
            request.add_older_than(days)
        if dry_run:
            return request.planned
        if days is not None and asks:
            typer.confirm(f"Erase {counted(len(request.ids), 'call')} for good?", abort=True, err=True)
        return request.carry_out(_copies(store, stack or "", folder), tracked(request.batches()))


def print_erased(done: Erased, *, dry_run: bool) -> None:
    for name in done.not_found:
        console.print(plain("not found", "red"), plain(name), soft_wrap=True)
    if done.not_found:
        console.print(
            "Give a call's id as `callscope analyze` prints it, and a customer as your files write them.",
            soft_wrap=True,
        )
    console.print(f"{'Would erase' if dry_run else 'Erased'} {counted(len(done.calls), 'call')}.")
    _print_some(done.calls)
    if done.sources:
        console.print("\nYour own files still hold them, but they will not be taken in again:")
        _print_some(done.sources)
    if done.calls and done.not_reached:
        console.print("\nAlso out of reach:")
        _print_some(done.not_reached)


def apply_retention(folder: Path, days: int) -> None:
    with LocalStore(folder) as store:
        calls = expire_calls(store, LocalCopies(store), days).erased
        if calls + expire_records(store, days):
            store.scrub()
    if calls:
        typer.echo(f"Erased {counted(calls, 'call')} older than {counted(days, 'day')}.", err=True)


def _print_some(lines: Sequence[str]) -> None:
    for line in first_lines(lines):
        console.print(plain(f"  {line}"), soft_wrap=True)


def _copies(store: Store, stack: str, folder: Path) -> Copies:
    if isinstance(store, LocalStore):
        return LocalCopies(store)
    from callscope.operations.cloud_copies import CloudCopies

    return CloudCopies.of_stack(stack, stack_copy(folder, stack))
