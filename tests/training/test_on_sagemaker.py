"""`--sagemaker`: through the real SDK to moto, with the job that it asks for run by the real training toolkit."""

import re

import boto3
import pytest
from botocore.client import BaseClient
from typer.testing import CliRunner

from callscope import LocalStore
from callscope.models.bundle import load_folder
from callscope.stores.cloud.s3 import Bucket
from callscope_training.cli import app
from tests.cloud.mocked import mocked_aws
from tests.sagemaker.support import SETUP, put_surveyed, run_job
from tests.support import json_lines


@pytest.fixture
def on_sagemaker(tmp_path, monkeypatch):
    """Gives the command's answer, with the job's `request` and `log`."""
    call_api, job = BaseClient._make_api_call, {}

    def intercept(client, operation, request):
        if operation == "DescribeStacks":
            return {"Stacks": [{"Outputs": [{"OutputKey": "TrainingSetup", "OutputValue": SETUP.model_dump_json()}]}]}
        answer = call_api(client, operation, request)
        if operation == "CreateTrainingJob":
            job.update(request=request, done=run_job(request, tmp_path / "job"))
        elif operation == "DescribeTrainingJob" and job["done"].returncode:
            answer |= {"TrainingJobStatus": "Failed", "FailureReason": (tmp_path / "job/output/failure").read_text()}
        return answer

    def run(*arguments):
        options = [*map(str, arguments), "--sagemaker", "--out", str(tmp_path / "out")]
        answer = CliRunner().invoke(app, options, catch_exceptions=False)
        answer.request, answer.log = job.get("request"), job["done"].stdout if job else ""
        assert list(Bucket(SETUP.bucket).listing("sagemaker/")) == []
        return answer

    with mocked_aws():
        boto3.client("s3").create_bucket(Bucket=SETUP.bucket)
        monkeypatch.setattr(BaseClient, "_make_api_call", intercept)
        yield run


def metrics_in(answer):
    definitions = answer.request["AlgorithmSpecification"]["MetricDefinitions"]
    return {one["Name"]: len(list(map(float, re.findall(one["Regex"], answer.log)))) for one in definitions}


def test_the_purpose_model(on_sagemaker, miniatures, written_calls, write, tmp_path):
    calls = write("calls/some calls.jsonl", json_lines(*written_calls[:20]))
    write("calls/.callscope/callscope.db", "not for uploading")
    answer = on_sagemaker("purpose", calls.parent, "--encoder", miniatures["bert"], "--epochs", 2)
    assert metrics_in(answer)["train:loss"] == 2, answer.log
    assert list(load_folder(tmp_path / "out")) == ["purpose"]
    assert "| epochs | 2 |" in (tmp_path / "out/MODEL_CARD.md").read_text()
    assert not list((tmp_path / "job").rglob("callscope.db"))


def test_both_satisfaction_networks_from_the_local_store(on_sagemaker, pipeline, tmp_path):
    with LocalStore(tmp_path / "store") as store:
        put_surveyed(store, pipeline, 150)
    answer = on_sagemaker("satisfaction", "--store", tmp_path / "store", "--instance-type", "ml.g6.xlarge")
    assert answer.request["ResourceConfig"]["InstanceType"] == "ml.g6.xlarge"
    assert metrics_in(answer)["dev:loss"] == 12 + 14, answer.log
    assert list(load_folder(tmp_path / "out")) == ["graph", "lstm"]


def test_the_2dtunet(on_sagemaker, write, tmp_path):
    pairs = (
        {"a": f"refund {at}", "b": f"{['parcel', 'refund'][at % 2]} for {at}", "similarity": at % 2} for at in range(40)
    )
    answer = on_sagemaker("quality", "--pairs", write("pairs.jsonl", json_lines(*pairs)), "--steps", 10)
    assert "| 2DTUnet" in answer.log
    assert list(load_folder(tmp_path / "out")) == ["similarity"]


def test_a_failed_job_gives_its_reason_and_too_little_data_starts_none(on_sagemaker, write, tmp_path):
    LocalStore(tmp_path / "store")
    answer = on_sagemaker("quality", "--store", tmp_path / "store")
    assert (answer.request, "0 stored calls have feedback" in answer.stderr) == (None, True)
    answer = on_sagemaker("quality", "--pairs", write("pairs.csv", "x,y,1"))
    assert (answer.exit_code, "holds no pairs" in answer.stderr) == (2, True), answer.stderr
