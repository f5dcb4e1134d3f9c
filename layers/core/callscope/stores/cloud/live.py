"""Calls in progress, in a DynamoDB table whose items expire."""

import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from boto3.dynamodb.conditions import Attr

from callscope.intake.records import LiveRecord, LiveSummary
from callscope.stores.cloud.dynamodb import Item, as_item, checked, pages, put_if
from callscope.stores.store import LIVE_FOR

# Only calls in progress have the index's key, so listing them does not read the rest.
OPEN_INDEX, OPEN_KEY = "InProgress", "open_id"

_LATE_SEGMENTS_FOR = timedelta(days=1)


class CloudLive:
    def __init__(self, table: Any) -> None:
        self._table = table

    def get(self, call_id: str) -> LiveRecord | None:
        item = self._table.get_item(Key={"id": call_id}, ConsistentRead=True).get("Item")
        return LiveRecord.model_validate(checked(item)) if item else None

    def put(self, record: LiveRecord) -> bool:
        is_next = Attr("revision").eq(record.revision - 1) if record.revision > 1 else Attr("id").not_exists()
        return put_if(self._table, _item(record, LIVE_FOR), is_next) is not None

    def close(self, call_id: str) -> None:
        self._table.put_item(Item=_item(LiveRecord(id=call_id, state="replaced"), _LATE_SEGMENTS_FOR))

    def delete(self, call_id: str) -> None:
        self._table.delete_item(Key={"id": call_id})

    def summaries(self) -> Iterator[LiveSummary]:
        return map(LiveSummary.model_validate, pages(self._table.scan, IndexName=OPEN_INDEX, ConsistentRead=False))


def _item(record: LiveRecord, kept_for: timedelta) -> Item:
    listed = {OPEN_KEY: record.id} if record.state == "in_progress" else {}
    return as_item(record) | listed | {"expires_at": int(time.time() + kept_for.total_seconds())}
