"""A month's bill, from the handlers' measured time and requests for five-minute calls, at US East list prices."""

import io
import json
import math
import os
import time
from collections import Counter
from contextlib import redirect_stdout
from typing import Any

import boto3

from benchmarks.calls import Document, some_calls
from callscope import Call, Pipeline
from callscope.intake.records import LiveRecord
from callscope.live.following import LiveCall
from callscope.live.updates import read_update
from callscope.reports.feed import SHARDS
from callscope_functions.telemetry import logger
from tests.cloud.feed import Feeder
from tests.cloud.mocked import Stack, mocked_aws

MILLION, GIB, DAYS = 1e6, 2**30, 30
# Dollars for one of each.
PRICES = {
    "GB-second": 0.0000166667,
    "invocation": 0.20 / MILLION,
    "write unit": 0.625 / MILLION,
    "read unit": 0.125 / MILLION,
    "S3 put": 5 / MILLION,
    "S3 get": 0.40 / MILLION,
    "SQS request": 0.40 / MILLION,
    "event": 1 / MILLION,
    "log byte": 0.50 / GIB,
    "table byte": (0.25 + 0.20) / GIB,  # With point-in-time recovery.
    "bucket byte": 0.023 / GIB,
    "alarm": 0.10,
    "metric": 0.30,
    "dashboard": 3.0,
    "secret": 0.40,
}
# Assumed, since an emulator cannot tell them: seconds for a request's round trip.
WAITS = {"dynamodb": 0.010, "s3": 0.030}
ONE_CORE_GB, ALARMS, QUEUES = 1769 / 1024, 20, 4


class Meter:
    """Counts what boto3 is asked for, in the units that AWS bills."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()
        boto3.setup_default_session()
        boto3.DEFAULT_SESSION.events.register("before-send", self._count)

    def _count(self, request: Any, event_name: str, **_: Any) -> None:
        _, service, operation = event_name.split(".")
        self.used["waited"] += WAITS.get(service, 0)
        if service == "s3":
            self.used["S3 get" if operation == "GetObject" else "S3 put"] += operation != "DeleteObject"
        elif service == "dynamodb" and operation in ("GetItem", "Query"):
            self.used["read unit"] += 1
        elif service == "dynamodb":
            self.used["write unit"] += math.ceil(item_bytes(json.loads(request.body).get("Item", {})) / 1024) or 1


def item_bytes(value: Any) -> int:
    """Near enough, from DynamoDB's JSON: names and values count, and its type tags as one byte."""
    if isinstance(value, dict):
        return sum(len(name) + item_bytes(inner) for name, inner in value.items())
    return sum(map(item_bytes, value)) if isinstance(value, list) else len(str(value).encode())


def dollars(used: dict[str, float]) -> float:
    return sum(PRICES[name] * amount for name, amount in used.items() if name in PRICES)


def seconds_to_analyze(pipeline: Pipeline, calls: list[Document]) -> float:
    began = time.process_time()
    for call in calls:
        pipeline.analyze(Call.model_validate(call))
    return (time.process_time() - began) / len(calls)


def one_call(calls: list[Document], analysis_seconds: float) -> tuple[dict[str, dict[str, float]], float]:
    """What a call uses, by part of the bill, and the size of its item. Every call is taken to come alone."""
    with mocked_aws(), redirect_stdout(logged := io.StringIO()):
        logger.registered_handler.setStream(logged)
        meter, stack = Meter(), Stack()
        os.environ.update(stack.environment)
        feeder, parts = Feeder(stack), {"analysis": Counter[str](), "feed": Counter[str]()}
        for number, call in enumerate(calls):
            event = stack.upload(f"{number}.json", call | {"id": number, "customer": number})
            for name, step in (("analysis", lambda: stack.deliver(event)), ("feed", feeder.follow)):  # noqa: B023
                meter.used = Counter()
                step()
                parts[name] += meter.used
        meter.used = Counter()
        items = {
            name: boto3.client("dynamodb").scan(TableName=f"test-{name}")["Items"]
            for name in ("results", "intake", "feed")
        }
        sizes = {name: sum(map(item_bytes, found)) / len(calls) for name, found in items.items()}
        transcripts = sum(one["Size"] for page in stack.store.bucket.pages("") for one in page) / len(calls)
    analysis, feed = ({name: amount / len(calls) for name, amount in part.items()} for part in parts.values())
    return {
        "Lambda, analysis": {"GB-second": ONE_CORE_GB * (analysis_seconds + analysis["waited"]), "invocation": 1},
        "S3, DynamoDB, SQS and EventBridge requests": analysis | {"SQS request": 3, "event": 1},
        # Each row is read again at every export in its hour.
        "The report feed": feed
        | {"GB-second": 0.5 * feed["waited"], "read unit": feed["read unit"] + 6.5 * sizes["feed"] / 4096},
        "Logs": {"log byte": len(logged.getvalue()) / len(calls) + 600},
        "Keeping a month's calls, each month": {"table byte": sum(sizes.values()), "bucket byte": transcripts},
    }, sizes["results"]


