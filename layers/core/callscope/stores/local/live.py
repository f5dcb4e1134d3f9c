"""Calls in progress, in the local store."""

import time
from collections.abc import Callable
from sqlite3 import Cursor

from callscope.intake.records import LiveRecord
from callscope.stores.store import LIVE_FOR

LIVE_TABLE = "CREATE TABLE IF NOT EXISTS live (id TEXT PRIMARY KEY, revision INTEGER, expires_at REAL, record TEXT)"

_FINAL = "SELECT 1 FROM calls WHERE id = ?1 OR name = ?1"


class LocalLive:
    def __init__(self, run: Callable[..., Cursor]) -> None:
        self._run = run

    def get(self, call_id: str) -> LiveRecord | None:
        if self._run(_FINAL, call_id).fetchall():
            return LiveRecord(id=call_id, state="replaced")
        rows = self._run("SELECT record FROM live WHERE id = ?", call_id).fetchall()
        return LiveRecord.model_validate_json(rows[0][0]) if rows else None

    def put(self, record: LiveRecord) -> bool:
        self._run("DELETE FROM live WHERE expires_at < ?", time.time())
        statement = (
            "UPDATE live SET revision = ?2, expires_at = ?3, record = ?4 WHERE id = ?1 AND revision = ?2 - 1"
            if record.revision > 1
            else f"INSERT OR IGNORE INTO live SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS ({_FINAL})"
        )
        expires_at = time.time() + LIVE_FOR.total_seconds()
        return self._run(statement, record.id, record.revision, expires_at, record.model_dump_json()).rowcount == 1

    def delete(self, call_id: str) -> None:
        self._run("DELETE FROM live WHERE id = ? OR expires_at < ?", call_id, time.time())

    close = delete

    def summaries(self) -> list[LiveRecord]:
        return [LiveRecord.model_validate_json(record) for (record,) in self._run("SELECT record FROM live")]
