"""The operating commands on a stack, on moto."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import boto3
import pytest

from callscope import LocalStore
from callscope.customisation import Customisation
from callscope.operations import background, retention
from callscope.operations.trial_call import TrialCall
from callscope.sagemaker.jobs import JOBS, copy_for_training
from callscope.sagemaker.scoring import ANSWERS, REQUESTS, Request, basis
from callscope.stores.cloud.mirror import ListedCloudStore, Mirror
from callscope_functions import retention as retention_function
from tests.cloud.feed import SCHEDULE, Feeder
from tests.cloud.mocked import BUCKET, CONTEXT
from tests.live.support import PLANTED, SECRETS
from tests.support import BILLING, DELIVERY, ROOT, json_lines, native

ON_STACK = ("--stack", "test")


def every_version(stack):
    """Of every object in the stack's own places."""
    found = [("test-transcripts", ""), (BUCKET, "tables/"), (BUCKET, "query-results/")]
    bodies = [
        stack.s3.get_object(Bucket=bucket, Key=one["Key"], VersionId=one["VersionId"])["Body"].read()
        for bucket, prefix in found
        for one in stack.s3.list_object_versions(Bucket=bucket, Prefix=prefix).get("Versions", ())
    ]
    return b" ".join(gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body for body in bodies)


def test_an_erased_call_is_gone_from_every_copy_and_version_and_a_replay_does_not_bring_it_back(
    stack, cli, tmp_path, pipeline
):
    for bucket in ("test-transcripts", BUCKET):
        stack.s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    store, feeder = stack.store, Feeder(stack)
    events = [
        stack.upload("calls/doomed.json", native(PLANTED)),
        stack.upload("facts.csv", "call_id,agent\ndoomed,zebedee"),
    ]
    stack.deliver(*events, stack.upload("calls/kept.json", native(DELIVERY, id="kept")))
    feeder.run()
    calls = [store.get_call(name) for name in (*store.ids_named("doomed"), "kept")]
    store.bucket.write(REQUESTS + "1", Request.about([one.result for one in calls], Customisation()).model_dump_json())
    store.bucket.write(ANSWERS + "1", json.dumps({basis(calls[0].result): "the trampoline"}))
    copy_for_training(store, calls, tmp_path / "set")
    store.bucket.upload(tmp_path / "set", f"{JOBS}one/data/store")
    stack.s3.put_object(Bucket=BUCKET, Key="query-results/1.csv", Body=b"the trampoline")
    Mirror(ListedCloudStore.of_stack("test"), tmp_path / "store/stack-test").sync()
    assert not any(secret.encode() in every_version(stack) for secret in SECRETS)

    (done,) = cli("erase", "doomed.json", *ON_STACK, "--json").lines
    assert done["sources"] == [f"s3://{BUCKET}/calls/doomed.json"]
    assert all(place in str(done["not_reached"]) for place in ("backups", "SPICE"))

    def traces():
        tables = (
            boto3.client("dynamodb").scan(TableName=f"test-{name}")["Items"]
            for name in ("results", "intake", "live", "feed")
        )
        here = b"".join(path.read_bytes() for path in tmp_path.glob("store/*/*"))
        return [
            word
            for word in (b"trampoline", b"doomed", b"zebedee")
            if word in every_version(stack) + str(list(tables)).encode() + here
        ]

    assert traces() == []
    assert stack.deliver(*events) == []
    feeder.run()
    assert traces() == []
    assert [row["call_id"] for row in feeder.rows("calls")] == ["kept"]
    assert [one.id for one in Request.model_validate_json(store.bucket.read(REQUESTS + "1")).calls] == ["kept"]
    store.bucket.download(f"{JOBS}one/data/store/", tmp_path / "after")
    assert [one.id for one in LocalStore(tmp_path / "after").results()] == ["kept"]


def test_retention_goes_on_where_it_ran_out_of_time_and_then_rests(stack, monkeypatch):
    days = {f"c{number}": 40 * (number % 3) for number in range(9)}
    calls = (
        native(DELIVERY, id=name, started_at=(datetime.now(UTC) - timedelta(age)).isoformat())
        for name, age in days.items()
    )
    stack.deliver(stack.upload("calls.jsonl", json_lines(*calls)))
    monkeypatch.setenv("CALLSCOPE_SETTINGS", '{"retention_days": 30}')
    monkeypatch.setattr(retention, "BATCH", 4)
    hurried, left = SimpleNamespace(**vars(CONTEXT) | {"get_remaining_time_in_millis": lambda: 0}), []
    for _ in range(4):
        retention_function.handler(SCHEDULE, hurried)
        left.append(len(stack.items()))
    assert left[0] > left[-1] == 3 == len(list(stack.store.bucket.listing("transcripts/")))
    monkeypatch.setattr(retention_function, "expire_calls", None)
    retention_function.handler(SCHEDULE, hurried)


