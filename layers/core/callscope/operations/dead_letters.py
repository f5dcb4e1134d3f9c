"""Sends each dead letter to whatever can finish its work. SQS's own redrive knows only those that came from a queue."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, Literal

import boto3

from callscope.intake.work import Rescore, Work
from callscope.operations.background import Background
from callscope.reports.rebuild import rebuild_stack
from callscope.stores.cloud.dynamodb import RETRIES, stack_outputs
from callscope.stores.cloud.store import CloudStore

Kind = Literal[
    "transcripts",
    "setup files",
    "business tables",
    "re-scoring",
    "report changes",
    "GPU scores",
    "schedules",
    "unknown",
]

WAIT_SECONDS = 3

_HIDDEN_SECONDS = 3600


def redrive(stack: str, *, dry_run: bool = False) -> Counter[Kind]:
    """A letter is deleted only once its work has been handed on. Unknown ones stay."""
    letters, router = (
        boto3.resource("sqs", config=RETRIES).Queue(*stack_outputs(stack, "DeadLetterQueue")),
        _Router(stack),
    )
    counts: Counter[Kind] = Counter()
    held: dict[str, Any] = {}
    try:
        # A short poll asks only some of SQS's servers, and can come back empty when the queue is not.
        while messages := letters.receive_messages(
            MaxNumberOfMessages=10, WaitTimeSeconds=WAIT_SECONDS, VisibilityTimeout=_HIDDEN_SECONDS
        ):
            held |= {message.message_id: message for message in messages}
            for message in messages:
                kind, resend = router.route(message.body)
                counts[kind] += 1
                if resend and not dry_run:
                    resend()
                    held.pop(message.message_id).delete()
    finally:
        for message in held.values():
            message.change_visibility(VisibilityTimeout=0)
    return counts


class _Router:
    def __init__(self, stack: str) -> None:
        self._stack, self._background = stack, Background(stack)
        self._setup, self._uploads, self._flows = stack_outputs(
            stack, "SetupBucket", "UploadsQueue", "CallFlowFunction"
        )
        self._invoke = partial(boto3.client("lambda", config=RETRIES).invoke, InvocationType="Event")
        self._send = boto3.client("sqs", config=RETRIES).send_message
        # These letters do not say which calls they were about, so one pass over the table answers them all.
        self._rebuild, self._score_waiting = cache(lambda: rebuild_stack(stack)), cache(self._rescore_waiting)

    def route(self, body: str) -> tuple[Kind, Callable[[], Any] | None]:
        with suppress(ValueError, KeyError, TypeError):
            message = json.loads(body)
            if "DDBStreamBatchInfo" in message:
                return "report changes", self._rebuild
            if "due" in message or "inferenceId" in message:
                return "GPU scores", self._score_waiting
            if "rescore" in message:
                return "re-scoring", lambda: self._background.send([Rescore.model_validate(message)])
            if "source" in message and message["source"] == "aws.events":
                return "schedules", lambda: None  # The next run does the same work.
            return self._route_file(Work.from_message(body), body)
        return "unknown", None

    def _route_file(self, work: Work, body: str) -> tuple[Kind, Callable[[], Any]]:
        if work.bucket != self._setup:
            # There a file has a function to itself, with the most time and memory.
            return "transcripts", lambda: self._background.send([work.model_copy(update={"is_large": True})])
        if work.key.startswith("flows/"):
            return "business tables", partial(self._invoke, FunctionName=self._flows, Payload=body)
        return "setup files", partial(self._send, QueueUrl=self._uploads, MessageBody=body)

    def _rescore_waiting(self) -> None:
        results = CloudStore.of_stack(self._stack).results(with_turns=False)
        self._background.rescore([result.id for result in results if result.is_waiting])
