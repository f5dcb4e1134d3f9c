"""A call's whole analysis, from its JSON, beside the purpose paper's step alone."""

import json
from statistics import fmean

from benchmarks.speed.measuring import beside, ms, print_head, print_row, timed
from benchmarks.speed.workload import Workload
from callscope import Call


def report(workload: Workload) -> None:
    pipeline, distilbert = workload.pipeline, workload.distilbert
    print_head("Time per call", "Calls", "Words", "DistilBERT step alone", "Callscope, whole analysis", "Ratio")
    for name, calls in workload.sets.items():
        words = sum(len(turn["text"].split()) for call in calls for turn in call["turns"]) // len(calls)
        texts = [json.dumps(call, default=str) for call in calls]
        ours = fmean(timed(lambda text: pipeline.analyze(Call.model_validate_json(text)), text) for text in texts)
        theirs = fmean(sum(turns.values()) for turns in distilbert[name])
        print_row(name, f"{words:,}", ms(theirs), *beside(ours, theirs))
