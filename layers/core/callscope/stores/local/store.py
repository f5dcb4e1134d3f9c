"""The store on a laptop: one SQLite file."""

import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from callscope.errors import StoreError
from callscope.intake.naming import join_name
from callscope.intake.records import FORMAT_VERSION, FileOutcome, StoredCall, StoredFacts, Tombstone, check_format
from callscope.results import Result
from callscope.stores.local.live import LIVE_TABLE, LocalLive

DATABASE_FILE, INDEX_FILE = "callscope.db", "dashboard.db"

_LOCK_WAIT_SECONDS = 60

_Record = TypeVar("_Record", StoredFacts, FileOutcome, Tombstone)

_NEWEST_KEPT = "key TEXT, part TEXT, precedence TEXT, record TEXT, PRIMARY KEY (key, part)"
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS calls (id TEXT PRIMARY KEY, name TEXT, revision INTEGER, record TEXT)",
    "CREATE INDEX IF NOT EXISTS calls_by_name ON calls (name) WHERE name IS NOT NULL",
    f"CREATE TABLE IF NOT EXISTS facts ({_NEWEST_KEPT})",
    f"CREATE TABLE IF NOT EXISTS files ({_NEWEST_KEPT})",
    f"CREATE TABLE IF NOT EXISTS tombstones ({_NEWEST_KEPT})",
    LIVE_TABLE,
    "CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS documents (name TEXT PRIMARY KEY, text TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def database_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")]


def stack_copy(folder: Path, stack: str) -> Path:
    """In a folder of its own, so that the stack's calls never mix with those analysed here."""
    return folder / ("stack-" + re.sub(r"[^\w-]", "-", stack))


