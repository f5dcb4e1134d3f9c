"""Follows the streams of results and file outcomes: keeps the feed's rows current, and raises alerts on new calls."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from boto3.dynamodb.types import TypeDeserializer

from callscope.intake.records import StoredCall
from callscope.reports.alerts import call_alerts
from callscope.reports.feed import CALL, Feed, Lines, as_lines
from callscope.reports.rows import call_row, file_rows, item_rows
from callscope.stores.cloud.dynamodb import checked
from callscope.stores.cloud.store import FILES, CloudStore, call_in
from callscope_functions.environment import ChangesVariables
from callscope_functions.telemetry import alert, failing_discreetly, logger, metrics


@cache
def setting() -> tuple[ChangesVariables, CloudStore, Feed]:
    variables = ChangesVariables.read()
    return variables, variables.store(), Feed(variables.feed_table)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], _: LambdaContext) -> None:
    """A stream gives one item's changes in order, and gives a failed batch again, so the last change always stands."""
    with failing_discreetly():
        variables, store, feed = setting()
        zone = variables.settings().time_zone
        rows: dict[str, Lines] = {}
        first_scored, files = {}, set()
        for change in (record["dynamodb"] for record in event["Records"]):
            if "id" not in change["Keys"]:
                files.add(change["Keys"]["pk"]["S"])
                continue
            subject, old, new = CALL + change["Keys"]["id"]["S"], *map(_call, map(change.get, ("OldImage", "NewImage")))
            rows[subject] = as_lines([call_row(new.result, zone), *item_rows(new.result, zone)] if new else [])
            if new and not new.result.is_waiting and (old is None or old.result.is_waiting):
                first_scored[subject] = new
        feed.update(
            rows | {key: as_lines(file_rows(store.outcomes_of(key.removeprefix(FILES)), zone)) for key in files}
        )
        for subject, call in first_scored.items():
            alerts = list(call_alerts(call, variables.alert_below, datetime.now(UTC)))
            if alerts and rows[subject] and not feed.was_alerted(subject):
                for kind, detail in alerts:
                    alert(variables.stack_name, kind, **detail)
                feed.note_alert(subject)


def _call(image: dict[str, Any] | None) -> StoredCall | None:
    return call_in(checked(TypeDeserializer().deserialize({"M": image}))) if image else None
