"""Keeps a local copy of a deployed stack's calls, fetching only those that changed."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Lock

from boto3.dynamodb.conditions import Attr

from callscope.intake.records import StoredCall
from callscope.stores.cloud.dynamodb import THREADS, pages
from callscope.stores.cloud.store import CloudStore
from callscope.stores.local.changes import CopyStore

_BATCH = 200


class ListedCloudStore(CloudStore):
    def stamps(self, since: datetime | None) -> dict[str, str]:
        """Every write of a call gives it a new transcript key, even one that follows a deletion."""
        recent = {"FilterExpression": Attr("started_at").gte(f"{since:%Y-%m-%dT%H:%M:%S}")} if since else {}
        items = pages(self._results.scan, ProjectionExpression="id, revision, transcript_key, format_version", **recent)
        return {item["id"]: f"{item['revision']}:{item['transcript_key']}" for item in items}


class Mirror:
    def __init__(self, cloud: ListedCloudStore, folder: Path, days: int | None = None) -> None:
        self.cloud, self._folder, self._days = cloud, folder, days
        self._copying = Lock()

    def sync(self, on_progress: Callable[[int], None] = lambda left: None) -> None:
        """`on_progress` is told how many calls are still to be fetched."""
        wanted = self.cloud.stamps(datetime.now(UTC) - timedelta(self._days) if self._days else None)
        with CopyStore(self._folder) as copy:
            held = copy.copied()
            copy.remove_copies(held.keys() - wanted.keys())
            copy.replace_documents(self.cloud.documents())
            copy.replace_outcomes(self.cloud.outcomes())
        stale = [(call_id, stamp) for call_id, stamp in wanted.items() if held.get(call_id) != stamp]
        for start in range(0, len(stale), _BATCH):
            on_progress(len(stale) - start)
            self._copy(dict(stale[start : start + _BATCH]))

    def fetch(self, call_id: str) -> None:
        """One call, now. Its stamp is not known, so the next sync fetches it once more."""
        self._copy({call_id: ""})

    def _copy(self, stamps: Mapping[str, str]) -> None:
        # Under the lock, so that a call fetched earlier is never written over one fetched later.
        with self._copying, CopyStore(self._folder) as copy, ThreadPoolExecutor(THREADS) as pool:
            calls: list[StoredCall | None] = list(pool.map(self.cloud.get_call, stamps))
            for (call_id, stamp), call in zip(stamps.items(), calls, strict=True):
                if call:
                    copy.put_copy(call, stamp)
                else:
                    copy.remove_copies([call_id])
