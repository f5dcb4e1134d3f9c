"""Items that the similarity model was never trained on: each built-in item in turn, given by five examples."""

import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from callscope import Pipeline, Settings
from callscope.analyses.meaning import centre_of, unit
from callscope.analyses.quality.phrases import Phrases
from callscope.analyses.quality.scorecard import BEHAVIOURS
from callscope.analyses.quality.similarity import Examples, Matcher
from callscope.analyses.quality.stretches import stretches
from callscope.analyses.quality.weighing import Weighing
from callscope.models.encoder import Encoded, Encodings
from callscope_training.card import as_table
from callscope_training.corpus import load_corpus
from callscope_training.quality.material import groups_in

DRAWS = 3


class CosineMatcher(Matcher):
    """Everything as shipped but the network, to show what that alone adds."""

    def strength(self, examples: Examples, encoded: Encoded) -> float:
        return float(by_cosine(examples, encoded.vector[None], self.weighing).clip(0, 1))


def by_cosine(examples: Examples, vectors: np.ndarray, weighing: Weighing) -> np.floating:
    """The best of the vectors' strengths."""
    shared, each = unit(vectors) @ centre_of(examples.vectors), unit(vectors) @ examples.vectors.T
    return np.max(weighing.blend(shared, each.max(axis=1)))


def agreement(strengths: np.ndarray, truth: np.ndarray, thresholds: Sequence[float]) -> float:
    """At the best of the thresholds, one for all items."""
    return max(float(((strengths >= threshold) == truth).mean()) for threshold in thresholds)


def compare(corpora: Path, tests: Sequence[Path], pipeline: Pipeline) -> None:
    matcher, chance = Matcher(pipeline.models["similarity"]), random.Random(0)
    encoder, without_network = matcher.head.encoder, CosineMatcher(matcher.head)
    said = {group.id: group.examples for group in groups_in(load_corpus(corpora / "spoken/train.jsonl.gz").prepared)}
    items = [(name, matcher.prepare(chance.sample(said[name], 5))) for name in BEHAVIOURS for _ in range(DRAWS)]
    for path in tests:
        found, truths = defaultdict(list), []
        for call in (call for call in load_corpus(path).calls if call.labels.checks):
            turns, encodings = pipeline.analyze(call).turns, Encodings()
            phrases = Phrases(list(stretches(turns, "agent")), encoder, encodings)
            whole = [turn.text for turn in turns if turn.speaker == "agent"]
            anywhere = np.ones(len(turns), dtype=bool)
            for name, examples in items:
                hits = matcher.find(examples, phrases, anywhere, encodings)
                truths.append(bool((call.labels.checks or {})[name]))
                found["2DTUnet"].append(max((hit.strength for hit in hits), default=0))
                for method, texts in (
                    ("Cosine, same phrases", [hit.text for hit in hits]),
                    ("Cosine, whole turns", whole),
                ):
                    found[method].append(by_cosine(examples, encodings.vectors(encoder, texts or [""]), Weighing()))
                hits = without_network.find(examples, phrases, anywhere, encodings)
                found["Cosine, weighed as the 2DTUnet is"].append(max((hit.strength for hit in hits), default=0))
        truth, every = np.array(truths).reshape(-1, len(items)), np.linspace(0, 1, 201)
        table = {}
        for method, values in found.items():
            strengths = np.array(values).reshape(truth.shape)
            varied = [at for at in range(len(items)) if 0 < truth[:, at].mean() < 1]
            table[method] = {
                "Agreement at its best threshold": agreement(strengths, truth, every),
                "Mean AUC": float(np.mean([roc_auc_score(truth[:, at], strengths[:, at]) for at in varied])),
            }
            if method == "2DTUnet":
                shipped = [matcher.head.manifest.settings["threshold"]]
                table[method]["At the shipped threshold"] = agreement(strengths, truth, shipped)
        print(f"\n`{path.parent.name}`\n\n{as_table(table)}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    compare(folder, [folder / name / "test.jsonl.gz" for name in ("spoken", "abcd")], Pipeline(Settings()))
