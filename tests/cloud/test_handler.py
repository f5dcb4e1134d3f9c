import io
import json
import logging
from types import SimpleNamespace

import boto3
import pytest

from callscope import analyze
from callscope.intake import pieces
from callscope.intake.statuses import file_statuses
from callscope_functions import analyze as function
from callscope_functions import inbox
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.support import BILLING, DELIVERY, ROOT, json_lines, native

BUCKET, KEY = "example-inbox", "calls/call 1+2.json"
CONTEXT = SimpleNamespace(function_name="f", memory_limit_in_mb=1, invoked_function_arn="arn", aws_request_id="1")
SAMPLE = json.loads((ROOT / "events/analyze.json").read_text())["Records"][0]


class Stack:
    def __init__(self):
        self.store, self.s3 = mocked_store("test"), boto3.client("s3")
        self.s3.create_bucket(Bucket=BUCKET)
        self.large_files = boto3.resource("sqs").create_queue(QueueName="large")
        self.saves = 0

    def upload(self, key, content, **more):
        """Returns the event's body."""
        self.s3.put_object(
            Bucket=BUCKET, Key=key, Body=content if isinstance(content, str) else json.dumps(content), **more
        )
        self.saves += 1
        event = json.loads(SAMPLE["body"])
        # Sequencers differ in length: as text, "F" would sort after "1E".
        event["detail"]["object"] |= {"key": key, "sequencer": f"{15 * self.saves:X}"}
        return json.dumps(event)

    def deliver(self, *bodies):
        """Returns the positions of the messages to retry."""
        records = [SAMPLE | {"messageId": str(at), "body": body} for at, body in enumerate(bodies)]
        return [
            int(one["itemIdentifier"]) for one in function.handler({"Records": records}, CONTEXT)["batchItemFailures"]
        ]

    def handed_over(self):
        bodies = []
        while messages := self.large_files.receive_messages(MaxNumberOfMessages=10):
            bodies += [message.body for message in messages]
        return bodies

    def statuses(self):
        return [(file.status, file.analyzed, file.rejected) for file in file_statuses(self.store.outcomes())]

    def items(self):
        return boto3.resource("dynamodb").Table("test-results").scan()["Items"]


@pytest.fixture
def stack(monkeypatch):
    with mocked_aws():
        stack = Stack()
        environment = {
            "RESULTS_TABLE": "test-results",
            "INTAKE_TABLE": "test-intake",
            "TRANSCRIPTS_BUCKET": "test-transcripts",
            "LARGE_FILES_QUEUE_URL": stack.large_files.url,
            "CUSTOMER_KEY_SECRET": boto3.client("secretsmanager").create_secret(Name="key", SecretString="key")["ARN"],
            "CALLSCOPE_SETTINGS": '{"time_zone": "Europe/Paris"}',
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        function.inbox.cache_clear()
        yield stack


@pytest.mark.parametrize("sample", sorted((ROOT / "events").iterdir()), ids=lambda path: path.name)
def test_each_sample_event_gives_the_result_that_the_library_gives(stack, sample):
    document = native(BILLING, id="c1", started_at="2026-03-02T14:05:00Z")
    stack.upload(KEY, document)
    assert function.handler(json.loads(sample.read_text()), CONTEXT) == {"batchItemFailures": []}
    assert stack.store.get_call("c1").result == analyze(document).model_copy(update={"source": f"s3://{BUCKET}/{KEY}"})


def test_duplicate_and_late_events_leave_the_newest_result_and_one_transcript(stack):
    old = stack.upload(KEY, native(BILLING))
    stack.deliver(old)
    new = stack.upload(KEY, native(DELIVERY))
    assert stack.deliver(new, old, new, old) == []
    (item,) = stack.items()
    assert "sofa" in item["purpose"]["text"]
    assert [one["Key"] for one in stack.s3.list_objects_v2(Bucket="test-transcripts")["Contents"]] == [
        item["transcript_key"]
    ]
    assert stack.statuses() == [("analyzed", 1, 0)]


def test_a_bad_file_is_recorded_once_and_only_a_passing_fault_is_retried(stack):
    unreachable = stack.upload("d.json", "").replace(BUCKET, "another-bucket")
    gone = stack.upload("e.json", "")
    stack.s3.delete_object(Bucket=BUCKET, Key="e.json")
    bodies = [
        stack.upload("a.json", "{"),
        stack.upload("b.json", native(BILLING)),
        unreachable,
        stack.upload("c.wav", ""),
        gone,
    ]
    assert stack.deliver(*bodies) == [2]
    assert [status for status, _, _ in stack.statuses()] == ["failed", "rejected", "analyzed", "skipped", "skipped"]


def test_object_metadata_gives_facts(stack):
    metadata = {"agent": "dana", "started-at": "2026-07-01 09:00", "customer-id": "cust-77", "unrelated": "x"}
    stack.deliver(stack.upload(KEY, native(BILLING), Metadata=metadata))
    (item,) = stack.items()
    assert (item["agent"], item["started_at"], len(item["customer"])) == ("dana", "2026-07-01T07:00:00Z", 32)


def test_a_large_file_is_finished_in_pieces_however_they_are_delivered(stack, monkeypatch):
    monkeypatch.setattr(inbox, "SMALL_BYTES", 100)
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 20_000)
    event = stack.upload("calls.jsonl", "{bad\n" + json_lines(*(native(DELIVERY, id=at) for at in range(24))))
    stack.deliver(event)
    stack.deliver(*stack.handed_over())
    first, *rest = stack.handed_over()
    assert len(rest) > 10
    stack.deliver(*reversed(rest), rest[0])
    assert stack.statuses()[0][0] == "in_progress"
    stack.deliver(first, event)
    assert stack.statuses() == [("analyzed", 24, 1)]
    assert len(stack.items()) == 24


def test_logs_and_metrics_hold_no_call_text(stack, capsys, monkeypatch):
    function.logger.addHandler(handler := logging.StreamHandler(logged := io.StringIO()))
    handler.setFormatter(function.logger.registered_formatter)
    stack.deliver(stack.upload("a.json", native(BILLING)))
    monkeypatch.setattr(type(stack.store), "put_call", lambda _, call: int(call.result.turns[1].text))
    assert stack.deliver(stack.upload("b.json", native(BILLING))) == [0]
    function.logger.removeHandler(handler)
    output = logged.getvalue() + capsys.readouterr().out
    assert '"cause":"ValueError"' in output
    assert '"Analyzed"' in output
    assert "charged twice" not in output
