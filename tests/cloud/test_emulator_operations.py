"""Running a stack, on the emulator. The last test destroys the second deployment."""

import json
import time

import boto3
import pytest
from botocore.exceptions import ClientError

from callscope.operations import background, dead_letters
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.cloud.store import CloudStore
from callscope.stores.store import in_progress
from tests.cloud.emulated import EXISTING_BUCKET, STREAM, announce_objects, invoke, report_text, resource, resources
from tests.live.support import PLANTED, SECRETS, segment, voice_event
from tests.support import BILLING, DELIVERY, eventually, json_lines, native


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(background, "POLL_SECONDS", 0.3)
    monkeypatch.setattr(background, "LAG_SECONDS", 0)
    monkeypatch.setattr(dead_letters, "WAIT_SECONDS", 1)


@pytest.fixture
def store(second):
    return CloudStore.of_stack("Second")


def put(key, document):
    Bucket(EXISTING_BUCKET).write(key, document if isinstance(document, str) else json.dumps(document))


def everything_held(emulator, outputs):
    """Every item, object and log line of the stack's own."""
    held = [report_text(outputs), (emulator.folder / "log").read_text()]
    for table in (name for key, name in outputs.items() if key.endswith("Table")):
        held += map(str, boto3.client("dynamodb").get_paginator("scan").paginate(TableName=table).search("Items"))
    bucket, logs = Bucket(outputs["TranscriptsBucket"]), boto3.client("logs")
    held += [str(bucket.read(key)) for key, _ in bucket.listing("")]
    for group in logs.describe_log_groups()["logGroups"]:
        held += (one["message"] for one in logs.filter_log_events(logGroupName=group["logGroupName"])["events"])
    return "\n".join(held).lower()


def test_a_call_is_followed_live_replaced_by_its_transcript_and_erased_and_its_secrets_are_never_kept(
    emulator, second, outputs, store, cli
):
    events, heard = boto3.client("events"), boto3.resource("sqs").create_queue(QueueName="heard")
    events.put_rule(Name="heard", EventPattern='{"source": [{"prefix": "callscope"}]}')
    events.put_targets(Rule="heard", Targets=[{"Id": "1", "Arn": heard.attributes["QueueArn"]}])
    segments = [segment(at, *line) for at, line in enumerate(PLANTED)]
    for one in [segments[1], segments[0], *segments[1:]]:
        boto3.client("kinesis").put_record(
            StreamName=STREAM, PartitionKey="1", Data=json.dumps(voice_event("planted", one))
        )
    eventually(lambda: (held := store.live.get("planted")) and len(held.turns) == len(PLANTED))
    (live,) = in_progress(store.live)
    assert "trampoline" in live.purpose.text
    while_live = everything_held(emulator, second)

    put("new/planted.json", native(PLANTED, id="planted", customer="+353 86 555 0142"))
    put("new/cut-off.json", json.dumps(native(PLANTED))[:-9])
    eventually(lambda: invoke(second, "ExportFunction", {}) or "trampoline" in report_text(second))
    assert in_progress(store.live) == []
    assert CloudStore.of_stack("Callscope").get_call("planted") is None
    published = " ".join(message.body for message in heard.receive_messages(MaxNumberOfMessages=10)).lower()
    held = while_live + everything_held(emulator, second) + published
    assert ("trampoline" in published, '"message":"done"' in held) == (True, True)
    assert [secret for secret in (*SECRETS, "86 555 0142") if secret in held] == []

    (erased,) = cli("erase", "--customer", "353865550142", "--stack", "Second", "--json").lines
    assert (erased["calls"], erased["sources"]) == (["planted"], [f"s3://{EXISTING_BUCKET}/new/planted.json"])
    assert "trampoline" not in report_text(second)
    put("new/planted.json", native(PLANTED, id="planted"))
    assert invoke(second, "LivePurposeFunction", native(PLANTED, id="planted"))["purpose"] is None
    eventually(lambda: not background.messages_in(resource("Second", "::Queue", "Analyzer")) and not time.sleep(2))
    assert "trampoline" not in everything_held(emulator, second)


