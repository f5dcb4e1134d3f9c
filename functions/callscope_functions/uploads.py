"""Takes in the surveys, reviews, scorecards and topic rules that land in the setup bucket."""

from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any

import boto3
from aws_lambda_powertools.utilities.typing import LambdaContext

from callscope.feedback.joining import Joined, by_call, join
from callscope.feedback.reviews import read_reviews
from callscope.feedback.rows import FeedbackFile, scale_in_folders
from callscope.feedback.scorecards import put_in_force
from callscope.feedback.surveys import read_surveys
from callscope.feedback.topics import put_rules_in_force
from callscope.intake.sources import SourceFile
from callscope.intake.work import Piece, Work
from callscope.readers.scorecards import read_scorecard
from callscope.stores.cloud.dynamodb import RETRIES
from callscope.stores.store import Store, customisation_of
from callscope_functions.environment import UploadVariables
from callscope_functions.setup_files import Changes, receive
from callscope_functions.telemetry import failing_discreetly, logger, metrics

# Joining a call takes a few round trips, so this many fit well within one invocation.
CALLS_PER_PIECE = 2000
_MOST_LISTED = 50


@cache
def setting() -> tuple[UploadVariables, Store]:
    variables = UploadVariables.read()
    return variables, variables.store()


def use(work: Work, file: SourceFile, etag: str) -> Changes:
    variables, store = setting()
    path = PurePosixPath(work.key)
    if path.parts[0] == "scorecards":
        put_in_force(read_scorecard(file.path, path.name), store)
        return {"imported": 1}
    if path.parts[0] == "topics":
        put_rules_in_force(file.path, store, path.name)
        return {"imported": 1}
    scale = scale_in_folders(path.parts[1:-1])
    if path.parts[0] == "surveys":
        found = read_surveys(file.path, scale)
    else:
        found = read_reviews(file.path, customisation_of(store).scorecards, scale)
    groups = by_call(found.rows)
    if work.piece:
        joined = join(groups[work.piece.start : work.piece.stop], file, store)
        return _account(joined, FeedbackFile([], [], []) if work.piece.number else found)
    if len(groups) <= CALLS_PER_PIECE:
        return _account(join(groups, file, store), found)
    starts, sqs = range(0, len(groups), CALLS_PER_PIECE), boto3.client("sqs", config=RETRIES)
    for number, start in enumerate(starts):
        piece = Piece(number=number, of=len(starts), start=start, stop=start + CALLS_PER_PIECE, etag=etag)
        message = work.model_copy(update={"piece": piece}).model_dump_json()
        sqs.send_message(QueueUrl=variables.own_queue_url, MessageBody=message)
    return {"state": "queued"}


def _account(joined: Joined, found: FeedbackFile) -> Changes:
    reasons = found.mistakes[:_MOST_LISTED] + found.notes
    for rows, what in (
        (joined.unmatched, "no call yet, and will join it when it comes"),
        (joined.ambiguous, "several calls"),
    ):
        lines = ", ".join(str(row.line) for row in rows[:_MOST_LISTED]) + ", …" * (len(rows) > _MOST_LISTED)
        reasons += [f"{len(rows):,} matched {what}: line {lines}"] * bool(rows)
    rejected = len(found.mistakes) + len(joined.ambiguous)
    return {"imported": joined.calls + len(joined.unmatched), "rejected": rejected, "reasons": reasons}


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], _: LambdaContext) -> None:
    """The queue gives one message at a time."""
    for record in event["Records"]:
        with failing_discreetly(message_id=record["messageId"]):
            work = Work.from_message(record["body"])
            receive(work, *setting(), partial(use, work))
