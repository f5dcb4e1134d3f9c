"""The pipeline with whatever model, scorecards, calibration and topics are in force."""

import time

from callscope.customisation import Customisation
from callscope.pipeline import Pipeline
from callscope.settings import Settings
from callscope.stores.store import Store, promoted_model

# A change takes effect within this long.
REFRESH_SECONDS = 10


class CurrentPipeline:
    def __init__(self, settings: Settings, store: Store, *, defers: bool = False) -> None:
        self._settings, self._store, self._defers = settings, store, defers
        self._pipeline: Pipeline | None = None
        self._documents: dict[str, str] = {}
        self._fresh_until = 0.0

    def __call__(self, *, up_to_the_moment: bool = False) -> Pipeline:
        if self._pipeline and not up_to_the_moment and time.monotonic() < self._fresh_until:
            return self._pipeline
        documents = self._store.documents()
        if self._pipeline is None or documents != self._documents:
            self._pipeline = self._following(Customisation.merging(documents.values()))
        self._documents, self._fresh_until = documents, time.monotonic() + REFRESH_SECONDS
        return self._pipeline

    def _following(self, held: Customisation) -> Pipeline:
        if self._pipeline and held.promoted == self._pipeline.customisation.promoted:
            self._pipeline.customise(held)
            return self._pipeline
        model = promoted_model(self._store, held) or self._settings.model
        return Pipeline(self._settings.model_copy(update={"model": model}), held, defers=self._defers)
