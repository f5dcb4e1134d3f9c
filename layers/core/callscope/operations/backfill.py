"""Finds the files that a store has not finished with. The outcomes are the only state, so it resumes anywhere."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from callscope.intake.records import FileOutcome
from callscope.intake.sources import SourceFile, as_version, find_files, fingerprint
from callscope.intake.statuses import file_statuses
from callscope.intake.work import Work
from callscope.results import NotAnalyzed
from callscope.stores.local.store import LocalStore
from callscope.stores.store import Store

if TYPE_CHECKING:
    from callscope.stores.cloud.s3 import Bucket

_LOCAL_BATCH = 10_000


class Batch(NamedTuple):
    """Local files to analyse, with how many beside them were done already, and any that could not be fetched."""

    files: list[SourceFile]
    done: int
    refused: Sequence[NotAnalyzed] = ()


def in_folder(folder: Path, store: LocalStore) -> Iterator[Batch]:
    found = find_files([folder], leave_out=store.own_files)
    while files := list(islice(found, _LOCAL_BATCH)):
        left = [one for one in files if not _is_finished(store.outcomes_of(fingerprint(one.location)), one.arrived_at)]
        yield Batch(left, len(files) - len(left))


def _is_finished(outcomes: list[FileOutcome], modified: datetime) -> bool:
    """A file that was refused whole is tried again, since the cause may have been a setting."""
    return any(
        file.status in ("analyzed", "skipped") and file.arrived_at >= modified for file in file_statuses(outcomes)
    )


def listed(bucket: "Bucket", prefix: str) -> Iterator[list[Work]]:
    """A page at a time. Version 0 yields to any event about the same object."""
    for page in bucket.pages(prefix):
        yield [
            Work(
                bucket=bucket.name, key=one["Key"], version=as_version(0), arrived_at=one["LastModified"], is_large=True
            )
            for one in page
            if not one["Key"].endswith("/")
        ]


def unfinished(work: Work, store: Store) -> Work | None:
    outcomes = store.outcomes_of(fingerprint(work.uri))
    if not outcomes or _is_finished(outcomes, work.arrived_at):
        return None if outcomes else work
    newest = max(outcomes, key=lambda one: one.version)
    # As text, this comes after the version held and before the next that S3 could give.
    return work.model_copy(update={"version": newest.version + "z" * (work.arrived_at > newest.arrived_at)})
