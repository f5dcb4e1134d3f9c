import sys
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from benchmarks.speed import cold_start, cores, key_sentences, live, redaction, whole_analysis
from benchmarks.speed.workload import Workload

TABLES = {
    module.__name__.rpartition(".")[2]: module.report
    for module in (whole_analysis, live, key_sentences, redaction, cold_start, cores)
}


def main(corpora: str, *wanted: str) -> None:
    if unknown := set(wanted) - TABLES.keys():
        sys.exit(f"no table is called {min(unknown)}; choose from {', '.join(TABLES)}")
    torch.set_num_threads(1)
    threadpool_limits(1)
    workload = Workload(Path(corpora))
    for name in wanted or TABLES:
        TABLES[name](workload)


if __name__ == "__main__":
    main(*sys.argv[1:])
