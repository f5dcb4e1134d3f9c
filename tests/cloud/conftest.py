import json
import os
import subprocess
import sys

import pytest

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
