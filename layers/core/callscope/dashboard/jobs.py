"""Work that goes on behind the pages, and what the pages say of it."""

import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread

from callscope.errors import CallscopeError
from callscope.stores.local.changes import WatchedStore
from callscope.stores.local.store import DATABASE_FILE

# A job rests for this many times as long as it worked, so that a large store leaves the processor to the pages.
_REST = 3
_RETRY_SECONDS = 20


def explained(error: Exception) -> str:
    """Only Callscope's own messages are sure to quote no call. Of any other error, the place alone is logged."""
    if isinstance(error, CallscopeError):
        return str(error)
    print(f"Unexpected {type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}", file=sys.stderr)
    return f"an unexpected {type(error).__name__}; the terminal shows where"


@dataclass
class Job:
    doing: str
    work: Callable[[Callable[[int], None]], None]
    """It is given a function to tell how many calls are left."""
    every_seconds: float
    state: Callable[[], object] = object
    """The work is repeated only when this has changed."""
    longest_rest_seconds: float = 300
    left: int = 0
    problem: str | None = None
    has_run: Event = field(default_factory=Event)

    def start(self, stop: Event) -> Thread:
        thread = Thread(target=self._repeat, args=(stop,), name=self.doing, daemon=True)
        thread.start()
        return thread

    def _repeat(self, stop: Event) -> None:
        done_for = object()
        while not stop.is_set():
            began = time.thread_time()
            try:
                if (state := self.state()) != done_for or self.problem:
                    self.work(lambda left: setattr(self, "left", left))
                done_for, self.problem = state, None
            except Exception as error:  # The pages go on with what they have, and say that it is out of date.
                self.problem = explained(error)
            self.left = 0
            self.has_run.set()
            rest = min(_REST * (time.thread_time() - began), self.longest_rest_seconds)
            stop.wait(_RETRY_SECONDS if self.problem else max(self.every_seconds, rest))


class StoreState:
    """Differs from the last answer if the store has been written or replaced since. For one thread's use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._watched: tuple[int, WatchedStore] | None = None

    def __call__(self) -> object:
        path = self._folder / DATABASE_FILE
        if not self._watched or not path.exists() or path.stat().st_ino != self._watched[0]:
            store = WatchedStore(self._folder)
            self._watched = path.stat().st_ino, store
        return self._watched[0], self._watched[1].data_version()
