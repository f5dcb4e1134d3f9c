"""What the rest of the library needs from a store."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Protocol

from callscope.analyses.topics.reasons import Reason
from callscope.customisation import Customisation
from callscope.intake.records import FileOutcome, LiveRecord, LiveSummary, StoredCall, StoredFacts, Tombstone
from callscope.results import Result

# A live call that has been silent for this long is taken to be abandoned.
LIVE_FOR = timedelta(hours=1)


class LiveStore(Protocol):
    def get(self, call_id: str) -> LiveRecord | None: ...

    def put(self, record: LiveRecord) -> bool:
        """Write only over the revision before this one; False if another writer got there first."""

    def close(self, call_id: str) -> None:
        """Its final transcript has come. From now on `get` gives an empty record whose state is `replaced`."""

    def delete(self, call_id: str) -> None: ...

    def summaries(self) -> Iterable[LiveSummary]:
        """At least those in progress."""


class Store(Protocol):
    @property
    def live(self) -> LiveStore: ...

    def get_call(self, call_id: str) -> StoredCall | None: ...

    def put_call(self, call: StoredCall) -> bool:
        """Write only over the revision before this one; False if another writer changed or erased the call."""

    def delete_call(self, call_id: str) -> None: ...

    def results(self, *, with_turns: bool = True, after: str | None = None) -> Iterable[Result]:
        """Every call, always in one order. Leaving out the turns spares the cloud store a download for each."""

    def ids_named(self, name: str) -> list[str]:
        """The ids that are `name` followed by a `~` mark."""

    def facts_named(self, name: str) -> list[StoredFacts]: ...

    def put_facts(self, facts: StoredFacts) -> None:
        """Write unless the same sender's later version is held."""

    def facts(self) -> Iterable[StoredFacts]: ...

    def delete_facts(self, facts: StoredFacts) -> None: ...

    def put_outcome(self, outcome: FileOutcome) -> None:
        """Write unless a later version of the file is held."""

    def outcomes(self) -> Iterable[FileOutcome]: ...

    def outcomes_of(self, file: str) -> list[FileOutcome]:
        """Those of one file's pieces."""

    def delete_outcome(self, outcome: FileOutcome) -> None: ...

    def put_tombstone(self, tombstone: Tombstone) -> None: ...

    def tombstones(self, key: str) -> list[Tombstone]: ...

    def documents(self) -> dict[str, str]:
        """The parts of the centre's `Customisation`, by name."""

    def put_document(self, name: str, text: str) -> None: ...

    def delete_document(self, name: str) -> None: ...

    def put_model(self, version: str, folder: Path) -> None: ...

    def model_folder(self, version: str) -> Path:
        """A local folder with that version's files."""


def customisation_of(store: Store) -> Customisation:
    return Customisation.merging(store.documents().values())


def promoted_model(store: Store, customisation: Customisation | None = None) -> Path | None:
    version = (customisation or customisation_of(store)).promoted
    return store.model_folder(version) if version else None


def in_progress(live: LiveStore) -> list[LiveSummary]:
    """The latest to begin comes first."""
    since = datetime.now(UTC) - LIVE_FOR
    calls = (one for one in live.summaries() if one.state == "in_progress" and (one.updated_at or since) > since)
    return sorted(calls, key=lambda one: one.started_at or since, reverse=True)


def stored_reasons(store: Store) -> Iterator[Reason]:
    """Only a call without a purpose needs its turns."""
    for result in store.results(with_turns=False):
        whole = None if result.purpose else store.get_call(result.id)
        yield Reason.of(whole.result if whole else result)
