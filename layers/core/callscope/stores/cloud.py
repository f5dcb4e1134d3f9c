"""The store in the cloud: results in DynamoDB, their transcripts in S3."""

import json
import uuid
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Self

import boto3
from boto3.dynamodb.conditions import Attr, ConditionBase, Key
from botocore.config import Config
from botocore.exceptions import ClientError

from callscope.errors import StoreError
from callscope.intake.naming import join_name
from callscope.intake.records import FORMAT_VERSION, FileOutcome, StoredCall, StoredFacts
from callscope.intake.sources import fingerprint
from callscope.results import Output
from callscope.stores.store import check_format

Item = dict[str, Any]

RETRIES = Config(retries={"mode": "standard", "max_attempts": 8})


class CloudStore:
    """`results` has one item per call. `intake` has file outcomes, contact records and name links."""

    def __init__(self, results_table: str, intake_table: str, transcripts_bucket: str) -> None:
        dynamodb = boto3.resource("dynamodb", config=RETRIES)
        self._results, self._intake = dynamodb.Table(results_table), dynamodb.Table(intake_table)
        self._s3 = boto3.client("s3", config=RETRIES)
        self._bucket = transcripts_bucket

    @classmethod
    def of_stack(cls, name: str) -> Self:
        (stack,) = boto3.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
        outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}
        if "ResultsTable" not in outputs:
            raise StoreError(f"{name} is not a deployed Callscope stack")
        return cls(outputs["ResultsTable"], outputs["IntakeTable"], outputs["TranscriptsBucket"])

    def get_call(self, call_id: str) -> StoredCall | None:
        missing = None
        while found := self._results.get_item(Key={"id": call_id}, ConsistentRead=True).get("Item"):
            item = _checked(found)
            try:
                transcript = json.load(self._s3.get_object(Bucket=self._bucket, Key=item["transcript_key"])["Body"])
            except self._s3.exceptions.NoSuchKey:
                if missing == item["transcript_key"]:
                    # Gone for good, as under a lifecycle rule. The rest of the result stands.
                    return StoredCall.model_validate(item | {"result": item | {"turns": []}})
                missing = item["transcript_key"]  # A newer revision may just have replaced it.
            else:
                return StoredCall.model_validate(item | {"result": item | {"turns": transcript["turns"]}})
        return None

    def put_call(self, call: StoredCall) -> bool:
        result = call.result
        if (name := join_name(result.id)) != result.id:
            self._intake.put_item(
                Item={"pk": f"NAME#{name}", "sk": f"CALL#{result.id}", "format_version": FORMAT_VERSION}
            )
        # Each revision has an object of its own, so an item never points at another writer's transcript.
        key = f"transcripts/{fingerprint(result.id)}/{uuid.uuid4().hex}.json"
        transcript = result.model_dump(mode="json", include={"id", "language", "turns"})
        body = json.dumps({"format_version": FORMAT_VERSION} | transcript, ensure_ascii=False).encode()
        self._s3.put_object(Bucket=self._bucket, Key=key, Body=body, ContentType="application/json")

        item = _as_item(result, exclude={"turns"}) | _as_item(call, exclude={"result"}) | {"transcript_key": key}
        # The last clause lets the SDK repeat a write whose answer was lost.
        condition = Attr("id").not_exists() | Attr("revision").eq(call.revision - 1) | Attr("transcript_key").eq(key)
        replaced = _put_if(self._results, item, condition)
        if replaced is None:
            self._s3.delete_object(Bucket=self._bucket, Key=key)
        elif replaced.get("transcript_key", key) != key:
            self._s3.delete_object(Bucket=self._bucket, Key=replaced["transcript_key"])
        return replaced is not None

    def ids_named(self, name: str) -> list[str]:
        return [item["sk"].removeprefix("CALL#") for item in self._named(name, "CALL#")]

    def facts_named(self, name: str) -> list[StoredFacts]:
        return [StoredFacts.model_validate(item) for item in self._named(name, "FACTS#")]

    def put_facts(self, facts: StoredFacts) -> None:
        self._put_newest(f"NAME#{facts.name}", f"FACTS#{facts.sender}", facts)

    def put_outcome(self, outcome: FileOutcome) -> None:
        self._put_newest(f"FILE#{outcome.file}", f"PIECE#{outcome.piece}", outcome)

    def outcomes(self) -> Iterator[FileOutcome]:
        return map(FileOutcome.model_validate, self._pages("scan", FilterExpression=Attr("pk").begins_with("FILE#")))

    def _put_newest(self, pk: str, sk: str, record: StoredFacts | FileOutcome) -> None:
        condition = Attr("pk").not_exists() | Attr("precedence").lte(record.precedence)
        _put_if(self._intake, _as_item(record) | {"pk": pk, "sk": sk, "precedence": record.precedence}, condition)

    def _named(self, name: str, kind: str) -> Iterator[Item]:
        return self._pages("query", KeyConditionExpression=Key("pk").eq(f"NAME#{name}") & Key("sk").begins_with(kind))

    def _pages(self, operation: str, **request: Any) -> Iterator[Item]:
        while True:
            page = getattr(self._intake, operation)(ConsistentRead=True, **request)
            yield from map(_checked, page["Items"])
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def _put_if(table: Any, item: Item, condition: ConditionBase) -> Item | None:
    """The item that was replaced (empty if there was none), or None if the condition failed."""
    try:
        answer = table.put_item(Item=item, ConditionExpression=condition, ReturnValues="ALL_OLD")
    except ClientError as error:
        if error.response["Error"]["Code"] == "ConditionalCheckFailedException":
            return None
        raise
    return dict(answer.get("Attributes", {}))


def _as_item(record: Output, exclude: set[str] | None = None) -> Item:
    fields: Item = json.loads(record.model_dump_json(exclude=exclude), parse_float=Decimal)
    return fields | {"format_version": FORMAT_VERSION}


def _checked(item: Item) -> Item:
    check_format(int(item["format_version"]), "an item in DynamoDB")
    return item
