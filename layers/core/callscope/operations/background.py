"""A stack's queue for work that can wait. It has a function of its own, so new calls never stand behind it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import boto3
from pydantic import BaseModel

from callscope.errors import StoreError
from callscope.intake.work import Rescore
from callscope.stores.cloud.dynamodb import RETRIES, stack_outputs

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

POLL_SECONDS = 2.0
# SQS's counts can lag this far behind a send.
LAG_SECONDS = 60

# About a day's work at the least concurrency. A message that waited seven would be lost.
_MOST_WAITING = 20_000
_CALLS_PER_MESSAGE, _MESSAGES_PER_REQUEST, _ATTEMPTS = 20, 10, 5
_ZEROS = 3


class Background:
    def __init__(self, stack: str) -> None:
        self._sqs = boto3.client("sqs", config=RETRIES)
        self._url, self._dead_letters = stack_outputs(stack, "BackgroundQueue", "DeadLetterQueue")
        self._dead_before = messages_in(self._dead_letters, self._sqs)

    def has_failures(self) -> bool:
        """Whether there are more dead letters than when this was made."""
        return messages_in(self._dead_letters, self._sqs) > self._dead_before

    def waiting(self) -> int:
        return messages_in(self._url, self._sqs)

    def send(self, messages: Sequence[BaseModel]) -> None:
        """Waits first, if the queue is long."""
        while messages and self.waiting() > _MOST_WAITING:
            time.sleep(10 * POLL_SECONDS)
        for start in range(0, len(messages), _MESSAGES_PER_REQUEST):
            self._send_some(messages[start : start + _MESSAGES_PER_REQUEST])

    def rescore(self, call_ids: Sequence[str]) -> int:
        """Returns the number of messages."""
        starts = range(0, len(call_ids), _CALLS_PER_MESSAGE)
        for first in range(0, len(starts), 1000):
            self.send([Rescore(rescore=call_ids[at : at + _CALLS_PER_MESSAGE]) for at in starts[first : first + 1000]])
        return len(starts)

    def draining(self) -> Iterator[int]:
        """How many messages are left, every few seconds until there are none."""
        zeros, trusted_at = 0, time.monotonic() + LAG_SECONDS
        while zeros < _ZEROS or time.monotonic() < trusted_at:
            time.sleep(POLL_SECONDS)
            yield (left := self.waiting())
            zeros = 0 if left else zeros + 1

    def _send_some(self, messages: Iterable[BaseModel]) -> None:
        bodies = {str(at): message.model_dump_json() for at, message in enumerate(messages)}
        for attempt in range(_ATTEMPTS):
            # A batch can fail in part, and still answer 200.
            answer = self._sqs.send_message_batch(
                QueueUrl=self._url, Entries=[{"Id": name, "MessageBody": body} for name, body in bodies.items()]
            )
            if not (bodies := {one["Id"]: bodies[one["Id"]] for one in answer.get("Failed", ())}):
                return
            time.sleep(attempt)
        raise StoreError(f"the queue refused a message ({answer['Failed'][0]['Code']}); run the command again")


def messages_in(queue_url: str, sqs: "SQSClient | None" = None) -> int:
    """Waiting, or being worked on."""
    found = (sqs or boto3.client("sqs", config=RETRIES)).get_queue_attributes(
        QueueUrl=queue_url, AttributeNames=["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    )
    return sum(map(int, found["Attributes"].values()))
