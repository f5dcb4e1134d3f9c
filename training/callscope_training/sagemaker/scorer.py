"""Answers the endpoint's requests with the library's own pipeline."""

import os
from functools import lru_cache
from pathlib import Path

from callscope.pipeline import Pipeline
from callscope.sagemaker.archive import DEPLOYED_MODEL
from callscope.sagemaker.scoring import Answer, Request, basis
from callscope.settings import Settings
from callscope.stores.cloud.model_files import ModelFiles
from callscope.stores.cloud.s3 import Bucket


class Scorer:
    def __init__(self, archive: Path) -> None:
        self._deployed = archive / DEPLOYED_MODEL
        self._files = ModelFiles(Bucket(os.environ["TRANSCRIPTS_BUCKET"]))
        # Two, because requests from before and after a promotion overlap.
        self._pipeline = lru_cache(maxsize=2)(self._load)
        self._pipeline(None)  # A model that cannot load must fail the deployment, not its first request.

    def answer(self, request: Request) -> Answer:
        pipeline = self._pipeline(request.model)
        if pipeline.customisation != request.customisation:
            pipeline.customise(request.customisation)
        scores = {basis(call): pipeline.assess(call) for call in request.calls}
        return Answer(scores=scores, on_gpu=pipeline.models["lstm"].graph.is_on_gpu)

    def _load(self, version: str | None) -> Pipeline:
        deployed = self._deployed if self._deployed.is_dir() else None
        return Pipeline(Settings(model=self._files.folder(version) if version else deployed))
