"""Makes the report files again from the record."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import boto3

from callscope.reports.export import written_partitions
from callscope.reports.feed import CALL, Feed
from callscope.stores.cloud.dynamodb import RETRIES, THREADS, stack_outputs
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.cloud.store import FILES


def rebuild_stack(stack: str) -> int:
    results, intake, feed, bucket = stack_outputs(stack, "ResultsTable", "IntakeTable", "FeedTable", "ReportsBucket")
    return rebuild(results, intake, Feed(feed), Bucket(bucket))


def rebuild(results_table: str, intake_table: str, feed: Feed, bucket: Bucket) -> int:
    """Returns the number of calls.

    Items are touched, and the stream does the rest, so this cannot race with a writer or bring back an erased call.
    """
    client = boto3.client("dynamodb", config=RETRIES)

    def touch(table: str, key: dict[str, Any]) -> None:
        with suppress(client.exceptions.ConditionalCheckFailedException):
            client.update_item(
                TableName=table,
                Key=key,
                UpdateExpression="SET exported_at = :now",
                ConditionExpression=f"attribute_exists({next(iter(key))})",
                ExpressionAttributeValues={":now": {"N": str(time.time_ns())}},
            )

    def touch_all(table: str, key_names: str, **options: Any) -> int:
        count = 0
        with ThreadPoolExecutor(THREADS) as pool:
            for page in client.get_paginator("scan").paginate(
                TableName=table, ProjectionExpression=key_names, **options
            ):
                count += len(list(pool.map(partial(touch, table), page["Items"])))
        return count

    # Rows outlive their call only if the stream expired before its removal was read.
    for subject in (one for one in feed.subjects() if one.startswith(CALL)):
        key = {"id": {"S": subject.removeprefix(CALL)}}
        if "Item" not in client.get_item(TableName=results_table, Key=key, ConsistentRead=True):
            feed.update({subject: {}})
    feed.mark(written_partitions(bucket))
    files = {"FilterExpression": "begins_with(pk, :file)", "ExpressionAttributeValues": {":file": {"S": FILES}}}
    calls = touch_all(results_table, "id")
    touch_all(intake_table, "pk, sk", **files)
    return calls
