"""Erases by age. It leaves no tombstones, because the same setting keeps old calls from being taken in."""

from collections.abc import Callable
from itertools import islice, takewhile
from typing import NamedTuple

from callscope.intake.ledger import Ledger, is_older
from callscope.operations.erasure import BATCH, Copies, erase_calls
from callscope.stores.store import Store


class Sweep(NamedTuple):
    erased: int
    resume_after: str | None
    """None once every call has been looked at."""


def expire_calls(
    store: Store, copies: Copies, days: int, after: str | None = None, has_time: Callable[[], bool] = lambda: True
) -> Sweep:
    erased = 0
    while results := list(islice(store.results(with_turns=False, after=after), BATCH)):
        old = [result.id for result in results if is_older(result.started_at, days)]
        erased, after = erased + len(erase_calls(store, copies, old, bars_return=False)), results[-1].id
        if not has_time():
            return Sweep(erased, after)
    return Sweep(erased, None)


def expire_records(store: Store, days: int, has_time: Callable[[], bool] = lambda: True) -> int:
    """The outcomes of old files, and old contact records and surveys whose calls never came. Returns how many."""
    erased = 0
    for facts in takewhile(lambda _: has_time(), store.facts()):
        if is_older(facts.updated_at, days) and not Ledger(store).calls_called(facts.name):
            store.delete_facts(facts)
            erased += 1
    for outcome in takewhile(lambda _: has_time(), store.outcomes()):
        if is_older(outcome.arrived_at, days):
            store.delete_outcome(outcome)
            erased += 1
    return erased
