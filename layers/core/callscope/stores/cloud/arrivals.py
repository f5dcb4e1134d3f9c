"""Fetches the objects that users put in S3."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import boto3

from callscope import limits
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.intake.sources import SourceFile
from callscope.intake.work import Work
from callscope.readers.files import refuse_over
from callscope.stores.cloud.dynamodb import RETRIES


class Fetched(NamedTuple):
    file: SourceFile
    etag: str


class TooLargeForNowError(Exception):
    """It is within the limit, but more than the caller wanted to download."""


def file_for(work: Work, path: Path) -> SourceFile:
    return SourceFile(path, work.uri, work.uri, work.version, work.arrived_at)


class Arrivals:
    def __init__(self) -> None:
        self._s3 = boto3.client("s3", config=RETRIES)

    def fetch(self, work: Work, file: SourceFile, limit: int, for_now: int | None = None) -> Fetched | None:
        """None if the work is a piece of content that has been saved again since. That save has its own event."""
        try:
            # Always the current content: a late event must not bring back an older save.
            found = self._s3.get_object(Bucket=work.bucket, Key=work.key)
        except self._s3.exceptions.NoSuchKey:
            raise NothingToAnalyzeError("deleted before it could be read") from None
        except self._s3.exceptions.InvalidObjectState:
            raise InputError("the object is archived; restore it, and then run `callscope backfill`") from None
        with closing(found["Body"]) as body:
            refuse_over(found["ContentLength"], limit)
            if work.piece and work.piece.etag != found["ETag"]:
                return None
            if found["ContentLength"] > (for_now or limit):
                raise TooLargeForNowError
            with file.path.open("wb") as copy:
                copy.writelines(body.iter_chunks(limits.MIB))
        return Fetched(replace(file, metadata=found["Metadata"]), found["ETag"])
