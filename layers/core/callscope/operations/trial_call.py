"""Sends the doctor's sample call through a stack, a step at a time, and takes it out again."""

import gzip
import json
import secrets
import time
from collections.abc import Callable
from typing import Any, TypeVar

import boto3
from botocore.config import Config

from callscope.intake.records import StoredCall
from callscope.intake.sources import fingerprint
from callscope.operations.cloud_copies import CloudCopies
from callscope.operations.erasure import erase_awaited, erase_calls
from callscope.operations.findings import Verdict, judge_sample, sample_call
from callscope.reports.export import file_key
from callscope.reports.feed import CALL, Feed
from callscope.reports.tables import CallRow
from callscope.stores.cloud.dynamodb import RETRIES, stack_outputs
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.cloud.store import CloudStore

_Found = TypeVar("_Found")

# The export may work for minutes, and the SDK would start it again after one.
_PATIENT = Config(read_timeout=620, retries={"mode": "standard", "max_attempts": 3})


class TrialCall:
    def __init__(self, stack: str, seconds: float) -> None:
        self._stack, self._seconds, self._id = stack, seconds, f"callscope-doctor-{secrets.token_hex(4)}"
        inbox, prefix = stack_outputs(stack, "InboxBucket", "InboxLocation")
        self._inbox, self._store = Bucket(inbox), CloudStore.of_stack(stack)
        self._key, self._is_uploaded = f"{self._inbox.key_of(prefix)}{self._id}.json", False
        self.stored: StoredCall | None = None

    def follow_live(self) -> Verdict:
        reply = self._invoke("LivePurposeFunction", sample_call(self._id))
        if reply.get("purpose"):
            return "ok", "the sample's purpose came back"
        return "problem", f"the function gave no purpose ({reply.get('errorMessage')}); its log says where it failed"

    def upload(self) -> Verdict:
        began = time.monotonic()
        self._inbox.write(self._key, json.dumps(sample_call(self._id)))
        self._is_uploaded = True
        outcomes = self._awaited(lambda: self._store.outcomes_of(fingerprint(self._inbox.uri(self._key))))
        self.stored = self._store.get_call(self._id)
        if self.stored:
            status, detail = judge_sample(self.stored.result)
            return status, f"after {time.monotonic() - began:.0f} s {detail}"
        if not outcomes:
            return "problem", (
                f"nothing came of it in {self._seconds:.0f} s. If the checks above pass, "
                "look at the dashboard for a long queue, and at the Analyzer function's log"
            )
        reason = "; ".join(outcomes[0].reasons)
        hint = ". If the bucket has a KMS key, set inbox_key_arn" * ("GetObject failed with AccessDenied" in reason)
        return "problem", reason + hint

    def export(self) -> Verdict:
        table, bucket = stack_outputs(self._stack, "FeedTable", "ReportsBucket")
        feed, reports = Feed(table), Bucket(bucket)
        if not (partition := self._awaited(lambda: feed.partition_of(CALL + self._id))):
            return "problem", "the sample did not reach the feed; look at the Changes function's log"

        def is_exported() -> bool:
            self._invoke("ExportFunction", {})
            packed = reports.read(file_key(CallRow.table, partition))
            return packed is not None and self._id.encode() in gzip.decompress(packed)

        if self._awaited(is_exported):
            return "ok", "the sample is in them"
        return "problem", "the sample was not written to them; look at the Export function's log"

    def query(self) -> Verdict:
        database, workgroup = stack_outputs(self._stack, "AthenaDatabase", "AthenaWorkgroup")
        athena = boto3.client("athena", config=RETRIES)
        name = athena.start_query_execution(
            QueryString=f"SELECT call_id FROM {CallRow.table} LIMIT 1",
            QueryExecutionContext={"Database": database},
            WorkGroup=workgroup,
        )["QueryExecutionId"]

        def ended() -> Any:
            status = athena.get_query_execution(QueryExecutionId=name)["QueryExecution"]["Status"]
            return status["State"] not in ("QUEUED", "RUNNING") and status

        if (status := self._awaited(ended) or {}).get("State") == "SUCCEEDED":
            return "ok", "the calls table can be queried"
        return "problem", f"a query did not succeed: {status.get('StateChangeReason', 'it took too long')}"

    def clear(self) -> Verdict:
        """Its tombstone keeps it out, should its event still be on the way."""
        copies = CloudCopies.of_stack(self._stack)
        copies.follow(erase_calls(self._store, copies, [self._id]))
        erase_awaited(self._store, self._id)
        for outcome in self._store.outcomes_of(fingerprint(self._inbox.uri(self._key))):
            self._store.delete_outcome(outcome)
        if self._is_uploaded:
            self._inbox.purge(self._key)
        return "ok", "the sample is erased"

    def _invoke(self, function: str, event: object) -> dict[str, Any]:
        (name,) = stack_outputs(self._stack, function)
        answer = boto3.client("lambda", config=_PATIENT).invoke(FunctionName=name, Payload=json.dumps(event))
        return json.loads(answer["Payload"].read() or "null") or {}

    def _awaited(self, look: Callable[[], _Found]) -> _Found:
        give_up_at = time.monotonic() + self._seconds
        while not (found := look()) and time.monotonic() < give_up_at:
            time.sleep(1)
        return found
