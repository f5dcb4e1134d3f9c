"""The store in the cloud: results in DynamoDB, their transcripts in S3."""

import json
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import boto3
from boto3.dynamodb.conditions import Attr, Key

from callscope.intake.naming import join_name
from callscope.intake.records import FORMAT_VERSION, FileOutcome, StoredCall, StoredFacts, Tombstone
from callscope.intake.sources import fingerprint
from callscope.results import Result
from callscope.stores.cloud.dynamodb import RETRIES, Item, as_item, checked, pages, put_if, stack_outputs
from callscope.stores.cloud.live import CloudLive
from callscope.stores.cloud.model_files import ModelFiles
from callscope.stores.cloud.s3 import Bucket

DOCUMENTS, FILES, NAMES, TOMBSTONES = "documents/", "FILE#", "NAME#", "ERASED#"

# DynamoDB takes 400 KB. Only a call of many hours, or of one endless turn, comes near it.
_MOST_ITEM_BYTES, _ABRIDGED_CHARACTERS = 350_000, 200


def call_in(item: Item, turns: Sequence[object] = ()) -> StoredCall:
    """A results item holds the call's fields and its result's side by side, and no turns."""
    return StoredCall.model_validate(item | {"result": item | {"turns": turns}})


def _abridged(item: Item) -> Item:
    for quote in filter(None, (item["purpose"], *item["key_sentences"], *(item["quality"] or {}).get("items", ()))):
        quote["text"] = quote["text"] and quote["text"][:_ABRIDGED_CHARACTERS]
    return item | {"satisfaction": item["satisfaction"] and item["satisfaction"] | {"turns": []}}


def _transcripts_of(call_id: str) -> str:
    return f"transcripts/{fingerprint(call_id)}/"


