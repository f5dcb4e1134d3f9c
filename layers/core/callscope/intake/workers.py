"""Runs the pipeline on every core, in order and in flat memory."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import TypeVar

from callscope.customisation import Customisation
from callscope.errors import CallscopeError
from callscope.pipeline import Pipeline, shared_pipeline
from callscope.settings import Settings

_Task = TypeVar("_Task")
_Done = TypeVar("_Done")

# A trip to a worker carries about this many turns: enough to pay for the journey.
_TURNS_PER_TRIP = 80
# Fewer than this are done before other processes would have started.
_TURNS_WORTH_PROCESSES = 800


def work_through(
    tasks: Iterable[_Task],
    work: Callable[[_Task, Pipeline], _Done],
    turns_in: Callable[[_Task], int],
    pipeline: Pipeline,
    workers: int | None,
) -> Iterator[tuple[_Task, _Done]]:
    """`work` must be a module's own function, since other processes import it. `workers` defaults to the cores."""
    trips, workers = _trips(tasks, turns_in), workers or usable_cores()
    first = list(islice(trips, _TURNS_WORTH_PROCESSES // _TURNS_PER_TRIP))
    if workers > 1 and len(first) > 1 and sum(map(turns_in, chain(*first))) >= _TURNS_WORTH_PROCESSES:
        return _in_parallel(chain(first, trips), work, pipeline, workers)
    return ((task, work(task, pipeline)) for trip in chain(first, trips) for task in trip)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _trips(tasks: Iterable[_Task], turns_in: Callable[[_Task], int]) -> Iterator[list[_Task]]:
    trip, turns = [], 0
    for task in tasks:
        trip.append(task)
        if (turns := turns + turns_in(task)) >= _TURNS_PER_TRIP:
            yield trip
            trip, turns = [], 0
    if trip:
        yield trip


def _in_parallel(
    trips: Iterable[list[_Task]], work: Callable[[_Task, Pipeline], _Done], pipeline: Pipeline, workers: int
) -> Iterator[tuple[_Task, _Done]]:
    # `Executor.map` would read every task before giving the first result.
    pending: deque[tuple[list[_Task], Future[list[_Done]]]] = deque()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Or numpy in every worker starts a thread per core.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (pipeline.settings, pipeline.customisation))

    def oldest() -> Iterator[tuple[_Task, _Done]]:
        trip, future = pending.popleft()
        return zip(trip, future.result(), strict=True)

    try:
        for trip in trips:
            pending.append((trip, pool.submit(_make_trip, work, trip, pipeline.settings)))
            if len(pending) > 3 * workers:
                yield from oldest()
        while pending:
            yield from oldest()
    except BrokenProcessPool:
        raise CallscopeError(
            "a worker was stopped, perhaps for lack of memory; run it again with fewer --workers"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(settings: Settings, customisation: Customisation) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    shared_pipeline(settings).customise(customisation)


def _end_with_parent() -> None:
    """If that is killed, a worker would otherwise wait for its next trip for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _make_trip(work: Callable[[_Task, Pipeline], _Done], tasks: list[_Task], settings: Settings) -> list[_Done]:
    return [work(task, shared_pipeline(settings)) for task in tasks]
