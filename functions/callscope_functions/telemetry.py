"""Logs, metrics and events. Logs, metrics and alerts never hold call text."""

import json
import os
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import boto3
from aws_lambda_powertools import Logger, Metrics
from aws_lambda_powertools.metrics import MetricUnit
from botocore.exceptions import ClientError

if TYPE_CHECKING:
    from mypy_boto3_events import EventBridgeClient

logger = Logger(service="callscope")
metrics = Metrics(service="callscope", namespace="Callscope")
metrics.set_default_dimensions(stack=os.environ.get("STACK_NAME", "none"))
# Most functions have a metric only when something fails.
warnings.filterwarnings("ignore", "No application metrics to publish")


def cause_of(error: Exception) -> str:
    """A name for the fault that cannot hold call text or a file's name."""
    if isinstance(error, ClientError):
        return f"{error.operation_name} failed with {error.response['Error']['Code']}"
    return type(error).__name__


@contextmanager
def failing_discreetly(**facts: object) -> Iterator[None]:
    """Logs where it failed, but not the message, which could quote a call."""
    try:
        yield
    except Exception as error:
        frames = traceback.format_tb(error.__traceback__)
        logger.error("will retry", extra=facts | {"cause": cause_of(error), "frames": frames})
        metrics.add_metric("Retries", MetricUnit.Count, 1)
        raise RuntimeError(cause_of(error)) from None


def alert(stack: str, kind: str, **detail: object) -> None:
    """An event on the default bus, which the stack also sends to its alerts topic."""
    publish("callscope", kind, {"stack": stack} | detail)


def publish(source: str, kind: str, detail: dict[str, object]) -> None:
    answer = _events().put_events(Entries=[{"Source": source, "DetailType": kind, "Detail": json.dumps(detail)}])
    if answer.get("FailedEntryCount"):
        raise RuntimeError("EventBridge did not take the event")


@cache
def _events() -> "EventBridgeClient":
    return boto3.client("events")
