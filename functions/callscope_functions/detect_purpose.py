"""Finds the purpose of calls in progress, from Contact Lens's Kinesis stream or from a direct invocation."""

import base64
from collections import defaultdict
from functools import cache
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.errors import InputError
from callscope.intake.records import LiveRecord
from callscope.live.tracking import Tracker, announcement
from callscope.live.updates import Update, read_update
from callscope.settings import Settings
from callscope_functions.current import CurrentPipeline
from callscope_functions.environment import KeyedVariables
from callscope_functions.telemetry import failing_discreetly, logger, metrics, publish

# Not the alerts' source: these hold redacted speech, and are too many for anyone's email.
SOURCE, DETAIL_TYPE = "callscope.live", "Purpose detected"


@cache
def setting() -> tuple[Settings, Tracker]:
    variables = KeyedVariables.read()
    settings, store = variables.settings(), variables.store()

    def announce(call: LiveRecord) -> None:
        publish(SOURCE, DETAIL_TYPE, {"stack": variables.stack_name} | announcement(call))
        metrics.add_metric("LivePurposes", MetricUnit.Count, 1)

    return settings, Tracker(store, CurrentPipeline(settings, store), announce)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: Any, _: LambdaContext) -> dict[str, Any]:
    with failing_discreetly():
        settings, tracker = setting()
        if isinstance(event, dict) and "Records" in event:
            return _take_stream([record["kinesis"] for record in event["Records"]], tracker)
        try:
            return tracker.take([read_update(event, settings.date_order)]).model_dump(mode="json")
        except InputError as error:
            return {"error": str(error)}


def _take_stream(records: list[dict[str, str]], tracker: Tracker) -> dict[str, Any]:
    """A call is written once a batch. One that fails holds up no other, since those repeated are known already."""
    calls: dict[str, list[tuple[str, Update]]] = defaultdict(list)
    for record in records:
        try:
            update = read_update(base64.b64decode(record["data"]))
            calls[update.id].append((record["sequenceNumber"], update))
        except InputError as error:
            logger.warning("passed over a record", sequence_number=record["sequenceNumber"], reason=str(error))
            metrics.add_metric("LiveRejected", MetricUnit.Count, 1)
    failures = []
    for updates in calls.values():
        try:
            with failing_discreetly():
                tracker.take([update for _, update in updates])
        except RuntimeError:
            failures.append({"itemIdentifier": updates[0][0]})
    return {"batchItemFailures": failures}
