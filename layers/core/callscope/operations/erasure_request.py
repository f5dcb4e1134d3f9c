"""From what a user asks to have erased, to an account of what was and what could not be."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from callscope.errors import CallscopeError
from callscope.facts import hash_customer
from callscope.intake.ledger import Ledger, is_older
from callscope.intake.naming import names_meant
from callscope.intake.tombstones import call_key, customer_key, tombstone
from callscope.operations.erasure import BATCH, Copies, erase_awaited, erase_calls
from callscope.operations.retention import expire_records
from callscope.results import Output
from callscope.settings import Settings
from callscope.stores.store import Store

_BEYOND_ANY_STORE = [
    "exports and backups that you have made",
    "models trained on the calls, which hold none of their text",
]


class Erased(Output):
    calls: list[str]
    not_found: list[str]
    sources: list[str] = []
    """The user's own files, which still hold the calls."""
    not_reached: list[str] = []


@dataclass
class ErasureRequest:
    """Nothing changes until it is carried out."""

    store: Store
    ids: dict[str, None] = field(default_factory=dict)
    awaited: set[str] = field(default_factory=set)
    """The names of calls whose transcripts have not come."""
    customers: set[str] = field(default_factory=set)
    days: int | None = None
    not_found: list[str] = field(default_factory=list)

    def add_call(self, wanted: str) -> None:
        """By its id, or its file's name."""
        store = self.store
        ids = Ledger(store).calls_meant(wanted)
        was_erased = any(store.tombstones(call_key(name)) for name in names_meant(wanted))
        # Run a second time, the same name must not take a namesake of the call that it took first.
        if len(ids) > 1 or (was_erased and ids not in ([], [wanted])):
            raise CallscopeError(f"{wanted} has been the name of several calls; give an id: {', '.join(ids[:10])}")
        if ids:
            self.ids[ids[0]] = None
        elif wanted and (store.facts_named(wanted) or store.live.get(wanted)):
            self.awaited.add(wanted)
        elif not was_erased:
            self.not_found.append(wanted)

    def add_customers(self, identifiers: Sequence[str], settings: Settings) -> None:
        """As the centre's files name them, or by the hash that results show. All take one reading of the store."""
        if not all(map(str.strip, identifiers)):
            raise CallscopeError("a customer's identifier is empty")
        forms = [
            {hash_customer(one.strip(), settings) or "", *re.findall(r"^[0-9a-f]{32}$", one.strip())}
            for one in identifiers
        ]
        self.customers, store = self.customers.union(*forms), self.store
        calls = {one.id: one.customer for one in store.results(with_turns=False) if one.customer in self.customers}
        named = [(one.name, one.facts.customer) for one in store.facts() if one.facts.customer in self.customers]
        named += [(one.id, one.customer) for one in store.live.summaries() if one.customer in self.customers]
        self.ids |= dict.fromkeys(calls)
        self.awaited |= {name for name, _ in named if not Ledger(store).calls_called(name)}
        seen = {*calls.values(), *(customer for _, customer in named)}
        # By number, so that an identifier is not written to a log.
        self.not_found += [f"customer {at} of {len(forms)}" for at, own in enumerate(forms, 1) if seen.isdisjoint(own)]

    def add_older_than(self, days: int) -> None:
        self.days = days
        self.ids |= {one.id: None for one in self.store.results(with_turns=False) if is_older(one.started_at, days)}

    @property
    def planned(self) -> Erased:
        return Erased(calls=[*self.ids, *sorted(self.awaited)], not_found=self.not_found)

    def batches(self) -> list[list[str]]:
        ids = list(self.ids)
        return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]

    def carry_out(self, copies: Copies, batches: Iterable[list[str]]) -> Erased:
        """`batches` are this request's own, perhaps behind a progress bar."""
        for customer in self.customers:
            self.store.put_tombstone(tombstone(customer_key(customer)))
        for name in self.awaited:
            erase_awaited(self.store, name)
        if self.days is not None:
            expire_records(self.store, self.days)
        sources = set()
        for batch in batches:
            copies.follow(calls := erase_calls(self.store, copies, batch))
            sources |= {call.result.source for call in calls if call.result.source}
        left = copies.finish() + _BEYOND_ANY_STORE
        return self.planned.model_copy(update={"sources": sorted(sources), "not_reached": left})
