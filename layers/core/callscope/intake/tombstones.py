"""Recognises an erased call when it comes again, from a record that holds none of its words."""

import hashlib
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np

from callscope.intake.naming import join_name
from callscope.intake.records import FileOutcome, StoredCall, Tombstone
from callscope.intake.sources import fingerprint
from callscope.results import Result
from callscope.stores.store import Store
from callscope.text import unmasked_words

ERASED = "the call was erased"

_SKETCH_BYTES = 64
# Two recognisers share about half of one call's word pairs, and two calls about a tenth.
_ALIKE = 0.35


def call_key(call_id: str) -> str:
    return fingerprint("call", join_name(call_id))


def customer_key(customer: str) -> str:
    return fingerprint("customer", customer)


def tombstone(key: str, call: StoredCall | None = None) -> Tombstone:
    """Only a platform's id is never used twice: `1` or `latest.json` may be a new call tomorrow."""
    is_reusable = call is not None and call.origin.id_origin != "platform" and bool(call.result.turns)
    return Tombstone(key=key, erased_at=datetime.now(UTC), sketch=_sketch(call.result) if call and is_reusable else "")


def was_erased(result: Result, store: Store) -> bool:
    if any(_is_alike(one.sketch, result) for one in store.tombstones(call_key(result.id))):
        return True
    # A customer who calls again after being erased starts afresh.
    requests = store.tombstones(customer_key(result.customer)) if result.customer else []
    return any(result.started_at and result.started_at <= one.erased_at for one in requests)


def nameless(outcome: FileOutcome) -> FileOutcome:
    """For a file that held only an erased call. Its name may be the call's id, or the customer's."""
    return outcome.model_copy(update={"source": "(erased)", "analyzed": 0, "skipped": 1, "reasons": [ERASED]})


def word_pairs(text: str) -> set[str]:
    return set(map(" ".join, pairwise(["", *unmasked_words(text)])))


def spoken_pairs(result: Result) -> set[str]:
    return word_pairs(" ".join(turn.text for turn in result.turns))


def _sketch(result: Result) -> str:
    """MinHash, keeping the lowest byte of each minimum, which is too little to tell what was said."""
    pairs = spoken_pairs(result) or {""}
    hashes = b"".join(hashlib.shake_128(pair.encode()).digest(4 * _SKETCH_BYTES) for pair in pairs)
    return bytes(np.frombuffer(hashes, "<u4").reshape(-1, _SKETCH_BYTES).min(axis=0).astype(np.uint8)).hex()


def _is_alike(sketch: str, result: Result) -> bool:
    if not sketch:
        return True
    pairs = zip(bytes.fromhex(sketch), bytes.fromhex(_sketch(result)), strict=True)
    return sum(old == new for old, new in pairs) >= _ALIKE * _SKETCH_BYTES