def test_a_backfill_takes_what_was_there_once_and_a_rescore_keeps_its_surveys(second, store, cli, write):
    put("old/a.json", native(BILLING, id="old-a"))
    put("old/b.jsonl", json_lines(native(DELIVERY, id="old-b"), native(BILLING, id="old-c")))
    assert "2 files; 0 done" in cli("backfill", "--stack", "Second").stdout
    assert "0 files; 2 done" in cli("backfill", "--stack", "Second").stdout
    for call_id in (one.id for one in store.results(with_turns=False) if not one.id.startswith("old-")):
        store.delete_call(call_id)

    cli("surveys", "import", write("surveys.csv", "call,score (1-5)\nold-b,5"), "--stack", "Second")
    cli("scorecard", "use", write("short.yaml", "items: [greeting]"), "--stack", "Second")
    assert cli("rescore", "--stack", "Second").stdout == "Scored 3 calls again.\n"
    again = store.get_call("old-b").result
    assert (again.quality.scorecard, again.survey.score) == ("short", 10)


def test_the_retention_function_erases_old_calls_and_no_event_brings_them_back(second, store):
    put("new/aged.json", native(DELIVERY, id="aged", started_at="2026-03-02T14:05:00Z"))
    held = eventually(lambda: store.get_call("aged"))
    long_ago = held.result.model_copy(update={"started_at": held.result.started_at.replace(year=2001)})
    store.put_call(held.model_copy(update={"result": long_ago, "revision": held.revision + 1}))
    store.bucket.clear("retention/")
    invoke(second, "RetentionFunction", {})
    assert store.get_call("aged") is None
    put("new/aged.json", native(DELIVERY, id="aged", started_at="2001-03-02T14:05:00Z"))
    eventually(
        lambda: any("older than the 3,650 days" in str(one.reasons) for one in store.outcomes_of(held.origin.file))
    )


def test_the_doctor_passes_a_sound_stack_leaves_nothing_behind_and_names_what_is_wrong(outputs, second, cli):
    answer = cli("doctor", "--stack", "Callscope", "--json")
    found = {line["check"]: line for line in answer.lines}
    # The emulator does not speak the SDK's protocol for Athena, and nobody has subscribed to the alerts.
    assert {name for name, line in found.items() if line["status"] != "ok"} <= {"Athena", "Alerts"}, found
    assert (answer.exit_code, found["Report files"]["status"]) == (0, "ok")
    assert not any("doctor" in key for key, _ in Bucket(outputs["InboxBucket"]).listing(""))
    assert not any("doctor" in one.id for one in CloudStore.of_stack("Callscope").results(with_turns=False))

    announce_objects(False)
    boto3.client("sqs").send_message(QueueUrl=second["DeadLetterQueue"], MessageBody="{}")
    answer = cli("doctor", "--stack", "Second", "--patience", 1, "--json")
    announce_objects(True)
    problems = {line["check"]: line["detail"] for line in answer.lines if line["status"] == "problem"}
    assert (answer.exit_code, list(problems)) == (1, ["Inbox events", "Dead letters", "Sample call"])
    assert "Amazon EventBridge" in problems["Inbox events"]


# What each function's role may do. Everything else that is tried must be denied.
READS_CALLS = {"get a result", "read a transcript"}
WRITES_CALLS = READS_CALLS | {"put a result"}
ANALYSES = WRITES_CALLS | {"read the inbox", "read the customer key"}
NEEDS = {
    "Analyzer": ANALYSES,
    "LargeFiles": ANALYSES,
    "Background": ANALYSES | {"read the archive"},
    "LivePurpose": {"read the customer key", "get a live call"},
    "Uploads": WRITES_CALLS | {"write a scorecard"},
    "Topics": WRITES_CALLS | {"scan results"},
    "CallFlowsBuilder": READS_CALLS | {"scan results"},
    "CallFlowsNextQuestion": set(),
    "FeedChanges": set(),
    "FeedExport": {"write a report file"},
    "RetrainingSteps": READS_CALLS | {"scan results", "write a model"},
    "Retention": READS_CALLS | {"scan results", "delete a result"},
}


