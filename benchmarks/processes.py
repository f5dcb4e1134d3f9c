"""The time and memory that a command takes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
_GO_BETWEEN = """
import os, resource, subprocess, sys, time
report, cores, *command = sys.argv[1:]
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(cores):])
began = time.perf_counter()
status = subprocess.call(command)
with open(report, "w") as file:
    print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
sys.exit(status)
"""
_PEAK_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Finished(NamedTuple):
    seconds: float
    megabytes: int
    """The peak of its largest process."""


def run(command: Sequence[str | os.PathLike[str]], *, cores: int, **options: Any) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        done = subprocess.run([sys.executable, "-I", "-c", _GO_BETWEEN, report, str(cores), *command], **options)
        if done.returncode:
            sys.exit(f"{command[0]} failed: {done.stderr}")
        seconds, peak = report.read_text().split()
    return Finished(float(seconds), int(peak) * _PEAK_UNIT_BYTES // 2**20)
