"""The calls that every table is measured on. Profiling uses development calls, and never these."""

import random
from functools import cached_property
from pathlib import Path

from benchmarks.calls import WRITTEN, Document, short_calls, some_calls
from benchmarks.speed.distilbert import PapersStep
from callscope import Call, Pipeline
from callscope_training.corpus import load_corpus


class Workload:
    def __init__(self, corpora: Path) -> None:
        self.parts = short_calls(WRITTEN.with_name("train.jsonl"))
        random.Random(0).shuffle(self.parts)
        self.sets: dict[str, list[Document]] = {}
        if (spoken := corpora / "spoken/test.jsonl.gz").exists():
            self.sets["`spoken`"] = [call.model_dump(exclude={"labels"}) for call in load_corpus(spoken).calls]
        self.sets |= {
            "Short": self.parts[-30:],
            "Five minutes": some_calls(10, 750, self.parts),
            "One hour": some_calls(3, 9000, self.parts[100:]),
        }

    @cached_property
    def pipeline(self) -> Pipeline:
        """Past its first call, whose cost is the cold start's."""
        pipeline = Pipeline()
        pipeline.analyze(Call.model_validate(short_calls()[0]))
        return pipeline

    @cached_property
    def distilbert(self) -> dict[str, list[dict[int, float]]]:
        """For each call of each set, the milliseconds that the paper's step takes over each candidate turn."""
        step = PapersStep()
        step.time(short_calls()[0])
        return {name: [step.time(call) for call in calls] for name, calls in self.sets.items()}
