"""The whole `callscope analyze` command, with start-up and storing, on two cores beside one."""

from benchmarks.calls import some_calls
from benchmarks.scaling import analyze
from benchmarks.speed.measuring import print_head, print_row
from benchmarks.speed.workload import Workload
from callscope.intake.workers import usable_cores


def report(workload: Workload) -> None:
    if usable_cores() < 2:
        print("\nThere is no second core to measure.")
        return
    print_head("Two cores", "Calls", "One core", "Two cores", "Ratio")
    for name, calls in (
        ("1,200 short", workload.parts[:1200]),
        ("240 of five minutes", some_calls(240, 750, workload.parts)),
        ("20 of an hour", some_calls(20, 9000, workload.parts)),
    ):
        one, two = (analyze(calls, cores=cores).seconds for cores in (1, 2))
        print_row(name, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}")
