"""Analyses local files into a store."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from tempfile import SpooledTemporaryFile

from callscope.calls import Call
from callscope.intake.ledger import Ledger, Recorded
from callscope.intake.outcomes import blank_outcome, record_file
from callscope.intake.reading import read_file
from callscope.intake.sources import SourceFile
from callscope.intake.submissions import Submission, submit
from callscope.intake.workers import work_through
from callscope.pipeline import Pipeline
from callscope.readers.entries import Reading
from callscope.readers.files import holds_contact_records
from callscope.results import NotAnalyzed
from callscope.stores.store import Store

_Task = tuple[SourceFile, str | None, Reading | NotAnalyzed]

_LIST_BYTES = 2**20


def analyze_files(
    files: Iterable[SourceFile],
    pipeline: Pipeline,
    store: Store,
    workers: int | None,
    on_file_done: Callable[[], None],
    on_counted: Callable[[int], None] = lambda _: None,
) -> Iterator[Recorded | NotAnalyzed]:
    settings = pipeline.settings
    ledger, ordered = Ledger(store, pipeline.score, settings.retention_days), _facts_first(files, on_counted)
    tasks = ((file, place, reading) for file in ordered for place, reading in read_file(file, settings))
    for file, group in groupby(work_through(tasks, _submit, _turns, pipeline, workers), key=lambda pair: pair[0][0]):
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


def _submit(task: _Task, pipeline: Pipeline) -> Submission:
    return submit(*task, pipeline)
