"""The analyze handler from the built layer to its first stored result, beside only loading DistilBERT."""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.calls import Document
from benchmarks.processes import Finished, run
from benchmarks.speed.distilbert import NAME, REVISION, PapersStep
from benchmarks.speed.empty_aws import serving
from benchmarks.speed.measuring import print_head, print_row
from benchmarks.speed.workload import Workload
from callscope_functions.environment import AnalyzerVariables
from callscope_infra.layer import PYTHON, Assets, build_assets

ROOT = Path(__file__).parents[2]
_LAMBDA_PYTHON = f"build/python{PYTHON}"
_ROUNDS = 3

# Both leave at once, since tearing down is no part of a start.
_LOAD_DISTILBERT = f"""
import os, torch
from transformers import AutoModel, AutoTokenizer
for part in AutoTokenizer, AutoModel:
    part.from_pretrained({NAME!r}, revision={REVISION!r}, local_files_only=True)
os._exit(0)
"""
_INVOKE = """
import json, os, sys, types
from callscope_functions.analyze import handler
context = types.SimpleNamespace(function_name="f", memory_limit_in_mb=1, invoked_function_arn="f", aws_request_id="1")
with open(sys.argv[1]) as event:
    failures = handler(json.load(event), context)["batchItemFailures"]
sys.stdout.flush()
os._exit(len(failures))
"""


def built_in(scratch: Path) -> Assets:
    """Apart from `build/layer`, which a deployment may be reading."""
    (scratch / "build").mkdir()
    for name in ("pyproject.toml", "uv.lock", "layers", "functions", _LAMBDA_PYTHON):
        (scratch / name).symlink_to(ROOT / name)
    return build_assets(scratch)


def invoke(assets: Assets, call: Document) -> Finished:
    names = (name for name, field in AnalyzerVariables.model_fields.items() if field.is_required())
    with serving(json.dumps(call, default=str).encode()) as address, tempfile.TemporaryFile() as log:
        variables = {name.upper(): name.replace("_", "-") for name in names} | {
            "PYTHONPATH": f"{assets.functions}{os.pathsep}{assets.layer / 'python'}",
            "PYTHONDONTWRITEBYTECODE": "1",  # Lambda's code is read-only.
            "OPENBLAS_NUM_THREADS": "1",
            "AWS_ENDPOINT_URL": address,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
        }
        command = [ROOT / _LAMBDA_PYTHON / "bin/python", "-P", "-s", "-c", _INVOKE, ROOT / "events/analyze.json"]
        finished = run(command, cores=1, env=variables, stdout=log)
        log.seek(0)
        if b'"analyzed":1' not in log.read():
            sys.exit("the handler did not analyse the call")
    return finished


def report(workload: Workload) -> None:
    PapersStep()  # Downloads it if need be.
    theirs = median(run([sys.executable, "-c", _LOAD_DISTILBERT], cores=1).seconds for _ in range(_ROUNDS))
    with tempfile.TemporaryDirectory() as scratch:
        assets = built_in(Path(scratch))
        print_head("Cold start", "First call", "Loading DistilBERT", "To the first result", "Ratio", "Peak memory")
        for name, calls in workload.sets.items():
            runs = [invoke(assets, call) for call in calls[:_ROUNDS]]
            ours, peak = median(one.seconds for one in runs), max(one.megabytes for one in runs)
            print_row(name, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}", f"{peak} MB")
