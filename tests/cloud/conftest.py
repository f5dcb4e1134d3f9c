import json
import os
import subprocess
import sys

import pytest

from callscope.operations import background, cloud_copies, dead_letters
from callscope.stores.cloud import dynamodb
from callscope_functions import (
    analyze,
    changes,
    current,
    detect_purpose,
    gpu_answers,
    gpu_requests,
    next_question,
    telemetry,
    uploads,
)
from tests.cloud import emulated
from tests.cloud.mocked import Stack, mocked_aws
from tests.support import ROOT


@pytest.fixture(scope="session")
def synthesize(tmp_path_factory):
    """Run the CDK app as `cdk` would, with the context of cdk.json; returns its output folder."""

    def synthesize(**context):
        out = tmp_path_factory.mktemp("cdk.out")
        context = json.loads((ROOT / "cdk.json").read_text())["context"] | context
        environment = os.environ | {"FORCE_COLOR": "1", "CDK_OUTDIR": str(out), "CDK_CONTEXT_JSON": json.dumps(context)}
        subprocess.run([sys.executable, "-m", "callscope_infra.app"], cwd=ROOT, env=environment, check=True)
        return out

    return synthesize


@pytest.fixture(scope="session")
def assembly(synthesize):
    return synthesize()


@pytest.fixture(scope="session")
def with_every_option(synthesize):
    return synthesize(
        gpu="true",
        gpu_instance="ml.g6.xlarge",
        retrain_days="7",
        quicksight_principal="arn:aws:quicksight:us-east-1:123456789012:group/default/analysts",
        quicksight_refresh="hourly",
        inbox_bucket="acme-connect",
        inbox_prefix="Analysis/Voice/",
        inbox_key_arn="arn:aws:kms:us-east-1:123456789012:key/1",
        time_zone="Europe/Dublin",
        kms_key="arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab",
        backfill_location="s3://acme-archive",
        backfill_key_arn="arn:aws:kms:us-east-1:123456789012:key/3",
        live_stream_arn="arn:aws:kinesis:us-east-1:123456789012:stream/segments",
        live_stream_key_arn="arn:aws:kms:us-east-1:123456789012:key/4",
        retention_days="365",
        log_days="30",
        alert_email="operations@example.com",
    )


@pytest.fixture(scope="session")
def second_assembly(synthesize):
    return synthesize(
        stack_name="Second",
        inbox_bucket=emulated.EXISTING_BUCKET,
        inbox_prefix="new/",
        backfill_location=f"s3://{emulated.EXISTING_BUCKET}/old/",
        live_stream_arn=f"arn:aws:kinesis:us-east-1:{emulated.ACCOUNT}:stream/{emulated.STREAM}",
        kms_key="new",
        retention_days="3650",
    )


@pytest.fixture(scope="session")
def running_emulator(tmp_path_factory):
    if not emulated.is_installed():
        pytest.skip("run `make test` to install the emulator")
    with emulated.Emulator(tmp_path_factory.mktemp("emulator")) as emulator:
        yield emulator


@pytest.fixture(scope="module")
def emulator(running_emulator):
    """Only a module that asks for it is pointed at it, since the others use moto."""
    with running_emulator.in_use():
        yield running_emulator


@pytest.fixture(scope="module")
def outputs(emulator, assembly):
    return emulator.deployed("Callscope", assembly)


@pytest.fixture(scope="module")
def second(emulator, second_assembly):
    """A second deployment in the same account: on a bucket and a stream that exist, with a key and a retention."""
    return emulator.deployed("Second", second_assembly)


@pytest.fixture
def stack(monkeypatch):
    with mocked_aws():
        stack = Stack()
        for name, value in stack.environment.items():
            monkeypatch.setenv(name, value)
        for remembered in (
            analyze.inbox,
            detect_purpose.setting,
            telemetry._events,
            uploads.setting,
            changes.setting,
            next_question.shelf,
            gpu_requests.setting,
            gpu_answers.on_cpu,
        ):
            remembered.cache_clear()
        monkeypatch.setattr(current, "REFRESH_SECONDS", 0)
        monkeypatch.setattr(dynamodb, "_outputs_of", lambda _: stack.outputs)
        monkeypatch.setattr(background, "POLL_SECONDS", 0)
        monkeypatch.setattr(background, "LAG_SECONDS", 0)
        monkeypatch.setattr(cloud_copies, "THREADS", 1)  # moto cannot list versions while another thread deletes.
        monkeypatch.setattr(dead_letters, "WAIT_SECONDS", 0)
        yield stack
