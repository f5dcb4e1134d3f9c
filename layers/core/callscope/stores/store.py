"""What intake needs from a store."""

from collections.abc import Iterable
from typing import Protocol

from callscope.errors import StoreError
from callscope.intake.records import FORMAT_VERSION, FileOutcome, StoredCall, StoredFacts


class Store(Protocol):
    def get_call(self, call_id: str) -> StoredCall | None: ...

    def put_call(self, call: StoredCall) -> bool:
        """Write only over the revision before this one; False if another writer got there first."""

    def ids_named(self, name: str) -> list[str]:
        """The ids that are `name` followed by a `~` mark."""

    def facts_named(self, name: str) -> list[StoredFacts]: ...

    def put_facts(self, facts: StoredFacts) -> None:
        """Write unless the same sender's later version is held."""

    def put_outcome(self, outcome: FileOutcome) -> None:
        """Write unless a later version of the file is held."""

    def outcomes(self) -> Iterable[FileOutcome]: ...


def check_format(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(f"{what} was written by a newer Callscope (format {version}); upgrade to open it")
