"""The actions of Amazon Connect's flow language that an exported flow uses."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from callscope.errors import InputError

MOST_ACTIONS = 250
MOST_CHARACTERS = 256_000
MOST_PROMPT_CHARACTERS = 3_000
ENTERED = "$.StoredCustomerInput"
_ARN = re.compile(r"arn:[\w-]+:connect:[\w-]+:\d{12}:instance/[\w-]+/(queue|contact-flow)/[\w:-]+", re.ASCII)


class Condition(NamedTuple):
    operator: str
    operand: str
    to: str


class Actions:
    """Each method returns the identifier of its action. Equal actions are written once."""

    def __init__(self) -> None:
        self._by_content: dict[str, dict[str, Any]] = {}
        self._hang_up = self._add("DisconnectParticipant", {}, None)

    def menu(self, prompt: str, keys: Sequence[Condition], otherwise: str) -> str:
        errors = ("InputTimeLimitExceeded", "NoMatchingCondition", "NoMatchingError")
        return self._add("GetParticipantInput", _asking(prompt, "False"), otherwise, errors, keys)

    def entry(self, prompt: str, conditions: Sequence[Condition], otherwise: str) -> str:
        """Several digits. Silence counts as the entry "Timeout", which no condition matches."""
        parameters = _asking(prompt, "True") | {"InputValidation": {"CustomValidation": {"MaximumLength": "20"}}}
        check = self.compare(ENTERED, conditions, otherwise)
        return self._add("GetParticipantInput", parameters, check, on_error=otherwise)

    def compare(self, value: str, conditions: Sequence[Condition], otherwise: str) -> str:
        return self._add("Compare", {"ComparisonValue": value}, otherwise, ("NoMatchingCondition",), conditions)

    def remember(self, attributes: Mapping[str, str], then: str) -> str:
        return self._add("UpdateContactAttributes", {"Attributes": dict(attributes)}, then)

    def say_and_end(self, text: str) -> str:
        return self._add("MessageParticipant", {"Text": text}, self._hang_up)

    def transfer(self, arn: str) -> str:
        if not (found := _ARN.fullmatch(arn)):
            raise InputError(
                f"{arn!r} is not the ARN of an Amazon Connect queue or contact flow; "
                "give one such as arn:aws:connect:REGION:ACCOUNT:instance/ID/queue/ID"
            )
        failed = self.say_and_end("Sorry, we cannot take your call right now. Please call again later.")
        if found[1] == "contact-flow":
            return self._add("TransferToFlow", {"ContactFlowId": arn}, failed)
        queue = self._add("TransferContactToQueue", {}, failed, ("QueueAtCapacity", "NoMatchingError"))
        return self._add("UpdateContactTargetQueue", {"QueueId": arn}, queue, on_error=failed)

    def document(self, start: str) -> str:
        actions = list(reversed(self._by_content.values()))
        # Actions were added after all that they lead to, so one pass finds how far along each one is.
        columns, positions, heights = {start: 0}, {}, dict[int, int]()
        for action in actions:
            if (column := columns.get(action["Identifier"])) is None:
                continue
            heights[column] = heights.get(column, -1) + 1
            positions[action["Identifier"]] = {"Position": {"x": 200 + 300 * column, "y": 40 + 320 * heights[column]}}
            ways = action["Transitions"]
            for way in [ways, *ways["Errors"], *ways["Conditions"]] if ways else ():
                columns[way["NextAction"]] = max(columns.get(way["NextAction"], 0), column + 1)
        text = json.dumps(
            {
                "Version": "2019-10-30",
                "StartAction": start,
                "Metadata": {"EntryPointPosition": {"x": 40, "y": 40}, "ActionMetadata": positions},
                "Actions": [action for action in actions if action["Identifier"] in positions],
            },
            ensure_ascii=False,
        )
        if len(text) > MOST_CHARACTERS:
            raise _too_large(f"{MOST_CHARACTERS:,} characters")
        return text

    def _add(
        self,
        kind: str,
        parameters: dict[str, Any],
        then: str | None,
        errors: Sequence[str] = ("NoMatchingError",),
        conditions: Sequence[Condition] = (),
        on_error: str | None = None,
    ) -> str:
        transitions = {
            "NextAction": then,
            "Errors": [{"NextAction": on_error or then, "ErrorType": error} for error in errors],
            "Conditions": [
                {"NextAction": to, "Condition": {"Operator": operator, "Operands": [operand]}}
                for operator, operand, to in conditions
            ],
        }
        action = {"Type": kind, "Parameters": parameters, "Transitions": transitions if then else {}}
        identifier = f"{kind}-{len(self._by_content) + 1}"
        action = self._by_content.setdefault(json.dumps(action), {"Identifier": identifier} | action)
        if len(self._by_content) > MOST_ACTIONS:
            raise _too_large(f"{MOST_ACTIONS} actions")
        return str(action["Identifier"])


def _asking(prompt: str, stores: str) -> dict[str, Any]:
    if len(prompt) > MOST_PROMPT_CHARACTERS:
        raise InputError(
            f"a prompt is over Amazon Connect's limit of {MOST_PROMPT_CHARACTERS:,} characters; set --max-choices"
        )
    return {"Text": prompt, "StoreInput": stores, "InputTimeLimitSeconds": "8"}


def _too_large(limit: str) -> InputError:
    return InputError(
        f"the flow is over Amazon Connect's limit of {limit}; build one for each answer to its first question "
        "with --known QUESTION=ANSWER"
    )
