"""How `callscope analyze` grows with the length of a call and the number of calls."""

import csv
import json
import sys
import tempfile
from collections.abc import Iterable
from itertools import islice, repeat
from pathlib import Path

from benchmarks.calls import Document, calls_of, some_calls
from benchmarks.processes import Finished, run

_COUNTS = (1000, 100_000)
# The listing of files is what this measures, and the models would triple the wait.
_UNREAD_BY_MODELS = {"language": "de", "turns": [{"speaker": "customer", "text": "die Rechnung ist falsch"}]}


def save(calls: Iterable[Document], path: Path) -> None:
    """A path without a suffix is a folder, with a file per call."""
    if not path.suffix:
        path.mkdir()
        for at, call in enumerate(calls):
            (path / f"{at}.json").write_text(json.dumps(call))
        return
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(call | {"id": at}) + "\n" for at, call in enumerate(calls))
            return
        table = csv.DictWriter(file, ["call_id", "speaker", "start", "end", "text"])
        table.writeheader()
        table.writerows(turn | {"call_id": at} for at, call in enumerate(calls) for turn in call["turns"])


def analyze(calls: Iterable[Document], suffix: str = ".jsonl", cores: int = 1) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        save(calls, path := Path(folder, f"calls{suffix}"))
        command = [Path(sys.executable).with_name("callscope"), "--store", folder, "analyze", path]
        return run([*command, "--workers", str(cores)], cores=cores)


def show(name: str, finished: Finished) -> None:
    print(f"| {name} | {finished.seconds:.1f} s | {finished.megabytes} MB |", flush=True)


def main() -> None:
    print("| Input | Time, with start-up | Peak memory of a process |\n|---|---|---|")
    for name, words in (("5 minutes", 750), ("50 minutes", 7500), ("8 hours 20 minutes", 75_000)):
        show(f"One call of {name}", analyze(some_calls(1, words)))
    for count in (200, 2000):
        show(f"{count:,} short calls in one `.csv`", analyze(some_calls(count, 170), ".csv"))
    for count in _COUNTS:
        show(f"{count:,} one-turn calls in one `.jsonl`", analyze(islice(calls_of(1), count)))
    for count in _COUNTS:
        show(f"{count:,} files of a one-turn call in German", analyze(repeat(_UNREAD_BY_MODELS, count), ""))


if __name__ == "__main__":
    main()
