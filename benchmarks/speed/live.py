"""The 95th percentile of the time per utterance, over those that both Callscope and the paper score."""

import numpy as np

from benchmarks.calls import Document
from benchmarks.speed.measuring import beside, ms, print_head, print_row, timed
from benchmarks.speed.workload import Workload
from callscope import Call, Pipeline
from callscope.intake.records import LiveRecord
from callscope.live.following import LiveCall
from callscope.live.updates import read_update


def purpose_step(pipeline: Pipeline, call: Document) -> dict[int, float]:
    """Milliseconds for each turn that is scored, from its redacted text to the purpose so far."""
    selector = pipeline.purpose_selector()
    turns = pipeline.analyze(Call.model_validate(call)).turns
    times = [timed(lambda turn: selector.add(turn) or selector.purpose, turn) for turn in turns]
    return {index: times[index] for index in selector.scored_turns}


def whole_step(pipeline: Pipeline, call: Document, count: int) -> list[float]:
    """Milliseconds for each of the first turns, from its raw message, with roles and redaction."""
    live = LiveCall(pipeline, LiveRecord(id="call"))
    messages = ({"id": "call", "turns": [turn | {"number": at}]} for at, turn in enumerate(call["turns"][:count]))
    return [timed(lambda message: live.take(read_update(message)), message) for message in messages]


def report(workload: Workload) -> None:
    pipeline, distilbert = workload.pipeline, workload.distilbert
    print_head("Live purpose", "Calls", "Utterances", "DistilBERT", "Step", "Callscope", "Ratio")
    for name, calls in workload.sets.items():
        rows = []
        for call, papers in zip(calls, distilbert[name], strict=True):
            alone, whole = purpose_step(pipeline, call), whole_step(pipeline, call, max(papers, default=0) + 1)
            rows += [(papers[index], alone[index], whole[index]) for index in papers.keys() & alone.keys()]
        theirs, *ours = np.percentile(rows, 95, axis=0)
        for step, time in zip(("Purpose alone", "With roles and redaction"), ours, strict=True):
            print_row(name, str(len(rows)), ms(theirs), step, *beside(time, theirs))
