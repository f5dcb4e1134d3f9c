"""Reading and writing DynamoDB items, and finding a stack's tables."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import boto3
from boto3.dynamodb.conditions import ConditionBase, ConditionExpressionBuilder
from botocore.config import Config
from botocore.exceptions import ClientError

from callscope.errors import StoreError
from callscope.intake.records import FORMAT_VERSION, check_format
from callscope.results import Output

Item = dict[str, Any]

# Requests that wait on the network are made this many at a time.
THREADS = 8
RETRIES = Config(retries={"mode": "standard", "max_attempts": 8})


def stack_outputs(name: str, *keys: str) -> list[str]:
    outputs = _outputs_of(name)
    if not outputs.keys() >= set(keys):
        raise StoreError(f"the stack {name} is of an older release, or not Callscope's; run `npx cdk deploy`")
    return [outputs[key] for key in keys]


def _outputs_of(name: str) -> dict[str, str]:
    client = boto3.client("cloudformation", config=RETRIES)
    try:
        (stack,) = client.describe_stacks(StackName=name)["Stacks"]
    except ClientError as error:
        if error.response["Error"]["Code"] != "ValidationError":
            raise
        raise StoreError(
            f"{client.meta.region_name} has no stack {name}; check its name, and AWS_DEFAULT_REGION"
        ) from None
    return {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}


def pages(operation: Callable[..., Any], **request: Any) -> Iterator[Item]:
    while True:
        page = operation(**{"ConsistentRead": True} | _rendered(request))
        yield from map(checked, page["Items"])
        if "LastEvaluatedKey" not in page:
            return
        request["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def put_if(table: Any, item: Item, condition: ConditionBase) -> Item | None:
    """The item that was replaced (empty if there was none), or None if the condition failed."""
    try:
        answer = table.put_item(Item=item, ReturnValues="ALL_OLD", **_rendered({"ConditionExpression": condition}))
    except ClientError as error:
        if error.response["Error"]["Code"] == "ConditionalCheckFailedException":
            return None
        raise
    return dict(answer.get("Attributes", {}))


def _rendered(request: dict[str, Any]) -> dict[str, Any]:
    """A table numbers the placeholders of all its conditions with one counter, so two threads would mix them up."""
    builder, rendered = ConditionExpressionBuilder(), dict(request)
    for name, value in request.items():
        if isinstance(value, ConditionBase):
            rendered[name], names, values = builder.build_expression(value, name == "KeyConditionExpression")
            for key, more in (("ExpressionAttributeNames", names), ("ExpressionAttributeValues", values)):
                rendered |= {key: rendered.get(key, {}) | more} if more else {}
    return rendered


def as_item(record: Output, exclude: set[str] | None = None) -> Item:
    fields: Item = json.loads(record.model_dump_json(exclude=exclude), parse_float=Decimal)
    return fields | {"format_version": FORMAT_VERSION}


def checked(item: Item) -> Item:
    check_format(int(item.get("format_version", 0)), "an item in DynamoDB")
    return item
