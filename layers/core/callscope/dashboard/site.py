"""Everything behind one running dashboard."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from time import time_ns
from typing import TYPE_CHECKING, cast

from flask import current_app

from callscope.dashboard.flows import ShownFlow, built_flows, published_flows
from callscope.dashboard.jobs import Job, StoreState
from callscope.dashboard.reports import Reports
from callscope.intake.ledger import Ledger
from callscope.intake.records import LiveSummary, StoredFacts
from callscope.intake.sources import as_version, fingerprint
from callscope.results import Review, SafeFacts, Verdict
from callscope.stores.local.store import LocalStore
from callscope.stores.store import in_progress

if TYPE_CHECKING:
    from callscope.stores.cloud.flows import FlowShelf
    from callscope.stores.cloud.mirror import Mirror


@dataclass(frozen=True)
class Deployed:
    name: str
    mirror: "Mirror"
    shelf: "FlowShelf"
    sync_seconds: float
    reaching: Callable[[], AbstractContextManager[None]]
    """Turns AWS's errors into ones that can be shown."""


class Site:
    def __init__(self, reports: Reports, tables: tuple[Path, ...] = (), stack: Deployed | None = None) -> None:
        self.reports, self.stack, self._tables = reports, stack, tables
        self._built: list[ShownFlow] = []
        self._published: list[ShownFlow] = []
        self.jobs = [Job("Reading the store", reports.refresh, 1, StoreState(reports.folder), longest_rest_seconds=4)]
        if tables:
            self.jobs.append(Job("Building call flows", self._build_flows, 5, self._flow_inputs))
        if stack:
            self.jobs.append(Job(f"Syncing {stack.name}", self._sync, stack.sync_seconds))

    @property
    def is_starting(self) -> bool:
        return not all(job.has_run.is_set() for job in self.jobs)

    def calls_in_progress(self) -> list[LiveSummary]:
        """Straight from the store or the stack, since a copy would be out of date."""
        if self.stack:
            with self.stack.reaching():
                return in_progress(self.stack.mirror.cloud.live)
        with LocalStore(self.reports.folder) as store:
            return in_progress(store.live)

    def override(self, call_id: str, item: str, verdict: Verdict | None) -> None:
        """Kept apart from the call, as any review is, so that no new scoring loses it. None withdraws it."""
        review = StoredFacts(
            name=call_id,
            sender=fingerprint("dashboard", item),
            folder="",
            version=as_version(time_ns()),
            updated_at=datetime.now(UTC),
            facts=SafeFacts(),
            review=Review(verdicts={item: verdict}) if verdict else None,
        )
        if self.stack:
            with self.stack.reaching():
                Ledger(self.stack.mirror.cloud).record_facts(review)
                self.stack.mirror.fetch(call_id)
        else:
            with LocalStore(self.reports.folder) as store:
                Ledger(store).record_facts(review)
        self.reports.take_in([call_id])

    def _sync(self, on_progress: Callable[[int], None]) -> None:
        if stack := self.stack:
            with stack.reaching():
                self._published = published_flows(stack.shelf)
                self.reports.show_flows(self._published + self._built)
                stack.mirror.sync(on_progress)

    def _build_flows(self, _: Callable[[int], None]) -> None:
        self._built = built_flows(self._tables, self.reports.folder)
        self.reports.show_flows(self._published + self._built)

    def _flow_inputs(self) -> object:
        self.jobs[0].has_run.wait()  # The calls come first.
        return self.reports.generation, [path.exists() and path.stat().st_mtime_ns for path in self._tables]


def current_site() -> Site:
    return cast(Site, current_app.extensions["callscope"])
