"""The synthesized stack with the real layer, on the emulator."""

import gzip
import json
import time

import boto3

from callscope import analyze
from callscope.reports.export import FOLDER
from callscope.reports.tables import TABLES
from callscope.stores.cloud.store import CloudStore
from tests.cloud.emulated import invoke, report_text
from tests.sagemaker.support import finish_job, put_surveyed, run_job
from tests.support import (
    BILLING,
    DELIVERY,
    ROOT,
    TWO_QUESTIONS,
    calls_about,
    connect_event,
    eventually,
    json_lines,
    native,
)


def upload(outputs, key, body):
    boto3.client("s3").put_object(Bucket=outputs["InboxBucket"], Key=key, Body=body)


def test_an_uploaded_transcript_gives_the_laptops_result_in_dynamodb(outputs, cli):
    document = native(BILLING, id="c-1", started_at="2026-03-02T14:05:00Z")
    upload(outputs, "calls/c 1.json", json.dumps(document))
    table = boto3.resource("dynamodb").Table(outputs["ResultsTable"])
    item = eventually(lambda: table.get_item(Key={"id": "c-1"}).get("Item"))
    assert item["purpose"]["text"] == "i was charged twice for my phone bill this month"
    (shown,) = cli("show", "c-1", "--stack", "Callscope", "--json").lines
    assert shown == analyze(document).model_dump(mode="json") | {
        "source": f"s3://{outputs['InboxBucket']}/calls/c 1.json"
    }


def test_every_file_gets_an_outcome_and_a_large_one_is_finished_in_pieces(outputs, cli):
    chinese = native([("customer", "我这个月的宽带费用被重复扣了两次，我想申请退款。")])
    files = {
        "all/bad.json": "{",
        "all/calls.jsonl.gz": gzip.compress(json_lines(*(native(DELIVERY, id=n) for n in range(120))).encode()),
        "all/chinese.json": json.dumps(chinese),
        "all/recording.wav": "RIFF",
        "all/typed.txt": "\n".join(f"{role}: {text}" for role, text in BILLING).encode("utf-16"),
    }
    for key, body in files.items():
        upload(outputs, key, body)

    def finished():
        lines = [line for line in cli("status", "--stack", "Callscope", "--json").lines if "/all/" in line["source"]]
        return len(lines) == len(files) and all(line["status"] != "in_progress" for line in lines) and lines

    assert [(line["status"], line["analyzed"]) for line in eventually(finished)] == [
        ("rejected", 0),
        ("analyzed", 120),
        ("analyzed", 1),
        ("skipped", 0),
        ("analyzed", 1),
    ]


def set_up(outputs, key, body):
    boto3.client("s3").put_object(Bucket=outputs["SetupBucket"], Key=key, Body=body)


def test_surveys_and_scorecards_dropped_into_s3_take_effect(outputs, cli):
    set_up(outputs, "surveys/1-5/march.csv", "call,score\nsurveyed,5\n")
    set_up(outputs, "scorecards/vip.yaml", "queues: vip\nitems: [greeting]")
    set_up(outputs, "scorecards/broken.yaml", "items: [greting]")

    def statuses():
        lines = cli("status", "--stack", "Callscope", "--json").lines
        return [line["status"] for line in lines if outputs["SetupBucket"] in line["source"]]

    eventually(lambda: statuses() == ["rejected", "imported", "imported"])

    def scored_by_new_card():
        upload(outputs, "vip.json", json.dumps(native(BILLING, id="surveyed", queue="vip")))
        time.sleep(1)
        shown = cli("show", "surveyed", "--stack", "Callscope", "--json").lines
        return shown and shown[0]["quality"]["scorecard"] == "vip" and shown[0]

    assert eventually(scored_by_new_card)["survey"]["score"] == 10


