"""`callscope backfill`."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import typer

from callscope.cli.erase import apply_retention
from callscope.cli.stores import open_intake, open_store, reaching
from callscope.cli.terminal import console, plain, status_line
from callscope.errors import CallscopeError
from callscope.intake.batch import analyze_files
from callscope.intake.ledger import Recorded
from callscope.operations.backfill import Batch, in_folder, listed, unfinished
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.local.store import LocalStore
from callscope.wording import counted

_MOST_LISTED = 20


def into_stack(stack: str, location: str | None, folder: Path, *, waits: bool) -> bool:
    """Whether everything was accepted, as far as is known."""
    with open_store(folder, stack) as store, status_line() as say:
        from callscope.operations.background import Background
        from callscope.stores.cloud.dynamodb import THREADS, stack_outputs
        from callscope.stores.cloud.s3 import Bucket

        readable = stack_outputs(stack, "InboxLocation", "BackfillLocation")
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
        failed = queue.has_failures()
    typer.echo(f"{'Worked through' if waits else 'Queued'} {counted(sent, 'file')}; {seen - sent:,} done already.")
    typer.echo(f"`callscope status --problems --stack {stack}` lists any that were rejected or failed.")
    if failed:
        typer.echo(f"Some failed. Fix the cause, and run `callscope redrive --stack {stack}`.")
    return not failed


def into_local(location: str, folder: Path, settings: Settings, workers: int | None) -> bool:
    """Whether everything was accepted."""
    counts: Counter[str] = Counter()
    with open_intake(folder, settings) as (store, pipeline), status_line() as say:
        for batch in _batches(location, store, settings):
            counts.update({"done already": batch.done, "files": len(batch.refused)})
            analysed = analyze_files(batch.files, pipeline, store, workers, partial(counts.update, files=1))
            for outcome in chain(batch.refused, analysed):
                _count(outcome, counts)
                say(f"{counted(counts['files'], 'file')}, {counted(counts['calls'], 'call')}")
    if settings.retention_days:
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


def _batches(location: str, store: LocalStore, settings: Settings) -> Iterator[Batch]:
    if Path(location).exists():
        yield from in_folder(Path(location), store)
        return
    bucket, prefix = _split(location)
    with reaching(location):
        from callscope.operations.downloads import downloads

        yield from downloads(bucket, prefix, store, settings)
