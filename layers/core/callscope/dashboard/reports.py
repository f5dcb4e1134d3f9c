"""Keeps the index and the warehouse in step with a local store."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from threading import Lock
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from callscope.dashboard import INVENTED_MARK
from callscope.dashboard.flows import ShownFlow
from callscope.dashboard.index import Index
from callscope.dashboard.warehouse import Warehouse, packed
from callscope.intake.records import FileOutcome
from callscope.reports.rows import file_rows, flow_row, topic_rows
from callscope.reports.tables import CallRow, FileRow, FlowRow, ItemRow, TopicRow
from callscope.stores.local.changes import WatchedStore
from callscope.stores.store import customisation_of

_BATCH = 4000
_OUTCOMES = TypeAdapter(list[FileOutcome])


class Reports:
    def __init__(self, folder: Path, zone: ZoneInfo) -> None:
        self.folder, self.zone = folder, zone
        self.index, self.warehouse = Index(folder, zone), Warehouse()
        self.flows: dict[str, ShownFlow] = {}
        self.generation = 0
        """Counts changes, so that an open page can tell that it is out of date."""
        self.flow_changes = 0
        self._loaded: dict[str, str] = {}
        self._topics: list[TopicRow] = []
        self._files: dict[int, str] = {}
        """Packed rows, by the hash of the outcomes that each was made from."""
        self._writing = Lock()
        with WatchedStore(folder):
            self.index.prepare()

    @property
    def is_invented(self) -> bool:
        return (self.folder / INVENTED_MARK).exists()

    def refresh(self, on_progress: Callable[[int], None] = lambda left: None) -> None:
        """Reads only the calls that changed. `on_progress` is told how many are still to come."""
        with WatchedStore(self.folder) as store:
            self._show_topics_and_files(store)
            with self._writing:
                wanted = store.stamps()
                self.index.prepare()
                indexed = self.index.stamps()
                self.index.remove(indexed.keys() - wanted.keys())
                current = (one for one, stamp in wanted.items() if indexed.get(one) == stamp != self._loaded.get(one))
                self._load([*current, *self._loaded.keys() - wanted.keys()], on_progress)
        stale = [call_id for call_id, stamp in wanted.items() if indexed.get(call_id) != stamp]
        for start in range(0, len(stale), _BATCH):
            on_progress(len(stale) - start)
            self.take_in(stale[start : start + _BATCH])

    def take_in(self, call_ids: Sequence[str]) -> None:
        with self._writing, WatchedStore(self.folder) as store:
            self.index.put(store.stamped(call_ids))
            self._load(call_ids)

    def show_flows(self, flows: Collection[ShownFlow]) -> None:
        if (by_name := {one.name: one for one in flows}) != self.flows:
            with self._writing, self.warehouse.session() as session:
                session.replace(
                    FlowRow, (packed([flow_row(one.name, one.version, one.flow)]) for one in by_name.values())
                )
            self.flows = by_name
            self.flow_changes += 1

    def _show_topics_and_files(self, store: WatchedStore) -> None:
        topics = topic_rows(customisation_of(store))
        files = {
            hash(text): self._files.get(hash(text)) or packed(file_rows(_OUTCOMES.validate_json(text), self.zone))
            for text in store.outcome_texts()
        }
        if (topics, files) != (self._topics, self._files):
            with self._writing, self.warehouse.session() as session:
                session.replace(FileRow, files.values())
                if topics != self._topics:
                    session.replace(TopicRow, [packed(topics)])
                    session.work_out_data_sets()
            self._topics, self._files = topics, files
            self.generation += 1

    def _load(self, call_ids: Sequence[str], on_progress: Callable[[int], None] = lambda left: None) -> None:
        """From the index to the warehouse. A call that the index lacks leaves the warehouse too."""
        if not call_ids:
            return
        stamps: dict[str, str] = {}
        with self.warehouse.session() as session:
            session.remove_calls(self._loaded.keys() & call_ids)
            for start in range(0, len(call_ids), _BATCH):
                on_progress(len(call_ids) - start)
                rows = self.index.rows(call_ids[start : start + _BATCH])
                session.add(CallRow, (call for _, _, call, _ in rows))
                session.add(ItemRow, (items for *_, items in rows))
                stamps |= {call_id: stamp for call_id, stamp, *_ in rows}
            session.work_out_data_sets()
        for call_id in call_ids:
            self._loaded.pop(call_id, None)
        self._loaded |= stamps
        self.generation += 1