def test_uploaded_transcripts_change_the_first_question_of_the_published_flow(outputs, cli):
    schedule = json.loads((ROOT / "events/schedule.json").read_text())
    table = boto3.resource("dynamodb").Table(outputs["ResultsTable"])
    for item in table.scan()["Items"]:  # The other tests' calls would weigh on the flow.
        table.delete_item(Key={"id": item["id"]})
    set_up(outputs, "flows/main.csv", TWO_QUESTIONS)
    eventually(lambda: cli("flow", "list", "--json").lines)
    before = invoke(outputs, "NextQuestionFunction", connect_event("first caller"))
    assert before["question"] == "item"

    upload(outputs, "leaving.jsonl", json_lines(*calls_about("cancel", 40)))
    eventually(lambda: table.get_item(Key={"id": "cancel-39"}).get("Item"))
    for function in ("TopicsFunction", "CallFlowFunction"):
        invoke(outputs, function, schedule)
    assert "subscription" in table.get_item(Key={"id": "cancel-39"})["Item"]["topic"]["name"].lower()
    assert invoke(outputs, "NextQuestionFunction", connect_event("second caller"))["question"] == "wish"
    finished = invoke(
        outputs, "NextQuestionFunction", connect_event("first caller", state=before["state"], input="parcel")
    )
    assert (finished["version"], finished["destination"]) == (before["version"], "deliveries")


def test_a_call_reaches_the_report_files_and_leaves_them_when_erased(outputs):
    def exported():
        invoke(outputs, "ExportFunction", {})
        return report_text(outputs)

    upload(outputs, "reported.json", json.dumps(native(BILLING, id="reported")))
    eventually(lambda: exported().count('"call_id":"reported"') == 1 + 8 and '/reported.json","day"' in exported())
    tables = boto3.client("glue").get_tables(DatabaseName=outputs["AthenaDatabase"])["TableList"]
    assert {one["StorageDescriptor"]["Location"] for one in tables} == {
        f"s3://{outputs['ReportsBucket']}/{FOLDER}{name}/" for name in TABLES
    }
    boto3.resource("dynamodb").Table(outputs["ResultsTable"]).delete_item(Key={"id": "reported"})
    eventually(lambda: '"call_id":"reported"' not in exported())


def test_the_workflow_promotes_a_better_model_and_keeps_the_one_in_use_otherwise(outputs, cli, pipeline, tmp_path):
    # The emulator has no SageMaker, so that one state hands its request to this test instead.
    states, workflow = boto3.client("stepfunctions"), outputs["RetrainingWorkflow"]
    activity = states.create_activity(name="sagemaker")["activityArn"]
    definition = json.loads(states.describe_state_machine(stateMachineArn=workflow)["definition"])
    assert definition["States"]["train"]["Resource"] == "arn:aws:states:::sagemaker:createTrainingJob.sync"
    definition["States"]["train"]["Resource"] = activity
    states.update_state_machine(stateMachineArn=workflow, definition=json.dumps(definition))
    put_surveyed(store := CloudStore.of_stack("Callscope"), pipeline, 150)

    def retrain(job):
        execution = cli("models", "retrain", "satisfaction").stdout.split()[1]
        task = eventually(lambda: (found := states.get_activity_task(activityArn=activity)).get("taskToken") and found)
        if job(json.loads(task["input"])) == "fails":
            states.send_task_failure(taskToken=task["taskToken"], error="States.TaskFailed")
        else:
            states.send_task_success(taskToken=task["taskToken"], output='{"TrainingJobStatus": "Completed"}')
        ended = eventually(
            lambda: (now := states.describe_execution(executionArn=execution))["status"] != "RUNNING" and now
        )
        assert list(store.bucket.listing("sagemaker/")) == []
        in_use = [one["id"] for one in cli("models", "list", "--stack", "Callscope", "--json").lines if one["in_use"]]
        return ended["status"], json.loads(ended.get("output") or "{}"), in_use

    status, run, promoted = retrain(lambda request: run_job(request, tmp_path).check_returncode())
    assert (status, promoted) == ("SUCCEEDED", [run.get("version")]), run
    status, run, in_use = retrain(lambda request: finish_job(request, tmp_path / "model"))
    assert (status, run["is_better"], "held-out calls" in run["reason"], in_use) == ("SUCCEEDED", False, True, promoted)
    status, _, in_use = retrain(lambda _: "fails")
    assert (status, in_use) == ("FAILED", promoted)

    def bundle_of_a_new_call():
        upload(outputs, "after.json", json.dumps(native(BILLING, id="after")))
        time.sleep(1)
        return (held := store.get_call("after")) and held.result.models.get("bundle")

    assert [eventually(bundle_of_a_new_call)] == promoted
    cli("models", "rollback", "--stack", "Callscope")
