"""Erases calls that are older than the retention setting. A pass over the table may take several hourly runs."""

import time
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import BaseModel

from callscope.operations.cloud_copies import CloudCopies
from callscope.operations.retention import expire_calls, expire_records
from callscope.reports.feed import Feed
from callscope.stores.cloud.flows import FlowShelf
from callscope.stores.cloud.s3 import Bucket
from callscope_functions.environment import ExportVariables
from callscope_functions.telemetry import failing_discreetly, logger, metrics

_PASS = "retention/pass.json"
# A pass reads the whole table, so no more than one begins in a day.
_PASS_EVERY_SECONDS = 23.5 * 3600
_SPARE_MILLISECONDS = 120_000


class Pass(BaseModel):
    days: int = 0
    began_at: float = 0
    resume_after: str | None = None


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(_: dict[str, Any], context: LambdaContext) -> None:
    def has_time() -> bool:
        return context.get_remaining_time_in_millis() > _SPARE_MILLISECONDS

    with failing_discreetly():
        variables = ExportVariables.read()
        settings, store = variables.settings(), variables.store()
        days, held = settings.retention_days, Pass.model_validate_json(store.bucket.read(_PASS) or "{}")
        is_due = held.days != days or time.time() > held.began_at + _PASS_EVERY_SECONDS
        if not days or not (held.resume_after or is_due):
            return
        current = held if held.resume_after else Pass(days=days, began_at=time.time())
        shelf, reports = FlowShelf(variables.flows_table, variables.setup_bucket), Bucket(variables.reports_bucket)
        copies = CloudCopies(store, shelf, Feed(variables.feed_table), reports, settings.time_zone)
        erased, current.resume_after = expire_calls(store, copies, days, current.resume_after, has_time)
        store.bucket.write(_PASS, current.model_dump_json())
        if current.resume_after is None:
            copies.drop_old_versions()
            expire_records(store, days, has_time)
        logger.info("done", erased=erased, is_finished=current.resume_after is None)
        metrics.add_metric("Expired", MetricUnit.Count, erased)
