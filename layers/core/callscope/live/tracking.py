"""Keeps live calls in a store, and tells of each better purpose."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from callscope.intake.records import LiveRecord, LiveSummary
from callscope.intake.tombstones import call_key
from callscope.live.following import LiveCall
from callscope.live.updates import Update
from callscope.pipeline import Pipeline
from callscope.stores.store import Store

# Each holds its turns' vectors, about a megabyte.
_REMEMBERED_CALLS = 300
# A call whose opening is over is written only this often, to show that it goes on.
_HEARTBEAT = timedelta(minutes=2)


def announcement(call: LiveRecord) -> dict[str, Any]:
    """Of two about one call, the higher `revision` stands."""
    return {"call": call.id} | call.model_dump(mode="json", include={"revision", "purpose", "topic", "agent", "queue"})


class Tracker:
    def __init__(self, store: Store, pipeline: Callable[[], Pipeline], publish: Callable[[LiveRecord], None]) -> None:
        self._store, self._pipeline, self._publish = store, pipeline, publish
        self._call = lru_cache(_REMEMBERED_CALLS)(lambda call_id, models: LiveCall(models, LiveRecord(id=call_id)))

    def take(self, updates: Sequence[Update]) -> LiveSummary:
        """All are about one call. After a fault they can be given again, and a purpose may then be told twice."""
        call_id = updates[0].id
        while True:
            held = self._store.live.get(call_id)
            if (held and held.state == "replaced") or (not held and self._store.tombstones(call_key(call_id))):
                return LiveSummary(id=call_id, state="replaced")
            if record := self._write(self._after(held or LiveRecord(id=call_id), updates), held):
                break
        if not record.is_published:
            self._publish(record)
            # If this write loses to another, that one tells of its own purpose, which is no older.
            self._write(record.model_copy(update={"is_published": True}), record)
        return LiveSummary.model_validate(dict(record))

    def _after(self, held: LiveRecord, updates: Sequence[Update]) -> LiveRecord:
        call = self._call(held.id, self._pipeline())
        call.record = held
        for update in updates:
            call.take(update)
        old, new = (one.purpose.text if one.purpose else None for one in (held, call.record))
        news = {"is_published": False, "topic": call.pipeline.assigner.assign(new)} if new != old else {}
        return call.record.model_copy(update=news | {"started_at": call.record.started_at or datetime.now(UTC)})

    def _write(self, record: LiveRecord, held: LiveRecord | None) -> LiveRecord | None:
        now = datetime.now(UTC)
        if record == held and record.updated_at and now - record.updated_at < _HEARTBEAT:
            return record
        record = record.model_copy(update={"revision": record.revision + 1, "updated_at": now})
        return record if self._store.live.put(record) else None
