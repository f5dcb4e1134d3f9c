"""Rewrites, every few minutes, the report files whose rows have changed."""

import time
from typing import Any

from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.reports.export import WHOLE, export_changes, write_files
from callscope.reports.feed import Feed, as_lines
from callscope.reports.rows import flow_row, flow_step_rows, topic_rows
from callscope.reports.tables import Row
from callscope.stores.cloud.flows import FlowShelf
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.store import customisation_of
from callscope_functions.environment import ExportVariables
from callscope_functions.telemetry import failing_discreetly, logger, metrics

# No partition is begun after this, so that the next run, which starts with the newest, is not kept waiting.
_WORKING_SECONDS = 240


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(_: dict[str, Any], context: LambdaContext) -> None:
    with failing_discreetly():
        variables, stop_at = ExportVariables.read(), time.monotonic() + _WORKING_SECONDS
        feed, bucket = Feed(variables.feed_table), Bucket(variables.reports_bucket)
        with feed.lease(context.get_remaining_time_in_millis() / 1000) as is_granted:
            if not is_granted:
                return
            written, left = export_changes(feed, bucket, lambda: time.monotonic() < stop_at)
            write_files(bucket, "all", WHOLE, [as_lines(_small_tables(variables))])
        logger.info("done", written=written, left=left)
        metrics.add_metric("ExportBacklog", MetricUnit.Count, left)


def _small_tables(variables: ExportVariables) -> list[Row]:
    rows: list[Row] = [*topic_rows(customisation_of(variables.store()))]
    shelf = FlowShelf(variables.flows_table, variables.setup_bucket)
    for name, version in shelf.in_force().items():
        flow = shelf.flow(name, version)
        rows += [flow_row(name, version, flow), *flow_step_rows(name, flow)]
    return rows
