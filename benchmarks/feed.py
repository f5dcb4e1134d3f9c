"""The report feed's own work on generated results, with DynamoDB and S3 held in memory and their requests counted."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from boto3.dynamodb.types import TypeSerializer
from botocore.client import BaseClient

from benchmarks.generated import LATEST, generated
from callscope.intake.records import Origin
from callscope.reports.export import PARTITIONED, write_files
from callscope.reports.feed import Feed
from callscope.stores.cloud.dynamodb import as_item
from callscope.stores.cloud.s3 import Bucket

CALLS, BATCH = 20_000, 500
_NAMED = ("RESULTS_TABLE", "INTAKE_TABLE", "LIVE_TABLE", "TRANSCRIPTS_BUCKET", "STACK_NAME", "FEED_TABLE")


def records() -> Iterator[dict[str, Any]]:
    origin = Origin(file="f", folder="", place=None, version="1", arrived_at=LATEST, id_origin="declared", quality=())
    for result in generated(CALLS, agents=200, topics=60, days=1):
        image = TypeSerializer().serialize(as_item(result, exclude={"turns"}) | {"origin": as_item(origin)})["M"]
        yield {"dynamodb": {"Keys": {"id": image["id"]}, "NewImage": image}}


def main() -> None:
    os.environ |= dict.fromkeys(_NAMED, "none") | {"ALERT_BELOW": "1", "AWS_DEFAULT_REGION": "us-east-1"}
    os.environ |= dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "none")
    from callscope_functions import changes

    requests, rows, files = Counter[str](), [], []

    def in_memory(_: BaseClient, operation: str, request: dict[str, Any]) -> dict[str, Any]:
        requests[operation] += 1
        rows.extend([request["Item"]] if "lines" in request.get("Item", ()) else [])
        files.extend([len(request["Body"])] if "Body" in request else [])
        return {"Attributes": {"home": {"S": "one"}}, "Items": rows}

    stream = list(records())
    context = SimpleNamespace(function_name="", memory_limit_in_mb=1, invoked_function_arn="", aws_request_id="")
    with patch.object(BaseClient, "_make_api_call", in_memory):
        began = time.perf_counter()
        for start in range(0, CALLS, BATCH):
            changes.handler({"Records": stream[start : start + BATCH]}, context)
        taken, asked = time.perf_counter(), requests.total()
        write_files(Bucket("none"), "one", PARTITIONED, Feed("none").lines_in("one"))
        written = time.perf_counter()
    held = sum(len(row["lines"]["B"]) for row in rows)
    print("| Step | Calls a second, on one core | Requests per call | Bytes per call |\n|---|---|---|---|")
    print(f"| `Changes` | {CALLS / (taken - began):,.0f} | {asked / CALLS:.1f} | {held / CALLS:.0f} |")
    print(f"| `Export` | {CALLS / (written - taken):,.0f} | | {sum(files) / CALLS:.0f} |")


if __name__ == "__main__":
    main()
