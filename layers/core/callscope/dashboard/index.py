"""The dashboard's own file in the store's folder: each call's report rows, and its words for search.

It holds nothing that the store does not, so it may be deleted at any time.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zoneinfo import ZoneInfo

from callscope.dashboard.search import MATCH_END, MATCH_START, as_match, searchable
from callscope.dashboard.warehouse import packed
from callscope.errors import StoreError
from callscope.intake.sources import fingerprint
from callscope.reports.rows import call_row, item_rows
from callscope.reports.tables import FORMAT_VERSION, CallRow, ItemRow
from callscope.results import Result
from callscope.stores.local.store import INDEX_FILE, database_files

# The rows are kept apart from the entries, which searches and listings must read quickly.
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS entries (number INTEGER PRIMARY KEY, call_id TEXT UNIQUE, stamp TEXT);
CREATE TABLE IF NOT EXISTS report_rows (number INTEGER PRIMARY KEY, call TEXT, items TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS speech USING fts5 (said, name, tokenize = 'porter unicode61 remove_diacritics 2');
"""
_AMONG = "call_id IN (SELECT value FROM json_each(?))"


class Index:
    def __init__(self, folder: Path, zone: ZoneInfo) -> None:
        self._path, self._zone = folder / INDEX_FILE, zone
        shape = _SCHEMA, str(FORMAT_VERSION), str(CallRow.columns()), str(ItemRow.columns())
        self._version = int(fingerprint(*shape, zone.key)[:7], 16)

    def prepare(self) -> None:
        """Starts afresh if the file is missing, damaged, or made for another version or time zone."""
        with suppress(StoreError), self._opened() as database:
            if database.execute("PRAGMA user_version").fetchall() == [(self._version,)]:
                return
        for file in database_files(self._path):
            file.unlink(missing_ok=True)
        with self._opened() as database:
            database.executescript(f"{_SCHEMA} PRAGMA user_version = {self._version};")

    def stamps(self) -> dict[str, str]:
        with self._opened() as database:
            return dict(database.execute("SELECT call_id, stamp FROM entries"))

    def put(self, calls: Iterable[tuple[str, Result]]) -> None:
        """Each call comes after its stamp."""
        entries = [
            (stamp, one.id, packed([call_row(one, self._zone)]), packed(item_rows(one, self._zone)), searchable(one))
            for stamp, one in calls
        ]
        with self._opened() as database:
            for stamp, call_id, call, items, said in entries:
                ((number,),) = database.execute(
                    "INSERT INTO entries (call_id, stamp) VALUES (?, ?)"
                    " ON CONFLICT (call_id) DO UPDATE SET stamp = excluded.stamp RETURNING number",
                    (call_id, stamp),
                )
                database.execute("REPLACE INTO report_rows VALUES (?, ?, ?)", (number, call, items))
                database.execute("REPLACE INTO speech (rowid, said, name) VALUES (?, ?, ?)", (number, said, call_id))

    def remove(self, call_ids: Collection[str]) -> None:
        if not call_ids:
            return
        with self._opened() as database:
            for table in ("speech", "report_rows", "entries"):
                statement = f"DELETE FROM {table} WHERE rowid IN (SELECT number FROM entries WHERE {_AMONG})"
                database.execute(statement, (json.dumps(list(call_ids)),))
            # Until its segments are merged, FTS5 only marks a deleted call's words as gone.
            database.execute("INSERT INTO speech (speech) VALUES ('optimize')")
            database.commit()
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def rows(self, call_ids: Collection[str]) -> list[tuple[str, str, str, str]]:
        """Each call's id, stamp, packed row and packed items."""
        query = f"SELECT call_id, stamp, call, items FROM entries JOIN report_rows USING (number) WHERE {_AMONG}"
        with self._opened() as database:
            return database.execute(query, (json.dumps(list(call_ids)),)).fetchall()

    def matching(self, typed: str) -> str:
        """The calls' ids as a JSON array, which is much the quickest way to hand many to DuckDB."""
        query = (
            "SELECT json_group_array(call_id) FROM speech JOIN entries ON number = speech.rowid WHERE speech MATCH ?"
        )
        with self._opened() as database:
            return str(database.execute(query, (as_match(typed),)).fetchone()[0])

    def snippets(self, typed: str, call_ids: Collection[str]) -> dict[str, str]:
        query = (
            "SELECT name, snippet(speech, 0, ?, ?, '…', 24) FROM speech"
            f" WHERE speech MATCH ? AND +rowid IN (SELECT number FROM entries WHERE {_AMONG})"
        )
        with self._opened() as database:
            return dict(database.execute(query, (MATCH_START, MATCH_END, as_match(typed), json.dumps(list(call_ids)))))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
                yield database
        except (OSError, sqlite3.Error) as error:
            # SQLite's own message can quote a search.
            why = error.strerror if isinstance(error, OSError) else getattr(error, "sqlite_errorname", "SQLite")
            raise StoreError(f"the index {self._path} failed ({why}); delete it and serve again") from None
