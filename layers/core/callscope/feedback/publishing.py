"""Decides when a call flow gets a new version."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from callscope.feedback.traffic import Weighed
from callscope.flows import FlowSettings, Table, build_flow, expected_questions

if TYPE_CHECKING:
    from callscope.stores.cloud.flows import FlowShelf, Publication


@dataclass(frozen=True)
class Publisher:
    shelf: "FlowShelf"
    weigh: Callable[[str, Table], Weighed]
    settings: FlowSettings
    least_gain: float
    """The share of its questions that a re-weighted flow must save."""
    needs_approval: bool

    def refresh(self, held: "Publication", uploaded: Table | None = None) -> str | None:
        """A new table always makes a version; new weights only if they gain enough. Returns it, if there is one."""
        latest = held.proposed or held.current
        old_table = self.shelf.table_of(held.name, latest) if latest else None
        if (table := uploaded or old_table) is None:
            return None
        weighed = self.weigh(held.name, table)
        flow = build_flow(weighed.table, self.settings)
        reason = f"a new table or settings: {flow.expected_questions:.2f} questions per call"
        if latest and table == old_table and (old := self.shelf.flow(held.name, latest)).settings == self.settings:
            before = expected_questions(old, weighed.table)
            if before - flow.expected_questions <= max(self.least_gain * before, 1e-6):
                return None
            reason = f"from {before:.2f} to {flow.expected_questions:.2f} questions per call"
        if weighed.basis != "table":
            reason += f", by {weighed.calls:,} {weighed.basis}"
        version = self.shelf.add_version(held.name, flow, table)
        changes = {"proposed": version} if self.needs_approval else {"current": version, "proposed": None}
        if self.shelf.update(held, reason=reason, **changes):
            return version
        return self.refresh(self.shelf.publications()[held.name], uploaded)