def attempts(session, stack, other):
    s3, dynamodb, nobody = session.client("s3"), session.client("dynamodb"), {"id": {"S": "nobody"}}
    transcripts, results = stack["TranscriptsBucket"], stack["ResultsTable"]
    return {
        "read the inbox": lambda: s3.get_object(Bucket=EXISTING_BUCKET, Key="new/none"),
        "read the archive": lambda: s3.get_object(Bucket=EXISTING_BUCKET, Key="old/none"),
        "read the rest of the bucket": lambda: s3.get_object(Bucket=EXISTING_BUCKET, Key="recordings/none"),
        "write to the inbox": lambda: s3.put_object(Bucket=EXISTING_BUCKET, Key="new/none"),
        "delete from the inbox": lambda: s3.delete_object(Bucket=EXISTING_BUCKET, Key="new/none"),
        "read a transcript": lambda: s3.get_object(Bucket=transcripts, Key="transcripts/none"),
        "write a scorecard": lambda: s3.put_object(Bucket=transcripts, Key="documents/scorecards/none"),
        "write a model": lambda: s3.put_object(Bucket=transcripts, Key="models/none"),
        "write a report file": lambda: s3.put_object(Bucket=stack["ReportsBucket"], Key="tables/v1/none"),
        "get a result": lambda: dynamodb.get_item(TableName=results, Key=nobody),
        "put a result": lambda: dynamodb.put_item(
            TableName=results, Item=nobody, ConditionExpression="attribute_exists(id)"
        ),
        "delete a result": lambda: dynamodb.delete_item(TableName=results, Key=nobody),
        "scan results": lambda: dynamodb.scan(TableName=results, Limit=1),
        "get a live call": lambda: dynamodb.get_item(TableName=stack["LiveTable"], Key=nobody),
        "read the customer key": lambda: session.client("secretsmanager").get_secret_value(
            SecretId=stack["CustomerKey"]
        ),
        "purge the dead letters": lambda: session.client("sqs").purge_queue(QueueUrl=stack["DeadLetterQueue"]),
        "get the other stack's result": lambda: dynamodb.get_item(TableName=other["ResultsTable"], Key=nobody),
        "read the other stack's transcript": lambda: s3.get_object(
            Bucket=other["TranscriptsBucket"], Key="transcripts/none"
        ),
    }


def is_allowed(attempt):
    try:
        attempt()
    except ClientError as error:
        return "AccessDenied" not in error.response["Error"]["Code"]
    return True


def session_as(role):
    """The test's own copy of the stack lets the test assume the role."""
    iam = boto3.client("iam")
    held = iam.get_role(RoleName=role)["Role"]
    anyone = {"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "sts:AssumeRole"}
    trust = held["AssumeRolePolicyDocument"]
    iam.update_assume_role_policy(
        RoleName=role, PolicyDocument=json.dumps(trust | {"Statement": [*trust["Statement"], anyone]})
    )
    keys = boto3.client("sts").assume_role(RoleArn=held["Arn"], RoleSessionName="test")["Credentials"]
    return boto3.Session(keys["AccessKeyId"], keys["SecretAccessKey"], keys["SessionToken"])


def test_each_role_is_denied_what_it_does_not_need(outputs, second):
    assert len(resources("Second", "::Function")) == len(NEEDS)
    allowed = {}
    for name in (*NEEDS, "RetrainingJobs", "Retraining", "Alerts"):
        tried = attempts(session_as(resource("Second", "::Role", f"{name}Role")), second, outputs)
        allowed[name] = {what for what, attempt in tried.items() if is_allowed(attempt)}
    assert {name: rights for name, rights in allowed.items() if rights} == {
        name: one for name, one in NEEDS.items() if one
    }


def test_destroying_a_stack_keeps_its_data_and_spares_the_other(emulator, outputs, second, second_assembly, store):
    put("new/kept.json", native(BILLING, id="kept"))
    before = eventually(lambda: store.get_call("kept"))
    emulator.cdk("destroy --force", second_assembly)
    assert store.get_call("kept") == before
    assert boto3.client("secretsmanager").get_secret_value(SecretId=second["CustomerKey"])["SecretString"]
    left = [one["FunctionName"] for one in boto3.client("lambda").list_functions()["Functions"]]
    left += boto3.client("sqs").list_queues()["QueueUrls"]
    assert [name for name in left if "Second" in name] == []
    assert invoke(outputs, "LivePurposeFunction", native(BILLING, id="spared"))["purpose"]["turn"] == 1