class CloudStore:
    """`results` has one item per call. `intake` has file outcomes, contact records, name links and tombstones."""

    def __init__(self, results_table: str, intake_table: str, live_table: str, transcripts_bucket: str) -> None:
        dynamodb = boto3.resource("dynamodb", config=RETRIES)
        self._results, self._intake = dynamodb.Table(results_table), dynamodb.Table(intake_table)
        self.live, self.bucket = CloudLive(dynamodb.Table(live_table)), Bucket(transcripts_bucket)
        self._models = ModelFiles(self.bucket)
        self._fetched: dict[tuple[str, str], bytes] = {}

    @classmethod
    def of_stack(cls, name: str) -> Self:
        return cls(*stack_outputs(name, "ResultsTable", "IntakeTable", "LiveTable", "TranscriptsBucket"))

    def get_call(self, call_id: str) -> StoredCall | None:
        missing = None
        while found := self._results.get_item(Key={"id": call_id}, ConsistentRead=True).get("Item"):
            item = checked(found)
            transcript = self.bucket.read(item["transcript_key"])
            # Missing once, a newer revision may just have replaced it. Twice, it has expired, and the rest stands.
            if transcript or missing == item["transcript_key"]:
                saved = json.loads(transcript or "{}")
                return call_in(item | saved.get("unabridged", {}), saved.get("turns", ()))
            missing = item["transcript_key"]
        return None

    def results(self, *, with_turns: bool = True, after: str | None = None) -> Iterator[Result]:
        for item in pages(self._results.scan, **{"ExclusiveStartKey": {"id": after}} if after else {}):
            if not with_turns:
                yield Result.model_validate(item | {"turns": []})
            elif call := self.get_call(item["id"]):
                yield call.result

    def put_call(self, call: StoredCall) -> bool:
        result = call.result
        if (name := join_name(result.id)) != result.id:
            self._intake.put_item(
                Item={"pk": NAMES + name, "sk": f"CALL#{result.id}", "format_version": FORMAT_VERSION}
            )
        # Each revision has an object of its own, so an item never points at another writer's transcript.
        key = f"{_transcripts_of(result.id)}{uuid.uuid4().hex}.json"
        transcript = result.model_dump(mode="json", include={"id", "language", "turns"})
        item = as_item(result, exclude={"turns"})
        if len(result.model_dump_json(exclude={"turns"}).encode()) > _MOST_ITEM_BYTES:
            transcript["unabridged"], item = result.model_dump(mode="json", exclude={"turns"}), _abridged(item)
        self.bucket.write(key, json.dumps({"format_version": FORMAT_VERSION} | transcript, ensure_ascii=False))

        item |= as_item(call, exclude={"result"}) | {"transcript_key": key}
        is_next = Attr("revision").eq(call.revision - 1) if call.revision > 1 else Attr("id").not_exists()
        # The second clause lets the SDK repeat a write whose answer was lost.
        replaced = put_if(self._results, item, is_next | Attr("transcript_key").eq(key))
        if replaced is None:
            self.bucket.delete(key)
        elif replaced.get("transcript_key", key) != key:
            self.bucket.delete(replaced["transcript_key"])
        return replaced is not None

    def delete_call(self, call_id: str) -> None:
        """The item goes last, so that after a fault the call can be found and deleted again."""
        purged = self.bucket.purge(_transcripts_of(call_id))
        if (name := join_name(call_id)) != call_id:
            self._intake.delete_item(Key={"pk": NAMES + name, "sk": f"CALL#{call_id}"})
        item = self._results.delete_item(Key={"id": call_id}, ReturnValues="ALL_OLD").get("Attributes")
        if item and item["transcript_key"] not in purged:  # A writer slipped in between.
            self.bucket.purge(_transcripts_of(call_id))

    def ids_named(self, name: str) -> list[str]:
        return [item["sk"].removeprefix("CALL#") for item in self._named(name, "CALL#")]

    def facts_named(self, name: str) -> list[StoredFacts]:
        return [StoredFacts.model_validate(item) for item in self._named(name, "FACTS#")]

    def put_facts(self, facts: StoredFacts) -> None:
        self._put_newest(NAMES + facts.name, f"FACTS#{facts.sender}", facts)

    def facts(self) -> Iterator[StoredFacts]:
        items = pages(self._intake.scan, FilterExpression=Attr("sk").begins_with("FACTS#"))
        return map(StoredFacts.model_validate, items)

    def delete_facts(self, facts: StoredFacts) -> None:
        self._intake.delete_item(Key={"pk": NAMES + facts.name, "sk": f"FACTS#{facts.sender}"})

    def put_outcome(self, outcome: FileOutcome) -> None:
        self._put_newest(FILES + outcome.file, f"PIECE#{outcome.piece}", outcome)

    def outcomes(self) -> Iterator[FileOutcome]:
        return map(FileOutcome.model_validate, pages(self._intake.scan, FilterExpression=Attr("pk").begins_with(FILES)))

    def outcomes_of(self, file: str) -> list[FileOutcome]:
        return [FileOutcome.model_validate(item) for item in self._under(FILES + file)]

    def delete_outcome(self, outcome: FileOutcome) -> None:
        self._intake.delete_item(Key={"pk": FILES + outcome.file, "sk": f"PIECE#{outcome.piece}"})

    def put_tombstone(self, tombstone: Tombstone) -> None:
        self._put_newest(TOMBSTONES + tombstone.key, f"SKETCH#{tombstone.sketch}", tombstone)

    def tombstones(self, key: str) -> list[Tombstone]:
        return [Tombstone.model_validate(item) for item in self._under(TOMBSTONES + key)]

    def documents(self) -> dict[str, str]:
        """Only those that changed since the last time are fetched."""
        self._fetched = {
            found: text
            for found in self.bucket.listing(DOCUMENTS)
            if (text := self._fetched.get(found) or self.bucket.read(found[0]))  # It may just have been withdrawn.
        }
        return {key.removeprefix(DOCUMENTS): text.decode() for (key, _), text in self._fetched.items()}

    def put_document(self, name: str, text: str) -> None:
        self.bucket.write(DOCUMENTS + name, text)

    def delete_document(self, name: str) -> None:
        self.bucket.delete(DOCUMENTS + name)

    def put_model(self, version: str, folder: Path) -> None:
        self._models.put(version, folder)

    def model_folder(self, version: str) -> Path:
        return self._models.folder(version)

    def _put_newest(self, pk: str, sk: str, record: StoredFacts | FileOutcome | Tombstone) -> None:
        condition = Attr("pk").not_exists() | Attr("precedence").lte(record.precedence)
        put_if(self._intake, as_item(record) | {"pk": pk, "sk": sk, "precedence": record.precedence}, condition)

    def _under(self, pk: str) -> Iterator[Item]:
        return pages(self._intake.query, KeyConditionExpression=Key("pk").eq(pk))

    def _named(self, name: str, kind: str) -> Iterator[Item]:
        return pages(
            self._intake.query, KeyConditionExpression=Key("pk").eq(NAMES + name) & Key("sk").begins_with(kind)
        )
