"""Merges the endpoint's scores into their calls, and scores on the CPU whatever it failed to."""

import json
import time
from contextlib import suppress
from functools import cache
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import ValidationError

from callscope.sagemaker.scoring import REQUESTS, Answer, Request, basis, merge
from callscope_functions.current import CurrentPipeline
from callscope_functions.gpu_requests import Deadline, setting
from callscope_functions.telemetry import failing_discreetly, logger, metrics


@cache
def on_cpu() -> CurrentPipeline:
    return CurrentPipeline(setting().variables.settings(), setting().store)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], _: LambdaContext) -> None:
    """The queue gives one message at a time: SageMaker's notice, or our own deadline."""
    for record in event["Records"]:
        with failing_discreetly(message_id=record["messageId"]):
            message = json.loads(record["body"])
            if "due" in message:
                _check(Deadline.model_validate(message))
            elif "inferenceId" in message:  # SageMaker also sends a test notice when the endpoint is made.
                _take_notice(message)


def _check(deadline: Deadline) -> None:
    if time.time() < deadline.due:
        setting().remind(deadline)
    else:
        _settle(deadline.request, None)


def _take_notice(notice: dict[str, Any]) -> None:
    bucket, answer = setting().store.bucket, None
    location = notice["responseParameters"]["outputLocation"] if notice["invocationStatus"] == "Completed" else None
    if location and (body := bucket.read(bucket.key_of(location))):
        with suppress(ValidationError):
            answer = Answer.model_validate_json(body)
    _settle(notice["inferenceId"], answer)
    if location:
        bucket.delete(bucket.key_of(location))


def _settle(name: str, answer: Answer | None) -> None:
    """A request is open while its object exists, so a repeated or late message finds nothing to do."""
    store = setting().store
    if (body := store.bucket.read(REQUESTS + name)) is None:
        return
    request, scores = Request.model_validate_json(body), answer.scores if answer else {}
    merge(request, lambda call: scores.get(basis(call)) or on_cpu()().assess(call), store)
    metrics.add_metric("GpuFallbacks", MetricUnit.Count, int(answer is None))
    logger.info("merged", request=name, calls=len(request.calls), on_gpu=bool(answer and answer.on_gpu))
    store.bucket.delete(REQUESTS + name)
