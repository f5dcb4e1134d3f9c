"""Sends the calls that await their scores to the endpoint, a batch of the table's stream at a time."""

import time
import uuid
from functools import cache
from typing import Any, NamedTuple

import boto3
from aws_lambda_powertools.utilities.typing import LambdaContext
from botocore.exceptions import BotoCoreError, ClientError
from pydantic import BaseModel

from callscope.sagemaker.scoring import REQUESTS, Request
from callscope.stores.cloud.dynamodb import RETRIES
from callscope.stores.cloud.store import CloudStore
from callscope.stores.store import customisation_of
from callscope_functions.environment import GpuVariables
from callscope_functions.telemetry import cause_of, failing_discreetly, logger, metrics

_LONGEST_DELAY_SECONDS = 900


class Deadline(BaseModel):
    """A message to ourselves, because an endpoint that never starts sends no notice."""

    request: str
    due: float


class Setting(NamedTuple):
    variables: GpuVariables
    store: CloudStore

    def remind(self, deadline: Deadline) -> None:
        boto3.client("sqs", config=RETRIES).send_message(
            QueueUrl=self.variables.answers_queue_url,
            MessageBody=deadline.model_dump_json(),
            DelaySeconds=min(max(int(deadline.due - time.time() + 1), 0), _LONGEST_DELAY_SECONDS),
        )


@cache
def setting() -> Setting:
    variables = GpuVariables.read()
    return Setting(variables, variables.store())


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], _: LambdaContext) -> None:
    with failing_discreetly():
        store = setting().store
        ids = dict.fromkeys(record["dynamodb"]["Keys"]["id"]["S"] for record in event["Records"])
        if waiting := [call.result for call in map(store.get_call, ids) if call and call.result.is_waiting]:
            _send(Request.about(waiting, customisation_of(store)))


def _send(request: Request) -> None:
    variables, store = setting()
    name, seconds = uuid.uuid4().hex, round(60 * variables.gpu_timeout_minutes)
    store.bucket.write(REQUESTS + name, request.model_dump_json())
    try:
        boto3.client("sagemaker-runtime", config=RETRIES).invoke_endpoint_async(
            EndpointName=variables.gpu_endpoint,
            InferenceId=name,
            InputLocation=store.bucket.uri(REQUESTS + name),
            ContentType="application/json",
            RequestTTLSeconds=max(seconds, 60),
        )
    except (BotoCoreError, ClientError) as error:
        logger.warning("the endpoint refused a request", cause=cause_of(error))
        seconds = -1
    setting().remind(Deadline(request=name, due=time.time() + seconds))
    logger.info("sent", request=name, calls=len(request.calls))
