"""MiniStack on loopback, with IAM enforced. `make test` installs it."""

import gzip
import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager

import boto3
import pytest

from callscope.reports.export import FOLDER
from callscope.stores.cloud.s3 import Bucket
from tests.support import ROOT, eventually

PROGRAMS = ROOT / "build/emulator/bin"
CDK = ROOT / "node_modules/.bin/cdk"
ACCOUNT, EXISTING_BUCKET, STREAM = "123456789012", "acme-connect", "segments"


def is_installed():
    return PROGRAMS.exists() and CDK.exists()


class Emulator:
    def __init__(self, folder):
        self.folder, self.certificate, self._outputs = folder, str(folder / "certificate"), {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self):
        key = str(self.folder / "key")
        request = (
            "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run([*request.split(), "-keyout", key, "-out", self.certificate], check=True, capture_output=True)
        settings = {
            "AUTH": "true",
            "USE_SSL": "1",
            "MINISTACK_SSL_CERT": self.certificate,
            "MINISTACK_SSL_KEY": key,
            "BIND_HOST": "127.0.0.1",
            "MINISTACK_HOST": "127.0.0.1",
            "GATEWAY_PORT": str(self.port),
            "MINISTACK_ACCOUNT_ID": ACCOUNT,
            "SFTP_ENABLED": "0",
            "IOT_MTLS_ENABLED": "0",
            "TMPDIR": str(self.folder),
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        }
        with self.in_use(), (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAMS / "ministack"],
                env=os.environ | settings,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @contextmanager
    def in_use(self):
        with pytest.MonkeyPatch.context() as patch:
            for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
                patch.setenv(name, f"https://127.0.0.1:{self.port}")
            for name in ("AWS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"):
                patch.setenv(name, self.certificate)
            patch.setattr(boto3, "DEFAULT_SESSION", None)
            yield

    def cdk(self, command, assembly):
        subprocess.run(
            [CDK, *command.split(), "--app", assembly, "--no-notices"], cwd=self.folder, check=True, timeout=300
        )

    def deployed(self, name, assembly):
        """The stack's outputs."""
        if not self._outputs:
            eventually(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)
            self.cdk(f"bootstrap aws://{ACCOUNT}/us-east-1", assembly)
            boto3.client("kinesis").create_stream(StreamName=STREAM, ShardCount=1)
            boto3.client("s3").create_bucket(Bucket=EXISTING_BUCKET)
            announce_objects(True)
        if name not in self._outputs:
            self.cdk("deploy --require-approval never --outputs-file outputs.json", assembly)
            self._outputs |= json.loads((self.folder / "outputs.json").read_text())
        return self._outputs[name]


def announce_objects(is_on):
    boto3.client("s3").put_bucket_notification_configuration(
        Bucket=EXISTING_BUCKET, NotificationConfiguration={"EventBridgeConfiguration": {}} if is_on else {}
    )


def resources(stack, kind):
    """Physical ids by logical ones."""
    pages = boto3.client("cloudformation").get_paginator("list_stack_resources").paginate(StackName=stack)
    found = (one for page in pages for one in page["StackResourceSummaries"] if one["ResourceType"].endswith(kind))
    return {one["LogicalResourceId"]: one["PhysicalResourceId"] for one in found}


def resource(stack, kind, name):
    (found,) = (physical for logical, physical in resources(stack, kind).items() if logical.startswith(name))
    return found


def invoke(outputs, function, event):
    answer = boto3.client("lambda").invoke(FunctionName=outputs[function], Payload=json.dumps(event))
    reply = json.load(answer["Payload"])
    assert "FunctionError" not in answer, reply
    return reply


def report_text(outputs, table=""):
    bucket = Bucket(outputs["ReportsBucket"])
    return b"".join(
        gzip.decompress(bucket.read(key) or gzip.compress(b"")) for key, _ in bucket.listing(FOLDER + table)
    ).decode()
