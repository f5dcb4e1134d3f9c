"""Erases calls from a store and from everything made of them. Run again after a fault, it finishes the job."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from callscope.analyses.topics.reasons import topic_text
from callscope.customisation import Customisation
from callscope.feedback.topics import DISCOVERED, without_examples
from callscope.intake.ledger import Ledger
from callscope.intake.naming import join_name
from callscope.intake.records import StoredCall
from callscope.intake.tombstones import call_key, nameless, spoken_pairs, tombstone, word_pairs
from callscope.results import Redacted
from callscope.stores.store import Store, customisation_of

BATCH = 500
_QUOTED_SHARE = 0.8


class Copies(Protocol):
    """The places besides the store where a call can be."""

    def each(self, work: Callable[[Any], Any], things: Iterable[Any]) -> list[Any]:
        """`map`, with as many threads as suit the store."""

    def clear(self, calls: Sequence[StoredCall]) -> None:
        """Called while the store still holds them."""

    def follow(self, calls: Sequence[StoredCall]) -> None:
        """Called once the store has let them go."""

    def finish(self) -> list[str]:
        """Returns the places that could not be reached."""


def erase_calls(store: Store, copies: Copies, call_ids: Sequence[str], *, bars_return: bool = True) -> list[StoredCall]:
    """Returns the calls that were held. Give it no more than a `BATCH` at a time."""
    calls: list[StoredCall] = list(filter(None, copies.each(store.get_call, call_ids)))
    if not calls:
        return []
    if bars_return:
        copies.each(store.put_tombstone, (tombstone(call_key(call.result.id), call) for call in calls))
    _drop_topic_examples(store, calls)
    copies.clear(calls)
    doomed = set(call_ids)

    def delete(call: StoredCall) -> None:
        for name in {call.result.id, join_name(call.result.id)}:
            if name == call.result.id or doomed.issuperset(Ledger(store).calls_called(name)):
                _drop_name(store, name)
        for outcome in store.outcomes_of(call.origin.file) if call.origin.place is None else ():
            if outcome.version == call.origin.version:
                store.put_outcome(nameless(outcome))
        store.delete_call(call.result.id)

    copies.each(delete, calls)
    return calls


def erase_awaited(store: Store, name: str) -> None:
    """For a call known only by its live record, contact record or survey."""
    if store.facts_named(name) or store.live.get(name):
        store.put_tombstone(tombstone(call_key(name)))
        _drop_name(store, name)


def _drop_name(store: Store, name: str) -> None:
    for facts in store.facts_named(name):
        store.delete_facts(facts)
    store.live.delete(name)


def _drop_topic_examples(store: Store, calls: Sequence[StoredCall]) -> None:
    """An example may date from before a call was scored again, so whatever the call's words could have given goes."""
    if (found := customisation_of(store).topics) is None:
        return
    purposes = {topic_text(call.result) for call in calls}
    spoken = [spoken_pairs(call.result) for call in calls]

    def is_quoted(example: Redacted) -> bool:
        pairs = word_pairs(example)
        return example in purposes or any(len(pairs & said) >= _QUOTED_SHARE * len(pairs) > 0 for said in spoken)

    if (kept := without_examples(found, is_quoted)) != found:
        store.put_document(DISCOVERED, Customisation(topics=kept).as_document())
