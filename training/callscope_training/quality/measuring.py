"""Measures a way of comparing texts, and finds its threshold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from callscope.analyses.quality.weighing import Weighing
from callscope.feedback.agreement import spearman
from callscope.feedback.deviation import best_threshold
from callscope_training.quality.material import Material, Pair
from callscope_training.quality.matrices import Matrices
from callscope_training.quality.network import SimilarityNetwork

GIVEN_EXAMPLES = 5
WEIGHING = Weighing(nearest_share=1.0, nearest_power=10.0, most_doubt=1.5)
_PHRASES_PER_CALL = 50
_ALIKE = 0.6


class Method(NamedTuple):
    summarise: Callable[[Sequence[str]], Tensor]
    """A vector of unit length per text."""
    compare: Callable[[Tensor, Tensor], Tensor]
    """From 0 to 1."""

    def on_pairs(self, pairs: Sequence[Pair]) -> list[float]:
        return self.compare(
            self.summarise([pair.a for pair in pairs]), self.summarise([pair.b for pair in pairs])
        ).tolist()


def by_network(network: SimilarityNetwork, matrices: Matrices) -> Method:
    @torch.no_grad()
    def summarise(texts: Sequence[str]) -> Tensor:
        return torch.cat([network.summarise(*matrices(texts[at : at + 128])) for at in range(0, len(texts), 128)])

    return Method(summarise, lambda one, other: network.logits(one, other).sigmoid().detach())


def by_cosine(matrices: Matrices) -> Method:
    return Method(
        lambda texts: nn.functional.normalize(matrices.means(texts)),
        lambda one, other: (one * other).sum(-1).clamp(min=0),
    )


def figures(method: Method, material: Material) -> dict[str, float]:
    found = {}
    if pairs := material.pairs:
        scores = method.on_pairs(pairs)
        found["Spearman on pairs"] = spearman(scores, [pair.similarity for pair in pairs])
    if trials := _trials(method, material):
        found["Average precision on items"] = float(np.mean([trial.average_precision for trial in trials]))
    return found


def threshold_for(method: Method, material: Material) -> float:
    """An item is found by the best of a call's many phrases, so a true match is set against the best of many others."""
    right: list[float] = []
    wrong: list[float] = []
    for trial in _trials(method, material):
        right += trial.showing.tolist()
        wrong += _best_of_each_call(trial.background) + _best_of_each_call(trial.against)
    if not wrong:
        # Unlike pairs are as a rule near misses already.
        scores = method.on_pairs(material.pairs)
        return best_threshold(scores, [pair.similarity >= _ALIKE for pair in material.pairs])
    # Equally many of each, since an item is about as often present as absent.
    marks = np.linspace(0, 1, 1000)
    return best_threshold(
        np.concatenate([np.quantile(side, marks) for side in (right, wrong)]), np.repeat([True, False], len(marks))
    )


def _best_of_each_call(scores: Tensor) -> list[float]:
    return [float(call.max()) for call in torch.split(scores, _PHRASES_PER_CALL) if len(call)]


class _Trial(NamedTuple):
    """How well each text matches a few of one group's examples."""

    showing: Tensor
    against: Tensor
    background: Tensor

    @property
    def average_precision(self) -> float:
        scores = torch.cat(self).tolist()
        return float(average_precision_score([at < len(self.showing) for at in range(len(scores))], scores))


def _trials(method: Method, material: Material) -> list[_Trial]:
    groups = [group for group in material.groups if len(group.examples) > GIVEN_EXAMPLES]
    background = [method.summarise(material.background[:600])] if groups and material.background else []
    trials = []
    for group in groups:
        shown = group.examples[: 8 * GIVEN_EXAMPLES]
        summaries = torch.cat([method.summarise([*shown, *group.counter_examples]), *background])
        given, rest = summaries[:GIVEN_EXAMPLES], summaries[GIVEN_EXAMPLES:]
        shared = method.compare(rest, nn.functional.normalize(given.mean(0, keepdim=True)))
        scores = WEIGHING.blend(shared, method.compare(rest[:, None], given[None]).amax(1))
        edges = [len(shown) - GIVEN_EXAMPLES, len(shown) - GIVEN_EXAMPLES + len(group.counter_examples)]
        trials.append(_Trial(*scores.tensor_split(edges)))
    return trials
