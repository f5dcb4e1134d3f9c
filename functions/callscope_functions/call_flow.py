"""Rebuilds call flows: one whose table has landed in S3, or on a schedule any whose weights have shifted."""

import re
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.errors import InputError
from callscope.feedback.publishing import Publisher
from callscope.feedback.traffic import weigh
from callscope.flows import FlowSettings, Table, read_table
from callscope.intake.sources import SourceFile
from callscope.intake.work import Work
from callscope.stores.cloud.flows import FlowShelf, Publication
from callscope_functions.environment import FlowVariables
from callscope_functions.setup_files import Changes, receive
from callscope_functions.telemetry import alert, failing_discreetly, logger, metrics
from callscope_functions.topics import sampled_reasons


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    with failing_discreetly():
        _handle(event, context)


def _handle(event: dict[str, Any], context: LambdaContext) -> None:
    variables = FlowVariables.read()
    store, shelf = variables.store(), FlowShelf(variables.flows_table, variables.setup_bucket)
    # Each is a scan, so it is made at most once, and only if some flow needs it.
    reasons, destinations = cache(lambda: sampled_reasons(store, context)), cache(shelf.destinations)
    publisher = Publisher(
        shelf,
        lambda name, table: weigh(table, destinations()[name], reasons),
        FlowSettings(max_choices=variables.flow_max_choices),
        variables.flow_least_gain,
        variables.flow_approval,
    )

    def refresh(held: Publication, uploaded: Table | None = None) -> None:
        if version := publisher.refresh(held, uploaded):
            kind = "Flow awaits approval" if variables.flow_approval else "Flow published"
            alert(
                variables.stack_name,
                kind,
                flow=held.name,
                version=version,
                reason=shelf.publications()[held.name].reason,
            )

    def use(file: SourceFile, _: str) -> Changes:
        name, table = re.sub(r"[^\w-]+", "_", PurePosixPath(file.location).stem.lower()), read_table(file.path)
        refresh(shelf.publications().get(name) or Publication(name=name), table)
        return {"imported": 1, "reasons": list(table.notes)}

    if event.get("source") == "aws.s3":
        receive(Work.from_event(event), variables, store, use)
        return
    for held in shelf.publications().values():
        try:
            refresh(held)
        except InputError:  # Out of time under the new weights, which must not hold up the other flows.
            logger.warning("kept the flow in force", flow=held.name)
