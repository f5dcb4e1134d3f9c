"""Analyses local files on every core, in order and in flat memory."""

import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, groupby, islice
from multiprocessing import get_context
from tempfile import SpooledTemporaryFile

from callscope.calls import Call
from callscope.customisation import Customisation
from callscope.intake.ledger import Ledger, Recorded
from callscope.intake.outcomes import blank_outcome, record_file
from callscope.intake.reading import read_file
from callscope.intake.sources import SourceFile
from callscope.intake.submissions import Submission, submit
from callscope.pipeline import Pipeline, shared_pipeline
from callscope.readers.entries import Reading
from callscope.readers.files import holds_contact_records
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.store import Store

_Task = tuple[SourceFile, str | None, Reading | NotAnalyzed]

# A trip to a worker carries about this many turns: enough to pay for the journey.
_TURNS_PER_TRIP = 80
# Fewer than this are done before other processes would have started.
_TURNS_WORTH_PROCESSES = 800
_LIST_BYTES = 2**20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def analyze_files(
    files: Iterable[SourceFile],
    pipeline: Pipeline,
    store: Store,
    workers: int,
    on_file_done: Callable[[], None],
    on_counted: Callable[[int], None] = lambda _: None,
) -> Iterator[Recorded | NotAnalyzed]:
    settings, ledger = pipeline.settings, Ledger(store, pipeline.score)
    ordered = _facts_first(files, on_counted)
    trips = _trips((file, place, reading) for file in ordered for place, reading in read_file(file, settings))
    first = list(islice(trips, _TURNS_WORTH_PROCESSES // _TURNS_PER_TRIP))
    if workers > 1 and len(first) > 1 and sum(map(_turns, chain(*first))) >= _TURNS_WORTH_PROCESSES:
        done = _in_parallel(chain(first, trips), pipeline, workers)
    else:
        done = ((task[0], submit(*task, pipeline)) for trip in chain(first, trips) for task in trip)
    for file, group in groupby(done, key=lambda pair: pair[0]):
        yield from record_file((submission for _, submission in group), blank_outcome(file, settings), ledger, store)
        on_file_done()


def _facts_first(files: Iterable[SourceFile], on_counted: Callable[[int], None]) -> Iterator[SourceFile]:
    """So that the results printed in this run already carry the facts. A long list waits on disk."""
    with SpooledTemporaryFile(_LIST_BYTES) as facts, SpooledTemporaryFile(_LIST_BYTES) as calls:
        counts = {facts: 0, calls: 0}
        for file in files:
            pickle.dump(file, spool := facts if holds_contact_records(file.path) else calls)
            counts[spool] += 1
        on_counted(sum(counts.values()))
        for spool, count in counts.items():
            spool.seek(0)
            yield from (pickle.load(spool) for _ in range(count))


def _turns(task: _Task) -> int:
    _, _, reading = task
    return 1 + (len(reading.content.turns) if isinstance(reading, Reading) and isinstance(reading.content, Call) else 0)


def _trips(tasks: Iterable[_Task]) -> Iterator[list[_Task]]:
    trip, turns = [], 0
    for task in tasks:
        trip.append(task)
        if (turns := turns + _turns(task)) >= _TURNS_PER_TRIP:
            yield trip
            trip, turns = [], 0
    if trip:
        yield trip


def _in_parallel(
    trips: Iterable[list[_Task]], pipeline: Pipeline, workers: int
) -> Iterator[tuple[SourceFile, Submission]]:
    # `Executor.map` would read every task before giving the first result.
    pending: deque[Future[list[tuple[SourceFile, Submission]]]] = deque()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Or numpy in every worker starts a thread per core.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (pipeline.settings, pipeline.customisation))
    try:
        for trip in trips:
            pending.append(pool.submit(_work, trip, pipeline.settings))
            if len(pending) > 3 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start(settings: Settings, customisation: Customisation) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    shared_pipeline(settings).customise(customisation)


def _work(tasks: Iterable[_Task], settings: Settings) -> list[tuple[SourceFile, Submission]]:
    return [(task[0], submit(*task, shared_pipeline(settings))) for task in tasks]
