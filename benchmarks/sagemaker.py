"""Training and batch scoring on this machine, and what the endpoint would cost beside Lambda.

Training uses a GPU if torch finds one. Scoring does with `CALLSCOPE_DEVICE=cuda` and onnxruntime-gpu.
"""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.calls import WRITTEN, milliseconds, some_calls
from callscope import Call, Pipeline
from callscope.analyses.quality.scorecard import Scorecard
from callscope.customisation import Customisation
from callscope_training.corpus import load_corpus
from callscope_training.descent import DEVICE
from callscope_training.hyperparameters import SatisfactionSettings, SimilaritySettings
from callscope_training.quality.fitting import fit_similarity
from callscope_training.quality.material import Material, background_in, general_groups
from callscope_training.quality.matrices import Matrices
from callscope_training.satisfaction.fitting import Lessons, TurnVectors, fit_lstm, fit_ranker
from callscope_training.satisfaction.graph import GraphRanker
from callscope_training.satisfaction.rated import rated_in

# US East list prices, in dollars.
LAMBDA_SECOND, ENDPOINT_HOUR = 1769 / 1024 * 0.0000166667, 0.736
# Scores that come later cost a second write of the call: 4 KB to DynamoDB, and one S3 put and two gets.
SECOND_WRITE = 4 * 0.625e-6 + 5e-6 + 2 * 0.4e-6
REPLICAS = 3


def training(pipeline: Pipeline, path: Path) -> None:
    encoder, corpus = pipeline.models["lstm"].encoder, load_corpus(path)
    calls, groups = rated_in(corpus), general_groups()[1][:30]
    lessons, settings = Lessons(calls[50:], calls[:50], TurnVectors()), SatisfactionSettings(3, warm_up_epochs=0)
    material = Material((), groups, background_in(corpus.prepared[:50], random.Random(0)))
    matrices, dev = Matrices(encoder), Material((), groups[:1])
    runs: dict[str, tuple[Callable[[], object], float]] = {
        "Graph network, an epoch of 1,000 calls": (partial(fit_ranker, GraphRanker, lessons, encoder, settings), 0.003),
        "Hierarchical LSTM, the same": (partial(fit_lstm, lessons, encoder, settings), 0.003),
    }
    runs = {name: (run, share * len(lessons.train)) for name, (run, share) in runs.items()}
    runs["2DTUnet, 100 steps"] = partial(fit_similarity, material, dev, matrices, SimilaritySettings(20), 0, None), 0.2
    print(f"| Training, with the texts encoded | On {DEVICE.type} |\n|---|---|")
    for name, (run, units) in runs.items():
        run()
        began = time.perf_counter()
        run()
        print(f"| {name} | {(time.perf_counter() - began) / units:.1f} s |", flush=True)


def scoring(pipeline: Pipeline) -> None:
    device = "GPU" if pipeline.models["lstm"].graph.is_on_gpu else "CPU"
    print(
        f"\n| Five-minute calls, with | Lambda time saved | Batch scoring ({device}) "
        "| Calls an hour: an instance's most | to pay for it | and for the second write |\n|---|---|---|---|---|---|"
    )
    calls = [Call.model_validate(call) for call in some_calls(6, 750)]
    card = Scorecard(name="card", items=tuple(general_groups()[1][:20]))
    for name, held in {
        "the built-in card": Customisation(),
        "20 items by example": Customisation(scorecards=[card]),
    }.items():
        whole, deferring = Pipeline(None, held), Pipeline(None, held, defers=True)
        saved = milliseconds(whole.analyze, calls, 3) - milliseconds(deferring.analyze, calls, 3)
        scored = milliseconds(whole.assess, list(map(deferring.analyze, calls)))
        savings = (saved / 1000 * LAMBDA_SECOND - cost for cost in (0, SECOND_WRITE))
        even = " | ".join(f"{round(ENDPOINT_HOUR / one, -3):,.0f}" if one > 0 else "never" for one in savings)
        print(
            f"| {name} | {saved:.0f} ms | {scored:.0f} ms | {round(REPLICAS * 3_600_000 / scored, -3):,.0f} | {even} |"
        )


if __name__ == "__main__":
    training(shipped := Pipeline(), WRITTEN)
    scoring(shipped)
