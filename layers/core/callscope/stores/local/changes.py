"""The local store as a copy or an index needs it: which calls it holds, and whether they have changed."""

import json
from collections.abc import Collection, Iterable, Iterator

from callscope.intake.records import FileOutcome, StoredCall
from callscope.intake.sources import fingerprint
from callscope.results import Result
from callscope.stores.local.store import LocalStore

# A revision starts again at 1 when a call is deleted and added back, or when the whole store is.
_STAMP = "? || ':' || rowid || ':' || revision || ':' || length(CAST(record AS BLOB))"
_AMONG = "IN (SELECT value FROM json_each(?))"


class WatchedStore(LocalStore):
    def data_version(self) -> int:
        """Differs from the last answer if another connection has written since."""
        ((version,),) = self._run("PRAGMA data_version")
        return int(version)

    def stamps(self) -> dict[str, str]:
        """For each call, a text that changes when the call does."""
        return dict(self._run(f"SELECT id, {_STAMP} FROM calls", self._identity()))

    def stamped(self, call_ids: Collection[str]) -> Iterator[tuple[str, Result]]:
        query = f"SELECT {_STAMP}, record FROM calls WHERE id {_AMONG}"
        for stamp, record in self._run(query, self._identity(), json.dumps(list(call_ids))).fetchall():
            yield stamp, StoredCall.model_validate_json(record).result

    def outcome_texts(self) -> Iterator[str]:
        """For each file, its pieces' outcomes as a JSON array: much quicker to compare than to parse."""
        return (text for (text,) in self._run("SELECT '[' || group_concat(record) || ']' FROM files GROUP BY key"))

    def _identity(self) -> str:
        held = self._run("SELECT value FROM secrets WHERE name = 'customer_key'").fetchall()
        return fingerprint(held[0][0] if held else self.customer_key())[:8]


class CopyStore(LocalStore):
    """A local copy of another store. It remembers which revision of each call it was given."""

    def copied(self) -> dict[str, str]:
        self._prepare()
        return dict(self._run("SELECT id, stamp FROM copied"))

    def put_copy(self, call: StoredCall, stamp: str) -> None:
        self._prepare()
        while True:
            held = self.get_call(call.result.id)
            if self.put_call(call.model_copy(update={"revision": held.revision + 1 if held else 1})):
                break
        self._run("INSERT OR REPLACE INTO copied VALUES (?, ?)", call.result.id, stamp)

    def remove_copies(self, call_ids: Collection[str]) -> None:
        self._prepare()
        for table in ("calls", "copied") if call_ids else ():
            self._run(f"DELETE FROM {table} WHERE id {_AMONG}", json.dumps(list(call_ids)))

    def replace_outcomes(self, outcomes: Iterable[FileOutcome]) -> None:
        wanted, held = ({(one.file, one.piece): one for one in some} for some in (outcomes, self.outcomes()))
        for key, outcome in held.items():
            if wanted.get(key) != outcome:
                self.delete_outcome(outcome)
        for key, outcome in wanted.items():
            if held.get(key) != outcome:
                self.put_outcome(outcome)

    def replace_documents(self, documents: dict[str, str]) -> None:
        held = self.documents()
        for name in held.keys() - documents.keys():
            self.delete_document(name)
        for name, text in documents.items() - held.items():
            self.put_document(name, text)

    def _prepare(self) -> None:
        self._run("PRAGMA secure_delete = ON")  # What was erased in the original must not linger here.
        self._run("CREATE TABLE IF NOT EXISTS copied (id TEXT PRIMARY KEY, stamp TEXT NOT NULL)")
