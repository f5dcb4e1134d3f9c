"""Published call flows: their versions in S3; which is in force, and where callers went, in DynamoDB."""

import hashlib
import mimetypes
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Self

import boto3
from boto3.dynamodb.conditions import Attr, Key
from botocore.config import Config

from callscope.errors import InputError, StoreError
from callscope.flows import Flow, Table, connect_flow, flow_svg
from callscope.results import Output
from callscope.stores.cloud.dynamodb import RETRIES, as_item, pages, put_if, stack_outputs
from callscope.stores.cloud.s3 import Bucket

PUBLISHED = "published/"
_FLOWS = "FLOWS"
_MOST_COUNTED = 200_000


class Publication(Output):
    name: str
    revision: int = 0
    current: str | None = None
    proposed: str | None = None
    """A version that awaits approval."""
    reason: str = ""
    """Why the latest version was made."""


class FlowShelf:
    def __init__(self, table: str, bucket: str, config: Config = RETRIES) -> None:
        self._table = boto3.resource("dynamodb", config=config).Table(table)
        self._bucket = Bucket(bucket, config)
        # A version never changes, so it can be kept for good.
        self.flow = lru_cache(maxsize=16)(self._flow)

    @classmethod
    def of_stack(cls, name: str) -> Self:
        table, bucket = stack_outputs(name, "FlowsTable", "SetupBucket")
        return cls(table, bucket)

    def publications(self) -> dict[str, Publication]:
        items = pages(self._table.query, KeyConditionExpression=Key("pk").eq(_FLOWS))
        return {item["name"]: Publication.model_validate(item) for item in items}

    def in_force(self) -> dict[str, str]:
        """Each flow's current version."""
        return {name: held.current for name, held in self.publications().items() if held.current}

    def table_of(self, name: str, version: str) -> Table:
        """As it was uploaded, before any calls had weighed it."""
        return Table.model_validate_json(self._read(name, version, "table.json"))

    def add_version(self, name: str, flow: Flow, table: Table) -> str:
        files = {"flow.json": flow.to_json(), "table.json": table.model_dump_json(), "diagram.svg": flow_svg(flow)}
        with suppress(InputError):  # Not every flow fits a keypad, or Connect's limits.
            files["connect.json"] = connect_flow(flow)
        version = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{hashlib.sha256(files['flow.json'].encode()).hexdigest()[:6]}"
        for file, text in files.items():
            self._bucket.write(f"{PUBLISHED}{name}/{version}/{file}", text, mimetypes.types_map[Path(file).suffix])
        return version

    def update(self, held: Publication, **changes: str | None) -> bool:
        """False if someone else changed it since it was read."""
        new = held.model_copy(update=changes | {"revision": held.revision + 1})
        unchanged = Attr("pk").not_exists() | Attr("revision").eq(held.revision)
        is_written = put_if(self._table, as_item(new) | {"pk": _FLOWS, "sk": new.name}, unchanged) is not None
        # The SDK repeats a write whose answer was lost, and that one fails its condition.
        return is_written or self.publications().get(new.name) == new

    def approve(self, name: str) -> str:
        held = self.publications().get(name)
        if held is None or held.proposed is None:
            raise StoreError(f"no version of {name} awaits approval; `callscope flow list` shows those that do")
        if not self.update(held, current=held.proposed, proposed=None):
            raise StoreError(f"{name} has just changed; look at it again")
        return held.proposed

    def pin(self, contact: str, name: str, version: str, kept_for: timedelta) -> str:
        """The version that this caller started with, which is `version` if they are starting now."""
        answer = self._table.update_item(
            Key={"pk": f"CALL#{contact}", "sk": name},
            UpdateExpression="SET flow_version = if_not_exists(flow_version, :version), expires_at = :expiry",
            ExpressionAttributeValues={":version": version, ":expiry": int(time.time() + kept_for.total_seconds())},
            ReturnValues="ALL_NEW",
        )
        return str(answer["Attributes"]["flow_version"])

    def record_destination(self, contact: str, name: str, destination: str) -> None:
        """One item per caller, not a counter, so that Connect's retries count once."""
        self._table.update_item(
            Key={"pk": f"CALL#{contact}", "sk": name},
            UpdateExpression="SET destination = :destination",
            ExpressionAttributeValues={":destination": destination},
        )

    def forget(self, contact: str) -> None:
        for item in pages(self._table.query, KeyConditionExpression=Key("pk").eq(f"CALL#{contact}")):
            self._table.delete_item(Key={"pk": item["pk"], "sk": item["sk"]})

    def destinations(self) -> dict[str, Counter[str]]:
        """Per flow. A scan goes in the order of hashed keys, so its start is a fair sample of a large table."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        # DynamoDB can take days to delete what has expired.
        reached = Attr("destination").exists() & Attr("expires_at").gt(int(time.time()))
        for item in islice(pages(self._table.scan, FilterExpression=reached), _MOST_COUNTED):
            counts[item["sk"]][item["destination"]] += 1
        return counts

    def _flow(self, name: str, version: str) -> Flow:
        return Flow.from_json(self._read(name, version, "flow.json"))

    def _read(self, name: str, version: str, file: str) -> bytes:
        if (content := self._bucket.read(key := f"{PUBLISHED}{name}/{version}/{file}")) is None:
            raise StoreError(f"{self._bucket.uri(key)} is missing; upload the table again")
        return content
