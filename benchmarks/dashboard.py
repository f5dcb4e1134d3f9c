"""Times every page of the dashboard on generated results: `python -m benchmarks.dashboard [CALLS [STORE]]`.

Times are to the last byte, over HTTP. A STORE is kept, and used again if it exists.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener
from zoneinfo import ZoneInfo

from benchmarks.generated import LATEST, generated, put_all
from callscope.dashboard.index import INDEX_FILE
from callscope.dashboard.reports import Reports
from callscope.dashboard.server import serving
from callscope.dashboard.site import Site
from callscope.intake.records import FileOutcome
from callscope.stores.local.store import DATABASE_FILE, LocalStore

TABLE = Path(__file__).parents[1] / "docs/sample-tables/cable.csv"
REPEATS = 5
PAGES = {
    "Overview": "/",
    "Overview, filtered": "/?since=2026-03-01&queue=queue-1&topic=topic_1",
    "Reasons": "/reasons",
    "Agents and queues": "/agents",
    "Quality": "/quality",
    "Call-backs": "/call-backs",
    "Call flow": "/call-flow",
    "Health": "/health",
    "All calls": "/calls",
    "All calls, page 1,000": "/calls?page=1000",
    "Calls that failed an item": "/calls?item=empathy&verdict=fail",
    "Search for a rare word": "/calls?q=peacock",
    "Search for a word in nearly every call": "/calls?q=the",
    "Search for a common phrase": "/calls?q=%22thank+you%22",
    "One call": "/call?id=call-000007",
}


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of processor time."""
    began, used = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - used


def report(name: str, work: Callable[[], object], repeats: int = 1) -> None:
    clock, processor = zip(*(timed(work) for _ in range(repeats)), strict=True)
    print(f"| {name} | {statistics.median(clock):.3f} | {max(clock):.3f} | {statistics.median(processor):.3f} |")


def main(count: int, folder: Path) -> None:
    if not (folder / DATABASE_FILE).exists():
        with LocalStore(folder) as store:
            put_all(generated(count, agents=200, topics=60, days=90), store)
            for number in range(count):  # A file for each call, as from a recorder.
                name, problem = f"calls/{number:06}.json", {} if number % 100 else {"rejected": 1, "reasons": ["cut"]}
                store.put_outcome(
                    FileOutcome(file=name, source=name, version="1", arrived_at=LATEST, analyzed=1, **problem)
                )
    print("| | Median seconds | Slowest | Processor seconds |\n|---|---|---|---|")
    zone = ZoneInfo("Europe/Dublin")
    if not (folder / INDEX_FILE).exists():
        report("The first start, which builds the index", Reports(folder, zone).refresh)
    reports = Reports(folder, zone)
    report("A later start", reports.refresh)
    report("Looking for changed calls", reports.refresh)
    site, opener = Site(reports, (TABLE,)), build_opener(ProxyHandler({}))
    with serving(site, 0) as address:

        def fetch(path: str, form: bytes | None = None) -> None:
            with opener.open(Request(address + path, form, {"Origin": address})) as answer:
                answer.read()

        for job in site.jobs:
            job.has_run.wait()
        for name, path in PAGES.items():
            report(name, partial(fetch, path), REPEATS)
        report("Exporting every call as CSV", partial(fetch, "/calls.csv"))
        report("Overriding a verdict", partial(fetch, PAGES["One call"], b"item=empathy&verdict=fail"))
    sizes = [(folder / name).stat().st_size / 1e6 for name in (DATABASE_FILE, INDEX_FILE)]
    print("\nThe store is {:,.0f} MB, and the index {:,.0f} MB.".format(*sizes))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000, Path(sys.argv[2] if sys.argv[2:] else scratch))
