"""`callscope erase`."""

import re
from collections.abc import Sequence
from pathlib import Path

import typer

from callscope.cli.show import find_ids
from callscope.cli.stores import customer_settings, open_store
from callscope.cli.terminal import console, counted, plain, tracked
from callscope.errors import CallscopeError
from callscope.facts import hash_customer
from callscope.intake.ledger import is_older
from callscope.intake.records import StoredCall
from callscope.intake.tombstones import call_key
from callscope.operations.erasure import BATCH, LocalCopies, bar_customer, calls_of, erase_awaited, erase_calls
from callscope.operations.retention import expire_calls, expire_records
from callscope.results import Output
from callscope.stores.changes import CopyStore
from callscope.stores.local import DATABASE_FILE, LocalStore, stack_copy
from callscope.stores.store import Store

_MOST_LISTED = 20
_STILL_READ = "the write-ahead log in {}, which another program is reading; close that, and run this again"
_BEYOND_ANY = ["exports and backups that you have made", "models trained on the calls, which hold none of their text"]
_BEYOND_A_STACK = [
    "DynamoDB's point-in-time backups, for 35 days, and its streams, for one",
    "QuickSight's SPICE, until its next refresh",
    "alerts and live purposes already sent, and your Kinesis stream",
    "a training job that is running now, until it ends",
    "other people's dashboards, until they next sync",
]


class Erased(Output):
    calls: list[str]
    not_found: list[str]
    sources: list[str]
    """Your own files, which still hold the calls."""
    not_reached: list[str]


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
        ids, awaited, missing = _named(store, names)
        hashes = [_hashed(customer, store, stack) for customer in customers]
        for number, customer in enumerate(hashes, 1):
            own, coming = calls_of(store, customer)
            ids, awaited = ids + own, awaited | coming
            missing += [f"customer {number} of {len(hashes)}"] * (not own and not coming)
        if days is not None:
            ids += [one.id for one in store.results(with_turns=False) if is_older(one.started_at, days)]
        ids = list(dict.fromkeys(ids))
        if dry_run:
            return Erased(calls=[*ids, *sorted(awaited)], not_found=missing, sources=[], not_reached=[])
        if days is not None and ids and asks:
            typer.confirm(f"Erase {counted(len(ids), 'call')} for good?", abort=True, err=True)

        for customer in hashes:
            bar_customer(store, customer)
        for name in awaited:
            erase_awaited(store, name)
        if days is not None:
            expire_records(store, days)
        erasing = _Local(store) if isinstance(store, LocalStore) else _Stack(store, stack or "", folder)
        sources = set()
        for start in tracked(range(0, len(ids), BATCH)):
            sources |= {call.result.source or "" for call in erasing.take(ids[start : start + BATCH])}
        return Erased(
            calls=[*ids, *sorted(awaited)], not_found=missing, sources=sorted(sources), not_reached=erasing.finish()
        )


def print_erased(done: Erased, *, dry_run: bool) -> None:
    for name in done.not_found:
        console.print(plain("not found", "red"), plain(name), soft_wrap=True)
    console.print(f"{'Would erase' if dry_run else 'Erased'} {counted(len(done.calls), 'call')}.")
    _print_some(done.calls)
    if done.sources:
        console.print("\nYour own files still hold them, but they will not be taken in again:")
        _print_some(done.sources)
    if done.calls and done.not_reached:
        console.print("\nAlso out of reach:")
        _print_some(done.not_reached)


def apply_retention(folder: Path, days: int | None) -> None:
    if not days:
        return
    with LocalStore(folder) as store:
        calls = expire_calls(store, LocalCopies(), days).erased
        if calls + expire_records(store, days):
            store.scrub()
    if calls:
        typer.echo(f"Erased {counted(calls, 'call')} older than {counted(days, 'day')}.", err=True)


def _print_some(lines: Sequence[str]) -> None:
    for line in [*lines[:_MOST_LISTED], *["… --json lists them all"] * (len(lines) > _MOST_LISTED)]:
        console.print(plain(f"  {line}"), soft_wrap=True)


def _named(store: Store, names: Sequence[str]) -> tuple[list[str], set[str], list[str]]:
    """The ids of stored calls, the names of calls yet to come, and the names that fit neither."""
    ids, awaited, missing = [], set(), []
    for name in names:
        if found := find_ids(store, name):
            ids += found
        elif store.facts_named(name) or store.live.get(name):
            awaited.add(name)
        elif not store.tombstones(call_key(name)):
            missing.append(name)
    return ids, awaited, missing


def _hashed(customer: str, store: Store, stack: str | None) -> str:
    if not customer.strip():
        raise CallscopeError("--customer is empty")
    hashed = hash_customer(customer.strip(), customer_settings(store, stack)) or ""
    # As a result shows it, unless the centre's own identifiers look just like that.
    if re.fullmatch(r"[0-9a-f]{32}", customer) and not any(calls_of(store, hashed)):
        return customer
    return hashed


class _Local:
    def __init__(self, store: LocalStore) -> None:
        self._store = store

    def take(self, ids: Sequence[str]) -> list[StoredCall]:
        return erase_calls(self._store, LocalCopies(), ids)

    def finish(self) -> list[str]:
        return [_STILL_READ.format(self._store.folder)] * (not self._store.scrub()) + _BEYOND_ANY


class _Stack:
    def __init__(self, store: Store, stack: str, folder: Path) -> None:
        from callscope.operations.cloud_copies import CloudCopies

        self._store, self._copies, self._local = store, CloudCopies.of_stack(stack), stack_copy(folder, stack)
        self._partitions, self._ids = set[str](), list[str]()

    def take(self, ids: Sequence[str]) -> list[StoredCall]:
        calls = erase_calls(self._store, self._copies, ids)
        self._partitions |= self._copies.drop_rows(calls)
        self._ids += ids
        return calls

    def finish(self) -> list[str]:
        left = ["the report files, until the export that is running has caught up"] * (
            not self._copies.rewrite_reports(self._partitions)
        )
        self._copies.drop_old_versions()
        if (self._local / DATABASE_FILE).exists():
            with CopyStore(self._local) as copy:
                copy.remove_copies(self._ids)
                copy.replace_documents(self._store.documents())
                copy.replace_outcomes(self._store.outcomes())
                left += [_STILL_READ.format(self._local)] * (not copy.scrub())
        return left + _BEYOND_A_STACK + _BEYOND_ANY
