"""`callscope backfill`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from callscope import limits
from callscope.cli.erase import apply_retention
from callscope.cli.stores import open_intake, open_store, reaching
from callscope.cli.terminal import console, counted, plain, status_line
from callscope.errors import CallscopeError, InputError, NothingToAnalyzeError
from callscope.intake.batch import analyze_files, usable_cores
from callscope.intake.ledger import Ledger, Recorded
from callscope.intake.outcomes import blank_outcome, record_file
from callscope.intake.reading import not_analyzed
from callscope.intake.sources import SourceFile, find_files, fingerprint
from callscope.intake.work import Work
from callscope.operations.backfill import is_finished, listed, unfinished
from callscope.readers.files import check_name
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.local import LocalStore

_MOST_LISTED = 20


def into_stack(stack: str, location: str | None, folder: Path, *, waits: bool) -> bool:
    """Whether everything was accepted, as far as is known."""
    with open_store(folder, stack) as store, status_line() as say:
        from callscope.operations.background import Background, messages_in
        from callscope.stores.dynamodb import THREADS, stack_outputs
        from callscope.stores.s3 import Bucket

        letters, *readable = stack_outputs(stack, "DeadLetterQueue", "InboxLocation", "BackfillLocation")
        bucket, prefix = _split(location := location or readable[1])
        if not f"s3://{bucket}/{prefix}".startswith(tuple(readable)):
            raise CallscopeError(
                f"the stack may read only {' and '.join(dict.fromkeys(readable))}; "
                f"set backfill_location to {location} in cdk.json, and deploy again"
            )
        queue, seen, sent = Background(stack), 0, 0
        with ThreadPoolExecutor(THREADS) as pool:
            for page in listed(Bucket(bucket), prefix):
                queue.send(works := list(filter(None, pool.map(partial(unfinished, store=store), page))))
                seen, sent = seen + len(page), sent + len(works)
                say(f"{counted(seen, 'file')} found, {sent:,} queued")
        for left in queue.draining() if waits and sent else ():
            say(f"{counted(sent, 'file')} queued, about {left:,} to go")
        failed = messages_in(letters) if waits else 0
    typer.echo(f"{'Worked through' if waits else 'Queued'} {counted(sent, 'file')}; {seen - sent:,} were done already.")
    typer.echo(f"`callscope status --problems --stack {stack}` lists any that were rejected or failed.")
    return not failed


def into_local(location: str, folder: Path, settings: Settings, workers: int | None) -> bool:
    """Whether everything was accepted."""
    counts: Counter[str] = Counter()
    with open_intake(folder, settings) as (store, pipeline), status_line() as say:
        for files in (_in_folder if Path(location).exists() else _downloads)(
            location, store, pipeline.settings, counts
        ):
            for outcome in analyze_files(
                files, pipeline, store, workers or usable_cores(), lambda: counts.update(["files"])
            ):
                _count(outcome, counts)
                say(f"{counted(counts['files'], 'file')}, {counted(counts['calls'], 'call')}")
    apply_retention(folder, settings.retention_days)
    notes = "".join(f"; {counts[name]:,} {name}" for name in ("done already", "skipped", "rejected") if counts[name])
    typer.echo(f"Analysed {counted(counts['calls'], 'call')} from {counted(counts['files'], 'file')}{notes}.")
    return not counts["rejected"]


def _count(outcome: Recorded | NotAnalyzed, counts: Counter[str]) -> None:
    counts[kind := "calls" if isinstance(outcome, Recorded) else outcome.status] += 1
    if isinstance(outcome, NotAnalyzed) and kind == "rejected" and counts[kind] <= _MOST_LISTED:
        console.print(plain(kind, "red"), plain(outcome.reason), soft_wrap=True)


def _split(location: str) -> tuple[str, str]:
    bucket, _, prefix = location.removeprefix("s3://").partition("/")
    if not location.startswith("s3://") or not bucket:
        raise CallscopeError(f"{location} is neither s3://BUCKET/PREFIX nor, for the local store, a folder")
    return bucket, prefix


def _in_folder(location: str, store: LocalStore, _: Settings, counts: Counter[str]) -> Iterator[Iterable[SourceFile]]:
    def is_done(file: SourceFile) -> bool:
        counts["done already"] += (done := is_finished(store.outcomes_of(fingerprint(file.location)), file.arrived_at))
        return done

    yield filterfalse(is_done, find_files([Path(location)], leave_out=store.own_files))


def _downloads(
    location: str, store: LocalStore, settings: Settings, counts: Counter[str]
) -> Iterator[Iterable[SourceFile]]:
    """A page of the listing at a time, so that the disk never holds the whole bucket."""
    bucket, prefix = _split(location)
    with reaching(location):
        from callscope.stores.arrivals import Arrivals, file_for
        from callscope.stores.dynamodb import THREADS
        from callscope.stores.s3 import Bucket

        arrivals = Arrivals()

        def fetch(work: Work, scratch: str) -> tuple[SourceFile, NotAnalyzed | None]:
            file = file_for(work, Path(scratch, fingerprint(work.key)))
            try:
                check_name(work.key)
                fetched = arrivals.fetch(work, file, limits.JSON_LINES_BYTES)
            except (InputError, NothingToAnalyzeError) as error:
                return file, not_analyzed(error, file, None, settings)
            except OSError as error:
                raise CallscopeError(f"cannot download into {scratch}: {error.strerror}") from None
            return fetched.file if fetched else file, None

        for page in listed(Bucket(bucket), prefix):
            works = [work for one in page if (work := unfinished(one, store))]
            counts["done already"] += len(page) - len(works)
            with TemporaryDirectory() as scratch, ThreadPoolExecutor(THREADS) as pool:
                fetched = list(pool.map(partial(fetch, scratch=scratch), works))
                for file, refusal in fetched:
                    for outcome in (
                        record_file([refusal], blank_outcome(file, settings), Ledger(store), store) if refusal else ()
                    ):
                        _count(outcome, counts)
                yield [file for file, refusal in fetched if not refusal]
