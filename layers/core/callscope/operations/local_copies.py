"""Where a local store holds a call besides its rows: the dashboard's index, and the file's free space."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from callscope.intake.records import StoredCall
from callscope.stores.local.store import LocalStore


class LocalCopies:
    """All go at once, at the finish."""

    def __init__(self, store: LocalStore) -> None:
        self._store = store

    def each(self, work: Callable[[Any], Any], things: Iterable[Any]) -> list[Any]:
        return list(map(work, things))

    def clear(self, calls: Sequence[StoredCall]) -> None:
        pass

    follow = clear

    def finish(self) -> list[str]:
        if self._store.scrub():
            return []
        return [f"the log in {self._store.folder}, which another program is reading; close it and erase again"]
