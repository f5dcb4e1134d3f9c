"""Answers Amazon Connect with the next question of a call flow, or the destination."""

from datetime import timedelta
from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from botocore.config import Config
from pydantic import BaseModel, Field

from callscope.flows import Flow, Step, attribute_names, next_step
from callscope.stores.cloud.flows import FlowShelf
from callscope_functions.environment import ShelfVariables
from callscope_functions.telemetry import failing_discreetly, logger, metrics

# Connect waits eight seconds at most, so a slow request is better repeated than awaited.
_IMPATIENT = Config(connect_timeout=1, read_timeout=2, retries={"mode": "standard", "max_attempts": 2})
_COUNTED_FOR = timedelta(days=28)


class State(BaseModel):
    """It travels with the call, so that what a caller keys in is never stored here."""

    answers: dict[str, str] = {}
    question: str | None = None
    misses: int = 0


class Contact(BaseModel):
    id: str = Field(alias="ContactId")
    attributes: dict[str, str] | None = Field(default=None, alias="Attributes")


class Request(BaseModel):
    contact: Contact = Field(alias="ContactData")
    parameters: dict[str, str | None] = Field(default={}, alias="Parameters")


@cache
def shelf() -> FlowShelf:
    variables = ShelfVariables.read()
    return FlowShelf(variables.flows_table, variables.setup_bucket, _IMPATIENT)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], _: LambdaContext) -> dict[str, str]:
    with failing_discreetly():
        request = Request.model_validate(event["Details"])
        given = {name: value for name, value in request.parameters.items() if value}
        in_force = shelf().in_force()
        name = given.get("flow", "").lower() or (next(iter(in_force)) if len(in_force) == 1 else "")
        if name not in in_force:
            logger.warning("the flow parameter names no flow in force", flows=list(in_force))
            return {"done": "true", "destination": "agent", "fallback": "true", "error": "no such flow is in force"}
        version = shelf().pin(request.contact.id, name, in_force[name], _COUNTED_FOR)
        flow, state = shelf().flow(name, version), State.model_validate_json(given.get("state", "{}"))
        outside = (request.contact.attributes or {}) | {
            key: given[key] for key in given.keys() - {"flow", "state", "input"}
        }
        answers = {question: outside[key] for question, key in attribute_names(flow.table).items() if outside.get(key)}
        step = next_step(
            flow, answers | state.answers, given.get("input", ""), asked=state.question, misses=state.misses
        )
        if step.destination and not step.is_fallback:
            shelf().record_destination(request.contact.id, name, step.destination)
        return {"flow": name, "version": version} | _reply(flow, step)


def _reply(flow: Flow, step: Step) -> dict[str, str]:
    names = attribute_names(flow.table)
    answers = {f"answer_{names[question]}": answer for question, answer in step.answers.items()}
    if step.destination:
        return answers | {"done": "true", "destination": step.destination, "fallback": str(step.is_fallback).lower()}
    return answers | {
        "done": "false",
        "question": names[step.question or ""],
        "kind": step.kind or "",
        "prompt": step.prompt or "",
        "state": State(answers=step.answers, question=step.question, misses=step.misses).model_dump_json(),
    }
