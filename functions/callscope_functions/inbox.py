"""Fetches an object from S3 and sees it through the library's intake."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from callscope import limits
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.intake.ledger import Ledger, Recorded, revise
from callscope.intake.outcomes import blank_outcome, record_file
from callscope.intake.pieces import plan_pieces
from callscope.intake.reading import EVERYTHING, not_analyzed, read_file
from callscope.intake.records import FileOutcome
from callscope.intake.sources import SourceFile
from callscope.intake.submissions import Submission, submit
from callscope.intake.work import Piece, Work
from callscope.readers.files import check_name
from callscope.stores.cloud.arrivals import Arrivals, TooLargeForNowError, file_for
from callscope.stores.cloud.dynamodb import RETRIES
from callscope_functions.current import CurrentPipeline
from callscope_functions.environment import AnalyzerVariables
from callscope_functions.telemetry import cause_of

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

# Ten objects share an invocation, so anything bigger goes to the queue for large files.
SMALL_BYTES = 2 * limits.MIB

_LONGEST_RETRY_SECONDS = 3600


class Inbox:
    def __init__(self, environment: AnalyzerVariables) -> None:
        self._environment, self._arrivals = environment, Arrivals()
        self._settings, self._store = environment.settings(), environment.store()
        self._pipeline = CurrentPipeline(self._settings, self._store, defers=bool(environment.gpu_endpoint))
        self._ledger = Ledger(self._store, lambda result: self._pipeline().score(result), self._settings.retention_days)

    def take(self, work: Work, *, is_retry: bool) -> Counter[str]:
        """Analyse it or pass it on, and count the entries by status. Raises only what a retry could cure."""
        if work.key.endswith("/"):  # The console's stand-in for a folder.
            return Counter()
        with tempfile.TemporaryDirectory() as folder:
            file = file_for(work, Path(folder, "object"))
            outcome = blank_outcome(file, self._settings, work.piece)
            if is_retry:  # A function that is killed can say nothing, so it is said beforehand.
                self._note_failure(outcome, "the function stopped, perhaps out of time or memory")
            try:
                try:
                    return self._fetch_and_analyze(work, file, outcome)
                except (InputError, NothingToAnalyzeError) as error:
                    return self._record([not_analyzed(error, file, None, self._settings)], outcome)
                except TooLargeForNowError:
                    return self._pass_on([work], outcome)
            except Exception as error:
                self._note_failure(outcome, cause_of(error))
                raise

    def rescore(self, call_ids: list[str]) -> Counter[str]:
        pipeline = self._pipeline(up_to_the_moment=True)
        for call_id in call_ids:
            revise(self._store, call_id, pipeline.score)
        return Counter(rescored=len(call_ids))

    def hasten_retry(self, receipt: str, attempts: int) -> None:
        """The queue's own wait is sized for a function that hangs, and is too long after a passing fault."""
        seconds = min(self._environment.first_retry_seconds * 4 ** (attempts - 1), _LONGEST_RETRY_SECONDS)
        with suppress(BotoCoreError, ClientError):
            self._sqs.change_message_visibility(
                QueueUrl=self._environment.own_queue_url, ReceiptHandle=receipt, VisibilityTimeout=round(seconds)
            )

    def _fetch_and_analyze(self, work: Work, file: SourceFile, outcome: FileOutcome) -> Counter[str]:
        check_name(work.key)
        fetched = self._arrivals.fetch(work, file, limits.JSON_LINES_BYTES, None if work.is_large else SMALL_BYTES)
        if fetched is None:
            return Counter()
        (file, etag), pipeline = fetched, self._pipeline()
        if not work.piece and len(parts := plan_pieces(file, self._settings)) > 1:
            pieces = (
                Piece(number=number, of=len(parts), start=part.start, stop=part.stop, etag=etag)
                for number, part in enumerate(parts)
            )
            return self._pass_on([work.model_copy(update={"piece": piece}) for piece in pieces], outcome)
        entries = read_file(
            file, self._settings, slice(work.piece.start, work.piece.stop) if work.piece else EVERYTHING
        )
        return self._record((submit(file, place, reading, pipeline) for place, reading in entries), outcome)

    def _record(self, submissions: Iterable[Submission], outcome: FileOutcome) -> Counter[str]:
        done = record_file(submissions, outcome, self._ledger, self._store)
        return Counter("analyzed" if isinstance(one, Recorded) else one.status for one in done)

    def _pass_on(self, works: list[Work], outcome: FileOutcome) -> Counter[str]:
        self._store.put_outcome(outcome.model_copy(update={"state": "queued"}))
        for work in works:
            body = work.model_copy(update={"is_large": True}).model_dump_json()
            self._sqs.send_message(QueueUrl=self._environment.large_files_queue_url, MessageBody=body)
        return Counter()

    def _note_failure(self, outcome: FileOutcome, cause: str) -> None:
        reason = f"{cause}; it is retried, and then kept in the dead-letter queue"
        with suppress(BotoCoreError, ClientError):
            self._store.put_outcome(outcome.model_copy(update={"state": "failed", "reasons": [reason]}))

    @cached_property
    def _sqs(self) -> "SQSClient":
        return boto3.client("sqs", config=RETRIES)
