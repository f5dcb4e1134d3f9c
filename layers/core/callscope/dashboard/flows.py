"""The call flows that the dashboard shows: built here from business tables, or published by a stack."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from callscope.feedback.traffic import weigh
from callscope.flows import Flow, Table, build_flow, read_table
from callscope.readers.files import naming
from callscope.stores.local.store import LocalStore
from callscope.stores.store import stored_reasons

if TYPE_CHECKING:
    from callscope.stores.cloud.flows import FlowShelf


class ShownFlow(NamedTuple):
    name: str
    version: str | None
    flow: Flow
    note: str


def business_table(path: Path) -> Table:
    with naming(path.name):
        return read_table(path)


def built_flows(paths: Sequence[Path], folder: Path) -> list[ShownFlow]:
    """Weighed by the stored calls where enough of them fit the table, and otherwise by the table's own numbers."""
    flows, stems = [], [path.stem for path in paths]
    with LocalStore(folder) as store:
        reasons = cache(lambda: list(stored_reasons(store)))
        for path in paths:
            weighed = weigh(business_table(path), {}, reasons)
            note = "Weighed by the table's own numbers"
            if weighed.basis != "table":
                note = f"Weighed by {weighed.calls:,} inbound calls from the latest four weeks"
            name = path.stem if stems.count(path.stem) == 1 else str(path)
            flows.append(ShownFlow(name, None, build_flow(weighed.table), note))
    return flows


def published_flows(shelf: "FlowShelf") -> list[ShownFlow]:
    return [
        ShownFlow(
            name,
            held.current,
            shelf.flow(name, held.current),
            f"Version {held.current} is in force" + f"; {held.proposed} awaits approval" * bool(held.proposed),
        )
        for name, held in shelf.publications().items()
        if held.current
    ]
