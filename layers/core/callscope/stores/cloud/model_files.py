"""The files of model versions, in S3."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from callscope.stores.cloud.s3 import Bucket

MODELS = "models/"


class ModelFiles:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        # A version never changes. Older downloads are let go, because Lambda's disk is small.
        self._downloaded = lru_cache(maxsize=2)(self._download)

    def put(self, version: str, folder: Path) -> None:
        self._bucket.upload(folder, f"{MODELS}{version}")

    def folder(self, version: str) -> Path:
        return Path(self._downloaded(version).name, version)

    def _download(self, version: str) -> TemporaryDirectory[str]:
        scratch = TemporaryDirectory()
        self._bucket.download(f"{MODELS}{version}/", Path(scratch.name, version))
        return scratch