def test_a_backfill_queues_only_what_is_unfinished_or_changed(stack, cli):
    def queued():
        cli("backfill", *ON_STACK, "--no-wait")
        return {json.loads(body)["key"][6:]: body for body in stack.handed_over()}

    stack.deliver(stack.upload("calls/changed.json", native(BILLING, id="changed")))
    for key in ("calls/", "calls/a.json", "calls/b c+d.json", "elsewhere/e.json"):
        stack.upload(key, native(BILLING))
    stack.upload("calls/changed.json", native(DELIVERY, id="changed"))
    first = queued()
    assert sorted(first) == ["a.json", "b c+d.json", "changed.json"]
    stack.deliver(first["a.json"], first["changed.json"])
    assert list(queued()) == ["b c+d.json"]
    assert "sofa" in stack.store.get_call("changed").result.purpose.text
    refused = cli("backfill", f"s3://{BUCKET}/elsewhere/", *ON_STACK)
    assert (refused.exit_code, "set backfill_location" in refused.stderr) == (2, True)


def test_a_backfill_into_the_local_store_downloads_only_what_it_lacks(stack, cli):
    for key, body in {"a.json": native(BILLING), "b.wav": "RIFF", "c.json": "{"}.items():
        stack.upload(f"calls/{key}", body)
    stack.upload("calls/d.json", native(DELIVERY), StorageClass="GLACIER")
    assert cli("backfill", f"s3://{BUCKET}/calls/").exit_code == 1
    found = cli("status", "--json").lines
    assert [line["status"] for line in found] == ["analyzed", "skipped", "rejected", "rejected"]
    assert (found[0]["source"], "archived" in found[3]["reasons"][0]) == (f"s3://{BUCKET}/calls/a.json", True)
    stack.upload("calls/c.json", native(DELIVERY))
    assert "Analysed 1 call from 2 files; 2 done already" in cli("backfill", f"s3://{BUCKET}/calls/").stdout


def test_a_rescore_that_ends_in_dead_letters_says_so(stack, cli, monkeypatch):
    stack.deliver(stack.upload("a.json", native(BILLING)))
    monkeypatch.setattr(background.Background, "send", lambda *_: stack.dead_letters.send_message(MessageBody="{}"))
    answer = cli("rescore", *ON_STACK)
    assert (answer.exit_code, "callscope redrive" in answer.stdout) == (1, True)


def test_messages_that_sqs_refuses_from_a_batch_are_sent_again(stack, monkeypatch):
    queue = background.Background("test")
    send = queue._sqs.send_message_batch

    def all_but_one(Entries, **request):  # noqa: N803
        monkeypatch.setattr(queue._sqs, "send_message_batch", send)
        return send(Entries=Entries[1:], **request) | {"Failed": [{"Id": Entries[0]["Id"], "Code": "InternalError"}]}

    monkeypatch.setattr(queue._sqs, "send_message_batch", all_but_one)
    queue.rescore(ids := [str(number) for number in range(250)])
    assert sorted(one for body in stack.handed_over() for one in json.loads(body)["rescore"]) == sorted(ids)


def test_each_kind_of_dead_letter_is_handed_on_and_an_unknown_one_is_kept(stack, cli):
    lost = stack.upload("calls/lost.json", native(BILLING, id="lost"))
    stack.deliver(stack.upload("calls/held.json", native(DELIVERY, id="held")))
    letters = {
        "transcripts": lost,
        "setup files": lost.replace(BUCKET, "test-setup"),
        "re-scoring": '{"rescore": ["held"]}',
        "report changes": '{"DDBStreamBatchInfo": {"shardId": "1"}}',
        "GPU scores": '{"request": "1", "due": 1}',
        "schedules": (ROOT / "events/schedule.json").read_text(),
        "unknown": "something else",
    }
    for body in letters.values():
        stack.dead_letters.send_message(MessageBody=body)
    assert cli("redrive", *ON_STACK, "--dry-run", "--json").lines == [dict.fromkeys(letters, 1)]
    assert (stack.handed_over(), cli("redrive", *ON_STACK).exit_code) == ([], 1)
    handed = stack.handed_over()
    assert (len(handed), stack.deliver(*(body for body in handed if "test-setup" not in body))) == (3, [])
    assert {item["id"]: "exported_at" in item for item in stack.items()} == {"held": True, "lost": False}
    assert [one.body for one in stack.dead_letters.receive_messages(MaxNumberOfMessages=10)] == ["something else"]


def test_a_file_that_kills_its_function_is_seen_to_have_failed(stack, monkeypatch):
    event = stack.upload("a.json", native(BILLING))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr("callscope_functions.inbox.read_file", lambda *_: exit())
        stack.deliver(event, attempt=2)
    assert stack.statuses() == [("failed", 0, 0)]
    stack.deliver(event, attempt=3)
    assert stack.statuses() == [("analyzed", 1, 0)]


def test_the_doctors_query_goes_to_the_stacks_workgroup(stack):
    stack.outputs |= {"AthenaDatabase": "test", "AthenaWorkgroup": "test"}
    (athena := boto3.client("athena")).create_work_group(Name="test", Configuration={})
    assert TrialCall("test", 1).query()[0] == "ok"
    assert len(athena.list_query_executions(WorkGroup="test")["QueryExecutionIds"]) == 1
