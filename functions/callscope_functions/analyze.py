"""Analyses the transcripts that SQS announces. The functions of three queues run this handler."""

import time
from functools import cache
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.intake.work import Rescore, Work
from callscope_functions.environment import AnalyzerVariables
from callscope_functions.inbox import Inbox
from callscope_functions.telemetry import failing_discreetly, logger, metrics

processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)


@cache
def inbox() -> Inbox:
    return Inbox(AnalyzerVariables.read())


def take(record: SQSRecord) -> None:
    began = time.perf_counter()
    with failing_discreetly(message_id=record.message_id):
        attempts = int(record.attributes.approximate_receive_count)
        try:
            if "rescore" in record.json_body:
                counts = inbox().rescore(Rescore.model_validate(record.json_body).rescore)
            else:
                counts = inbox().take(Work.from_message(record.body), is_retry=attempts > 1)
        except Exception:
            inbox().hasten_retry(record.receipt_handle, attempts)
            raise
    milliseconds = round(1000 * (time.perf_counter() - began))
    logger.info("done", message_id=record.message_id, milliseconds=milliseconds, counts=counts)
    for status in ("analyzed", "skipped", "rejected"):
        metrics.add_metric(status.title(), MetricUnit.Count, counts[status])


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics(capture_cold_start_metric=True)
def handler(event: dict[str, Any], context: LambdaContext) -> PartialItemFailureResponse:
    return process_partial_response(event, take, processor, context)
