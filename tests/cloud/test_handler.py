import io
import json
import logging

import openpyxl
import pytest

from callscope import analyze
from callscope.intake import pieces
from callscope_functions import analyze as function
from callscope_functions import inbox
from tests.cloud.mocked import BUCKET, CONTEXT, KEY
from tests.support import BILLING, DELIVERY, ROOT, json_lines, native


@pytest.mark.parametrize("sample", sorted((ROOT / "events").glob("analyze*")), ids=lambda path: path.name)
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


def test_a_workbook_in_the_inbox_is_read(stack):
    workbook = openpyxl.Workbook()
    for row in [("Call ID", "Speaker", "Text"), *(("c1", *line) for line in BILLING)]:
        workbook.active.append(row)
    workbook.save(saved := io.BytesIO())
    stack.deliver(stack.upload("March.xlsx", saved.getvalue()))
    assert stack.store.get_call("c1").result.purpose.turn == 1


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
    assert output.count('"Dimensions":[["stack","service"]]') + output.count('"Dimensions":[["service","stack"]]') == 2
    assert "charged twice" not in output
