"""Commands that need no model must not wait for one."""

import subprocess
import sys

import pytest

from tests.support import ROOT

TABLE = ROOT / "docs/demo/main-line.csv"
RUN = """
import atexit, sys
atexit.register(lambda: print("loaded:", sorted({"onnxruntime", "tokenizers", "torch"} & sys.modules.keys())))
from callscope.cli.main import app
app()
"""


@pytest.mark.parametrize(
    "arguments", [["--help"], ["analyze", "--help"], ["flow", "build", TABLE], ["flow", "try", TABLE, "--json"]]
)
def test_help_and_flow_commands_load_no_model(arguments, tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", RUN, *arguments], cwd=tmp_path, text=True, input="")
    assert printed.endswith("loaded: []\n")