class LocalStore:
    def __init__(self, folder: str | Path, *, create: bool = True) -> None:
        self.folder = folder = Path(folder)
        self._path, self._models = folder / DATABASE_FILE, folder / "model-versions"
        if not create and not self._path.exists():
            raise StoreError(f"there is no store in {folder}; run `callscope analyze` first, or name one with --store")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self._database = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open the store in {folder}: {error}") from None
        ((version,),) = self._run("PRAGMA user_version")
        check_format(version, str(self._path))
        # Each version so far only adds tables and optional fields, so making the schema is the migration.
        if version < FORMAT_VERSION:
            self._switch_to_wal()
            for statement in _SCHEMA:
                self._run(statement)
        self._run("PRAGMA synchronous = NORMAL")
        self.live = LocalLive(self._run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def own_files(self) -> list[Path]:
        """With the dashboard's index and its copies of stacks, none of which is a transcript."""
        copies = (copy.parent for copy in self.folder.glob(f"stack-*/{DATABASE_FILE}"))
        return [*database_files(self._path), *database_files(self.folder / INDEX_FILE), self._models, *copies]

    def customer_key(self) -> str:
        """This store's own secret for hashing customer identifiers, made on first use."""
        self._run("INSERT OR IGNORE INTO secrets VALUES ('customer_key', ?)", secrets.token_hex(32))
        ((key,),) = self._run("SELECT value FROM secrets WHERE name = 'customer_key'")
        return str(key)

    def results(self, *, with_turns: bool = True, after: str | None = None) -> Iterator[Result]:
        column = "record" if with_turns else "json_set(record, '$.result.turns', json('[]'))"
        for (record,) in self._run(f"SELECT {column} FROM calls WHERE id > ? ORDER BY id", after or ""):
            yield StoredCall.model_validate_json(record).result

    def get_call(self, call_id: str) -> StoredCall | None:
        rows = self._run("SELECT record FROM calls WHERE id = ?", call_id).fetchall()
        return StoredCall.model_validate_json(rows[0][0]) if rows else None

    def put_call(self, call: StoredCall) -> bool:
        call_id = call.result.id
        statement = (
            "UPDATE calls SET revision = ?3, record = ?4 WHERE id = ?1 AND revision = ?3 - 1"
            if call.revision > 1
            else "INSERT OR IGNORE INTO calls VALUES (?1, nullif(?2, ?1), ?3, ?4)"
        )
        return self._run(statement, call_id, join_name(call_id), call.revision, call.model_dump_json()).rowcount == 1

    def delete_call(self, call_id: str) -> None:
        self._run("DELETE FROM calls WHERE id = ?", call_id)

    def ids_named(self, name: str) -> list[str]:
        return [call_id for (call_id,) in self._run("SELECT id FROM calls WHERE name = ? ORDER BY id", name)]

    def facts_named(self, name: str) -> list[StoredFacts]:
        return self._under("facts", name, StoredFacts)

    def put_facts(self, facts: StoredFacts) -> None:
        self._put_newest("facts", facts.name, facts.sender, facts)

    def facts(self) -> Iterator[StoredFacts]:
        rows = self._run("SELECT record FROM facts").fetchall()  # An open cursor would keep its reader from writing.
        return (StoredFacts.model_validate_json(record) for (record,) in rows)

    def delete_facts(self, facts: StoredFacts) -> None:
        self._run("DELETE FROM facts WHERE key = ? AND part = ?", facts.name, facts.sender)

    def put_outcome(self, outcome: FileOutcome) -> None:
        self._put_newest("files", outcome.file, str(outcome.piece), outcome)

    def outcomes(self) -> list[FileOutcome]:
        return [FileOutcome.model_validate_json(record) for (record,) in self._run("SELECT record FROM files")]

    def outcomes_of(self, file: str) -> list[FileOutcome]:
        return self._under("files", file, FileOutcome)

    def delete_outcome(self, outcome: FileOutcome) -> None:
        self._run("DELETE FROM files WHERE key = ? AND part = ?", outcome.file, str(outcome.piece))

    def put_tombstone(self, tombstone: Tombstone) -> None:
        self._put_newest("tombstones", tombstone.key, tombstone.sketch, tombstone)

    def tombstones(self, key: str) -> list[Tombstone]:
        return self._under("tombstones", key, Tombstone)

    def documents(self) -> dict[str, str]:
        return dict(self._run("SELECT name, text FROM documents ORDER BY name"))

    def put_document(self, name: str, text: str) -> None:
        self._run("INSERT OR REPLACE INTO documents VALUES (?, ?)", name, text)

    def delete_document(self, name: str) -> None:
        self._run("DELETE FROM documents WHERE name = ?", name)

    def put_model(self, version: str, folder: Path) -> None:
        try:
            shutil.copytree(folder, self.model_folder(version), dirs_exist_ok=True)
        except OSError as error:
            raise StoreError(f"cannot copy the model into {self.folder}: {error}") from None

    def model_folder(self, version: str) -> Path:
        return self._models / version

    def scrub(self) -> bool:
        """Leaves no trace of deleted rows in the folder. False if another program's reading kept one."""
        for file in database_files(self.folder / INDEX_FILE):
            file.unlink(missing_ok=True)
        # After the index has gone, so that a running dashboard sees a change and makes it again.
        self._run("VACUUM")
        ((is_busy, *_),) = self._run("PRAGMA wal_checkpoint(TRUNCATE)")
        return not is_busy

    def is_sound(self) -> bool:
        return self._run("PRAGMA quick_check(1)").fetchall() == [("ok",)]

    def _switch_to_wal(self) -> None:
        """For this statement SQLite does not wait for another program's lock."""
        give_up_at = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                self._database.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.Error as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > give_up_at:
                    raise self._failure(error) from None
            time.sleep(0.01)

    def _under(self, table: str, key: str, kind: type[_Record]) -> list[_Record]:
        rows = self._run(f"SELECT record FROM {table} WHERE key = ? ORDER BY part", key)
        return [kind.model_validate_json(record) for (record,) in rows]

    def _put_newest(self, table: str, key: str, part: str, record: _Record) -> None:
        self._run(
            f"INSERT INTO {table} VALUES (?, ?, ?, ?) ON CONFLICT (key, part) DO UPDATE"
            " SET precedence = excluded.precedence, record = excluded.record"
            " WHERE precedence <= excluded.precedence",
            *(key, part, record.precedence, record.model_dump_json()),
        )

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._database.execute(statement, values)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: sqlite3.Error) -> StoreError:
        return StoreError(f"the store {self._path} failed: {error}")
