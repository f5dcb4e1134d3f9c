"""Rediscovers the topics on a schedule."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice, takewhile
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.analyses.topics.reasons import Reason
from callscope.feedback.topics import TooFewCallsError, TopicSummary, rediscover, retag, summarise
from callscope.reports.alerts import NEWS_FOR
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.store import Store, stored_reasons
from callscope_functions.current import CurrentPipeline
from callscope_functions.environment import StoreVariables
from callscope_functions.telemetry import alert, failing_discreetly, logger, metrics

_MOST_CALLS = 100_000
_SPIKING = "alerts/spiking.json"


def sampled_reasons(store: Store, context: LambdaContext) -> list[Reason]:
    """A scan goes in the order of hashed ids, so however early it stops, it has a fair sample."""
    stop_at = context.get_remaining_time_in_millis() * 2 // 3
    reasons = islice(stored_reasons(store), _MOST_CALLS)
    return list(takewhile(lambda _: context.get_remaining_time_in_millis() > stop_at, reasons))


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(_: dict[str, Any], context: LambdaContext) -> None:
    with failing_discreetly(), suppress(TooFewCallsError):
        variables = StoreVariables.read()
        store = variables.store()
        pipeline = CurrentPipeline(variables.settings(), store)()
        reasons = sampled_reasons(store, context)
        rediscover(reasons, pipeline, store)
        retagged = retag(reasons, pipeline, store, lambda: context.get_remaining_time_in_millis() > 60_000)
        summaries = summarise(retagged, pipeline)
        logger.info("done", calls=len(reasons), topics=len(summaries))
        # Without a call from the last day, whatever changed came from an import of old ones.
        if any(one.started_at and one.started_at > datetime.now(UTC) - NEWS_FOR for one in reasons):
            _announce(summaries, variables.stack_name, store.bucket)


def _announce(summaries: list[TopicSummary], stack: str, bucket: Bucket) -> None:
    """A spike can last a week, and is announced when it begins."""
    if new := [one.id for one in summaries if one.is_new]:
        alert(stack, "New topics", topics=new)
    spiking, known = [one.id for one in summaries if one.is_spiking], json.loads(bucket.read(_SPIKING) or "[]")
    for topic in (topic for topic in spiking if topic not in known):
        alert(stack, "Topic spike", topic=topic)
    bucket.write(_SPIKING, json.dumps(spiking))
