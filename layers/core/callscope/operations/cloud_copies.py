"""Where a stack holds a call besides its store: endpoint payloads, training sets, report files and query results."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from zoneinfo import ZoneInfo

from callscope.intake.naming import join_name
from callscope.intake.records import StoredCall
from callscope.operations.local_copies import LocalCopies
from callscope.reports.export import FOLDER, QUERY_RESULTS, export_changes
from callscope.reports.feed import CALL, Feed, Lines, as_lines
from callscope.reports.rows import file_rows
from callscope.sagemaker.jobs import JOBS
from callscope.sagemaker.scoring import ANSWERS, REQUESTS, Request, basis
from callscope.stores.cloud.dynamodb import THREADS, stack_outputs
from callscope.stores.cloud.flows import FlowShelf
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.cloud.store import DOCUMENTS, FILES, CloudStore
from callscope.stores.local.changes import CopyStore
from callscope.stores.local.store import DATABASE_FILE, LocalStore

_LEASE_SECONDS, _PATIENCE_SECONDS = 600, 300
_OUT_OF_REACH = [
    "DynamoDB's point-in-time backups, for 35 days, and its streams, for one",
    "QuickSight's SPICE, until its next refresh",
    "alerts and live purposes already sent, and your Kinesis stream",
    "a training job that is running now, until it ends",
    "other people's dashboards, until they next sync",
]


class CloudCopies:
    def __init__(
        self, store: CloudStore, shelf: FlowShelf, feed: Feed, reports: Bucket, zone: tzinfo, mirror: Path | None = None
    ) -> None:
        """`mirror` is where this machine's dashboard would keep its copy of the stack."""
        self._store, self._shelf, self._feed, self._reports, self._zone = store, shelf, feed, reports, zone
        self._bucket, self._mirror = store.bucket, mirror
        self._ids, self._partitions = set[str](), set[str]()

    @classmethod
    def of_stack(cls, name: str, mirror: Path | None = None) -> Self:
        feed, reports, zone = stack_outputs(name, "FeedTable", "ReportsBucket", "TimeZone")
        return cls(
            CloudStore.of_stack(name), FlowShelf.of_stack(name), Feed(feed), Bucket(reports), ZoneInfo(zone), mirror
        )

    def each(self, work: Callable[[Any], Any], things: Iterable[Any]) -> list[Any]:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(work, things))

    def clear(self, calls: Sequence[StoredCall]) -> None:
        ids = {call.result.id for call in calls}
        self._clear_answers({basis(call.result) for call in calls} | self._clear_requests(ids))
        self._clear_training_sets(ids)
        self.each(self._shelf.forget, set(map(join_name, ids)))

    def follow(self, calls: Sequence[StoredCall]) -> None:
        """Takes their rows out of the feed, ahead of the stream, which would do the same."""
        rows: dict[str, Lines] = {CALL + call.result.id: {} for call in calls}
        for file in {call.origin.file for call in calls if call.origin.place is None}:
            rows[FILES + file] = as_lines(file_rows(self._store.outcomes_of(file), self._zone))
        self._partitions.update(*self.each(self._feed.update, (dict([pair]) for pair in rows.items())))
        self._ids.update(call.result.id for call in calls)

    def finish(self) -> list[str]:
        left = [] if self._rewrite_reports(self._partitions) else ["the report files, until the export has caught up"]
        self._reports.purge(QUERY_RESULTS)
        self.drop_old_versions()
        if self._mirror and (self._mirror / DATABASE_FILE).exists():
            with CopyStore(self._mirror) as copy:
                copy.remove_copies(self._ids)
                copy.replace_documents(self._store.documents())
                copy.replace_outcomes(self._store.outcomes())
                left += LocalCopies(copy).finish()
        return left + _OUT_OF_REACH

    def _rewrite_reports(self, partitions: set[str]) -> bool:
        """False if some are left to the export function, which was busy."""
        give_up_at, left = time.monotonic() + _PATIENCE_SECONDS, len(partitions)
        while left and time.monotonic() < give_up_at:
            with self._feed.lease(_LEASE_SECONDS) as is_granted:
                if is_granted:
                    _, left = export_changes(
                        self._feed, self._reports, lambda: time.monotonic() < give_up_at, partitions
                    )
            time.sleep(0 if is_granted else 2)
        return not left

    def drop_old_versions(self) -> None:
        """Of whatever was rewritten without the calls."""
        self._reports.purge(FOLDER, only_old=True)
        for prefix in (f"{DOCUMENTS}topics/", REQUESTS, ANSWERS, JOBS):
            self._bucket.purge(prefix, only_old=True)

    def _clear_requests(self, ids: set[str]) -> set[str]:
        """A request's other calls still await their answer, so it stays. Returns what the answers call these."""
        asked: set[str] = set()
        for key, body in self._objects(REQUESTS):
            request = Request.model_validate_json(body)
            if found := {basis(call) for call in request.calls if call.id in ids}:
                others = [call for call in request.calls if call.id not in ids]
                self._bucket.write(key, request.model_copy(update={"calls": others}).model_dump_json())
                asked |= found
        return asked

    def _clear_answers(self, asked: set[str]) -> None:
        """Without its answer, the rest of a request is scored on the CPU."""
        for key, body in self._objects(ANSWERS):
            if any(one.encode() in body for one in asked):
                self._bucket.delete(key)

    def _clear_training_sets(self, ids: set[str]) -> None:
        for key in [key for key, _ in self._bucket.listing(JOBS) if key.endswith(f"/{DATABASE_FILE}")]:
            with TemporaryDirectory() as folder:
                self._bucket.client.download_file(self._bucket.name, key, str(path := Path(folder, DATABASE_FILE)))
                with LocalStore(folder) as data:
                    for call_id in ids:
                        data.delete_call(call_id)
                    data.scrub()
                self._bucket.upload(path, key)

    def _objects(self, prefix: str) -> Iterable[tuple[str, bytes]]:
        return ((key, body) for key, _ in self._bucket.listing(prefix) if (body := self._bucket.read(key)))