def one_live_call(pipeline: Pipeline, calls: list[Document]) -> dict[str, float]:
    """With an invocation for every utterance."""
    used: Counter[str] = Counter()
    for call in calls:
        live = LiveCall(pipeline, LiveRecord(id="c"))
        for turn in call["turns"]:
            before, began = live.record, time.process_time()
            live.take(read_update({"id": "c", "turns": [turn]}))
            seconds, size = time.process_time() - began, len(live.record.model_dump_json())
            writes = (live.record != before) + (live.record.purpose != before.purpose)
            used["GB-second"] += ONE_CORE_GB * (seconds + (1 + writes) * WAITS["dynamodb"])
            # Each write is one to the index too.
            used.update(
                {
                    "invocation": 1,
                    "read unit": math.ceil(size / 4096),
                    "write unit": writes * (math.ceil(size / 1024) + 1),
                }
            )
    return {name: amount / len(calls) for name, amount in used.items()}


def standing(calls_a_day: int, result_bytes: float) -> dict[str, dict[str, float]]:
    exports, sampled = 288 * DAYS, min(calls_a_day * DAYS, 100_000)
    return {
        "Alarms, metrics, the dashboard and the secret": {
            "alarm": ALARMS,
            "metric": 8 if calls_a_day else 3,
            "dashboard": 1,
            "secret": 1,
        },
        # Lambda keeps five long polls open on each queue. A topic's assignment is taken as 3 ms.
        "Polling, exports and topic discovery": {
            "SQS request": QUEUES * 5 * 3 * 60 * 24 * DAYS,
            "GB-second": ONE_CORE_GB * (exports + 2 * DAYS * sampled * 0.003),
            "S3 put": exports * (4 + 3 * SHARDS * bool(calls_a_day)),
            "read unit": 2 * DAYS * sampled * result_bytes / 4096,
        },
    }


def main() -> None:
    os.environ.update(AWS_DEFAULT_REGION="us-east-1", AWS_EC2_METADATA_DISABLED="true")
    pipeline, calls, volumes = Pipeline(), some_calls(20, 750), (0, 30_000, 1_000_000)
    seconds = seconds_to_analyze(pipeline, calls)
    per_call, result_bytes = one_call(calls, seconds)
    rows = {name: [dollars(used) * DAYS * volume for volume in volumes] for name, used in per_call.items()}
    rows |= {name: [dollars(standing(volume, result_bytes)[name]) for volume in volumes] for name in standing(0, 0)}
    rows["**In all**"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    rows["Live purpose, if used"] = [dollars(one_live_call(pipeline, calls[:5])) * DAYS * volume for volume in volumes]
    print(
        f"A five-minute call takes {1000 * seconds:.0f} ms to analyse, and its item is {result_bytes / 1024:.1f} KB.\n"
    )
    print("| Dollars a month | Idle | 30,000 calls a day | A million |\n|---|---|---|---|")
    for name, amounts in rows.items():
        print(f"| {name} | {' | '.join(f'{amount:,.0f}' for amount in amounts)} |")


if __name__ == "__main__":
    main()
