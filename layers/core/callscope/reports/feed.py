"""The rows of the report files, kept by partition in a table of their own, with a mark on each partition that changed.

A row's partition is the hour in which it was first seen, and a shard. It never moves, so no call is ever in two files.
A table is used, and not an index on the results, because it can be read consistently.
"""

import json
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import boto3

from callscope.reports.tables import Row
from callscope.stores.cloud.dynamodb import RETRIES

SHARDS, CALL = 4, "CALL#"
_CHANGED, _LEASE, _HOME = "CHANGED", "LEASE", "HOME#"

Lines = dict[str, str]
"""JSON lines, by table."""


def as_lines(rows: Iterable[Row]) -> Lines:
    lines: Lines = {}
    for row in rows:
        lines[row.table] = lines.get(row.table, "") + row.model_dump_json() + "\n"
    return lines


class Feed:
    """Each subject, a call or a file, has an item with its rows and one that names its partition."""

    def __init__(self, table: str) -> None:
        self._table, self._client = table, boto3.client("dynamodb", config=RETRIES)
        self._conflict = self._client.exceptions.ConditionalCheckFailedException

    def update(self, changes: Mapping[str, Lines]) -> set[str]:
        """Replaces each subject's rows, or removes it if it has none. Returns their partitions."""
        homes = {subject: self._home_of(subject) for subject in changes}
        for subject, lines in changes.items():
            key = _key(homes[subject], subject)
            if lines:
                packed = zlib.compress(json.dumps(lines).encode())
                self._client.put_item(TableName=self._table, Item=key | {"lines": {"B": packed}})
            else:
                self._client.delete_item(TableName=self._table, Key=key)
        self.mark(set(homes.values()))
        for subject in (subject for subject, lines in changes.items() if not lines):
            self._client.delete_item(TableName=self._table, Key=_key(_HOME + subject))
        return set(homes.values())

    def mark(self, partitions: Iterable[str]) -> None:
        for partition in partitions:
            mark = _key(_CHANGED, partition) | {"mark": {"S": uuid.uuid4().hex}}
            self._client.put_item(TableName=self._table, Item=mark)

    def changed(self) -> Iterator[tuple[str, str]]:
        """Each partition with its mark. The newest come first, so that a backlog does not hold up today's calls."""
        return ((item["sk"]["S"], item["mark"]["S"]) for item in self._query(_CHANGED, ScanIndexForward=False))

    def unmark(self, partition: str, mark: str) -> None:
        """Unless it has changed again since."""
        with suppress(self._conflict):
            self._client.delete_item(
                TableName=self._table,
                Key=_key(_CHANGED, partition),
                ConditionExpression="mark = :mark",
                ExpressionAttributeValues={":mark": {"S": mark}},
            )

    def lines_in(self, partition: str) -> Iterator[Lines]:
        return (json.loads(zlib.decompress(item["lines"]["B"])) for item in self._query(partition))

    def subjects(self) -> Iterator[str]:
        for page in self._client.get_paginator("scan").paginate(TableName=self._table, ProjectionExpression="pk"):
            yield from (key.removeprefix(_HOME) for item in page["Items"] if (key := item["pk"]["S"]).startswith(_HOME))

    def was_alerted(self, subject: str) -> bool:
        return "alerted" in self._about(subject)

    def partition_of(self, subject: str) -> str | None:
        return str(home["S"]) if (home := self._about(subject).get("home")) else None

    def note_alert(self, subject: str) -> None:
        self._set(subject, "alerted = :value", "yes")

    @contextmanager
    def lease(self, seconds: float) -> Iterator[bool]:
        """Whether it was granted. With two exporters, a slow one could write old rows over a quick one's."""
        ends_at = {"N": f"{time.time() + seconds:.6f}"}
        try:
            self._client.put_item(
                TableName=self._table,
                Item=_key(_LEASE) | {"ends_at": ends_at},
                # The last clause lets the SDK repeat a write whose answer was lost.
                ConditionExpression="attribute_not_exists(pk) OR ends_at < :now OR ends_at = :own",
                ExpressionAttributeValues={":now": {"N": str(time.time())}, ":own": ends_at},
            )
        except self._conflict:
            yield False
            return
        try:
            yield True
        finally:
            with suppress(self._conflict):
                self._client.delete_item(
                    TableName=self._table,
                    Key=_key(_LEASE),
                    ConditionExpression="ends_at = :own",
                    ExpressionAttributeValues={":own": ends_at},
                )

    def _about(self, subject: str) -> Mapping[str, Any]:
        found = self._client.get_item(TableName=self._table, Key=_key(_HOME + subject), ConsistentRead=True)
        return found.get("Item", {})

    def _home_of(self, subject: str) -> str:
        fresh = f"{datetime.now(UTC):%Y-%m-%dT%H}-{zlib.crc32(subject.encode()) % SHARDS}"
        return str(self._set(subject, "home = if_not_exists(home, :value)", fresh)["home"]["S"])

    def _set(self, subject: str, assignment: str, value: str) -> Mapping[str, Any]:
        return self._client.update_item(
            TableName=self._table,
            Key=_key(_HOME + subject),
            UpdateExpression=f"SET {assignment}",
            ExpressionAttributeValues={":value": {"S": value}},
            ReturnValues="ALL_NEW",
        )["Attributes"]

    def _query(self, pk: str, **options: Any) -> Iterator[Mapping[str, Any]]:
        for page in self._client.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression="pk = :pk",
            ExpressionAttributeValues={":pk": {"S": pk}},
            ConsistentRead=True,
            **options,
        ):
            yield from page["Items"]


def _key(pk: str, sk: str = "-") -> dict[str, Any]:
    return {"pk": {"S": pk}, "sk": {"S": sk}}
