"""How `callscope analyze` grows with the length of a call and the size of a file."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.calls import Document, some_calls


def save(calls: list[Document], path: Path) -> None:
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(call | {"id": at}) + "\n" for at, call in enumerate(calls))
            return
        table = csv.DictWriter(file, ["call_id", "speaker", "start", "end", "text"])
        table.writeheader()
        table.writerows(turn | {"call_id": at} for at, call in enumerate(calls) for turn in call["turns"])


def measure(name: str, calls: list[Document], suffix: str = ".jsonl", workers: int = 1) -> None:
    with tempfile.TemporaryDirectory() as folder:
        save(calls, path := Path(folder, f"calls{suffix}"))
        command = [Path(sys.executable).with_name("callscope"), "--store", folder, "analyze", path, "--json"]
        began = time.perf_counter()
        with subprocess.Popen([*command, "--workers", str(workers)], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name}: callscope failed")
        print(f"| {name} | {time.perf_counter() - began:.1f} s | {usage.ru_maxrss // 1024} MB |", flush=True)


def main() -> None:
    print("| Input | Time, with start-up | Peak memory of a process |\n|---|---|---|")
    for name, words in (("5 minutes", 750), ("50 minutes", 7500), ("8 hours 20 minutes", 75_000)):
        measure(f"One call of {name}", some_calls(1, words))
    for suffix in (".jsonl", ".csv"):
        for count in (200, 2000):
            measure(f"{count:,} short calls, `{suffix}`", some_calls(count, 170), suffix)
    measure("2,000 short calls, `.jsonl`, two workers", some_calls(2000, 170), workers=2)


if __name__ == "__main__":
    main()
