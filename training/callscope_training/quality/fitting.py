"""Fits the similarity network."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from callscope.analyses.quality.scorecard import Item
from callscope.models.word_vectors import WordVectors
from callscope_training.checkpoints import Checkpoint
from callscope_training.descent import DEVICE
from callscope_training.frozen import Schedule, fit_best
from callscope_training.hyperparameters import SimilaritySettings
from callscope_training.quality.material import Material, Pair
from callscope_training.quality.matrices import Matrices
from callscope_training.quality.measuring import by_network, figures
from callscope_training.quality.network import SUMMARY_WIDTH, PlainCosine, SimilarityNetwork

_GROUPS, _SHOWING, _BACKGROUND, _PAIRS = 14, 4, 30, 8
_CHECKS = 10
_OTHERS_WEIGHT = 0.7

Thing = TypeVar("Thing")


def fit_similarity(
    train: Material,
    dev: Material,
    matrices: Matrices,
    settings: SimilaritySettings,
    plain_weight: float,
    checkpoints: Path | None,
) -> SimilarityNetwork:
    torch.manual_seed(settings.seed)
    means = matrices.means(train.texts)
    centre = means.mean(0)
    directions = torch.linalg.eigh(torch.cov(means.T)).eigenvectors.T.flip(0)[:SUMMARY_WIDTH]
    basis = nn.functional.pad(directions, (0, 0, 0, SUMMARY_WIDTH - len(directions)))
    scale = 4 / (means - centre).norm(dim=1).mean()
    is_pretrained = not isinstance(matrices.encoder, WordVectors)
    ordinary = nn.functional.normalize(matrices.means(train.background)).mean(0) if train.background else 0 * centre
    plain = PlainCosine(plain_weight * is_pretrained, ordinary)
    network = SimilarityNetwork(scale * basis, centre, plain, transformer=settings.transformer).to(DEVICE)
    groups = [group for group in train.groups if len(group.examples) > 1]
    steps = max(settings.steps // _CHECKS, 1)

    def losses(_: int, chance: random.Random) -> Iterator[Tensor]:
        for _ in range(steps):
            pairs = _some(train.pairs, _PAIRS if groups else 3 * _PAIRS, chance)
            parts = [_pair_loss(network, matrices, pairs)] if pairs else []
            if groups:
                chosen, background = _some(groups, _GROUPS, chance), _some(train.background, _BACKGROUND, chance)
                parts.append(_group_loss(network, matrices, chosen, background, chance))
            yield torch.stack(parts).sum()

    def dev_loss() -> float:
        return -sum(figures(by_network(network, matrices), dev).values())

    checkpoint = Checkpoint.of_run(checkpoints, settings, plain_weight, train, dev, means[0].tolist())
    fit_best(network, losses, dev_loss, Schedule(_CHECKS, steps, learning_rate=1e-3, seed=settings.seed), checkpoint)
    return network


def _some(things: Sequence[Thing], count: int, chance: random.Random) -> list[Thing]:
    return chance.sample(things, min(count, len(things)))


def _pair_loss(network: SimilarityNetwork, matrices: Matrices, pairs: Sequence[Pair]) -> Tensor:
    one, other = network.summarise(*matrices([*(pair.a for pair in pairs), *(pair.b for pair in pairs)])).chunk(2)
    targets = one.new_tensor([pair.similarity for pair in pairs])
    return nn.functional.binary_cross_entropy_with_logits(network.logits(one, other), targets)


def _group_loss(
    network: SimilarityNetwork, matrices: Matrices, groups: Sequence[Item], background: list[str], chance: random.Random
) -> Tensor:
    """As in use: one example, or the mean of a few, against a text of its group and the best of all other texts."""
    showing = [text for group in groups for text in _some([*group.examples] * _repeats(group), _SHOWING, chance)]
    against = [text for group in groups for text in _some(group.counter_examples, 1, chance)]
    summaries = network.summarise(*matrices([*showing, *against, *background]))
    own = summaries[: len(showing)].view(len(groups), _SHOWING, -1)
    shared = nn.functional.normalize(own.sum(1, keepdim=True) - own, dim=-1)
    places = torch.arange(len(groups), device=DEVICE)
    is_own = places[:, None] == nn.functional.pad(
        places.repeat_interleave(_SHOWING), (0, len(summaries) - len(showing)), value=-1
    )
    losses = []
    for given in (shared, own.roll(1, dims=1)):
        others = network.logits(given[:, 0, None], summaries[None]).masked_fill(is_own, -1e4).logsumexp(1)
        losses += [
            nn.functional.softplus(-network.logits(given, own)).mean(),
            _OTHERS_WEIGHT * nn.functional.softplus(others).mean(),
        ]
    return torch.stack(losses).sum()


def _repeats(group: Item) -> int:
    return -(-_SHOWING // len(group.examples))
