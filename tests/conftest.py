import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from callscope import Pipeline, Settings
from callscope.cli.main import app

# Nothing in the tests may find real credentials or report usage.
for name in [
    name for name in os.environ if name.startswith(("AWS_PROFILE", "AWS_SESSION", "AWS_ENDPOINT", "CALLSCOPE_"))
]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_REGION="us-east-1",
    CDK_DISABLE_CLI_TELEMETRY="true",
    CDK_DISABLE_VERSION_CHECK="true",
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)

settings.register_profile(
    "seeded", derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay in one process with their fixtures, as do all that build the layer."""
    for item in items:
        builds_layer = item.path.name.startswith(("test_emulator", "test_template", "test_quicksight"))
        item.add_marker(pytest.mark.xdist_group("cdk" if builds_layer else item.path.stem))


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(Settings(customer_key="test key"))


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON under the test's folder."""

    def write(name, content) -> Path:
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Run `callscope` on the test's own store. The answer's `lines` are its JSON output."""

    def cli(*arguments, store="store", stdin=None):
        answer = CliRunner().invoke(
            app, ["--store", str(tmp_path / store), *map(str, arguments)], input=stdin, catch_exceptions=False
        )
        answer.lines = [json.loads(line) for line in answer.stdout.split("\n") if line] if "--json" in arguments else []
        return answer

    return cli
