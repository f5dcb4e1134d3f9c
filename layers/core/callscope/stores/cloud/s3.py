"""Folders and small objects in one S3 bucket."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config

from callscope.errors import StoreError
from callscope.stores.cloud.dynamodb import RETRIES

if TYPE_CHECKING:
    from mypy_boto3_s3.type_defs import ObjectTypeDef


class Bucket:
    def __init__(self, name: str, config: Config = RETRIES) -> None:
        self.name, self.client = name, boto3.client("s3", config=config)

    def uri(self, key: str) -> str:
        return f"s3://{self.name}/{key}"

    def key_of(self, uri: str) -> str:
        return uri.removeprefix(self.uri(""))

    def read(self, key: str) -> bytes | None:
        try:
            return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()
        except self.client.exceptions.NoSuchKey:
            return None

    def write(self, key: str, body: str | bytes, content_type: str = "application/json") -> None:
        content = body.encode() if isinstance(body, str) else body
        self.client.put_object(Bucket=self.name, Key=key, Body=content, ContentType=content_type)

    def delete(self, key: str) -> None:
        self.client.delete_object(Bucket=self.name, Key=key)

    def listing(self, prefix: str) -> Iterator[tuple[str, str]]:
        """Each key under the prefix, with its ETag."""
        return ((found["Key"], found["ETag"]) for page in self.pages(prefix) for found in page)

    def pages(self, prefix: str) -> Iterator[list["ObjectTypeDef"]]:
        for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix):
            yield page.get("Contents", [])

    def upload(self, path: Path, key: str) -> None:
        """A file, or everything in a folder."""
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            self.client.upload_file(str(file), self.name, (key / file.relative_to(path)).as_posix())

    def download(self, prefix: str, folder: Path) -> None:
        for key, _ in self.listing(prefix):
            if not (file := (folder / key.removeprefix(prefix)).resolve()).is_relative_to(folder.resolve()):
                raise StoreError(f"{self.uri(prefix)} holds a key that leads out of its folder")
            file.parent.mkdir(parents=True, exist_ok=True)
            self.client.download_file(self.name, key, str(file))

    def purge(self, prefix: str, *, only_old: bool = False) -> set[str]:
        """Deletes every version too, in case someone has turned versioning on. Returns the keys."""
        pages = self.client.get_paginator("list_object_versions").paginate(Bucket=self.name, Prefix=prefix)
        # Listed to the end first, since each page is asked for by the version that ended the last.
        doomed = [one for page in pages for one in page.get("Versions", ()) if not (only_old and one["IsLatest"])]
        for one in doomed:
            self.client.delete_object(Bucket=self.name, Key=one["Key"], VersionId=one["VersionId"])
        return {one["Key"] for one in doomed}

    def clear(self, prefix: str) -> None:
        for key, _ in self.listing(prefix):
            self.delete(key)
