"""Fits each satisfaction network to rated calls."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from callscope.analyses.satisfaction.exchanges import split_exchanges
from callscope.analyses.satisfaction.inputs import graph_inputs, lstm_inputs
from callscope.feedback.agreement import spearman
from callscope.models.arrays import Floats
from callscope.models.encoder import Embedder, Encoded, Encodings
from callscope.models.word_vectors import WordVectors
from callscope_training.checkpoints import Checkpoint
from callscope_training.descent import DEVICE
from callscope_training.frozen import Schedule, fit_best
from callscope_training.hyperparameters import SatisfactionSettings
from callscope_training.labels import MOODS
from callscope_training.satisfaction.graph import GROUP_SIZE, CallCnn, CnnRegressor, GraphRanker, Inputs
from callscope_training.satisfaction.lstm import Estimates, HierarchicalLstm
from callscope_training.satisfaction.rated import RatedCall, Rating
from callscope_training.satisfaction.variation import variants

_CALLS_PER_BATCH = 32
_VARIANTS = 3

Ranker = TypeVar("Ranker", GraphRanker, CnnRegressor)
Row = TypeVar("Row")


class TurnVectors(Encodings):
    """Holds a whole corpus, so it lets go of the token vectors, which only word vectors need."""

    def many(self, encoder: Embedder, texts: Sequence[str]) -> list[Encoded]:
        if isinstance(encoder, WordVectors):
            return [encoder(text) for text in texts]
        found, known = super().many(encoder, texts), self._known[encoder]
        for text, encoded in zip(texts, found, strict=True):
            if encoded.token_starts:
                known[text] = Encoded(encoded.window_vectors, encoded.token_vectors[:0].copy(), [])
        return found


def _tensors(arrays: Mapping[str, Floats]) -> Inputs:
    return {name: torch.from_numpy(array).to(DEVICE) for name, array in arrays.items()}


def graph_tensors(call: RatedCall, encoder: Embedder, vectors: TurnVectors) -> Inputs:
    return _tensors(graph_inputs(call.turns, encoder, vectors))


def _in_batches(rows: Sequence[Row], size: int) -> Iterator[Sequence[Row]]:
    return (rows[at : at + size] for at in range(0, len(rows), size))


@dataclass(frozen=True)
class Lessons:
    """Calls to learn from and calls to stop on, with what both networks share."""

    train: Sequence[RatedCall]
    dev: Sequence[RatedCall]
    vectors: TurnVectors
    checkpoints: Path | None = None

    def checkpoint(self, encoder: Embedder, *identity: object) -> Checkpoint:
        calls = [(call.id, call.rating, call.turn_ratings, call.turns) for call in (*self.train, *self.dev)]
        return Checkpoint.of_run(
            self.checkpoints, calls, encoder(self.train[0].turns[0].text).vector.tobytes(), identity
        )

    def schedule(self, epochs: int, seed: int) -> Schedule:
        return Schedule(epochs, -(-len(self.variants[0]) // _CALLS_PER_BATCH), learning_rate=1.5e-3, seed=seed)

    @cached_property
    def variants(self) -> list[list[RatedCall]]:
        chance = random.Random(0)
        return [variants(self.train, chance) for _ in range(_VARIANTS)]


def fit_ranker(kind: type[Ranker], lessons: Lessons, encoder: Embedder, settings: SatisfactionSettings) -> Ranker:
    def read(calls: Sequence[RatedCall]) -> list[Inputs]:
        return [graph_tensors(call, encoder, lessons.vectors) for call in calls]

    torch.manual_seed(settings.seed)
    dev = read(lessons.dev)
    network = kind(CallCnn(dev[0]["rows"].shape[1], reads_words=isinstance(encoder, WordVectors))).to(DEVICE)
    ratings = np.array([call.rating.score for call in lessons.train])
    ordered = sorted(lessons.train, key=lambda call: call.rating.score)
    anchors = read([ordered[(2 * at + 1) * len(ordered) // (2 * GROUP_SIZE - 2)] for at in range(GROUP_SIZE - 1)])

    def losses(epoch: int, chance: random.Random) -> Iterator[Tensor]:
        calls = lessons.variants[epoch % _VARIANTS]
        for batch in _in_batches(chance.sample(calls, len(calls)), _CALLS_PER_BATCH):
            scores = (np.array([call.rating.score for call in batch]) - ratings.mean()) / (ratings.std() + 1e-6)
            yield network.loss(read(batch), torch.tensor(scores, dtype=torch.float32, device=DEVICE))

    def dev_loss() -> float:
        network.fix_anchors(anchors)
        scores = torch.cat([network.scores(batch) for batch in _in_batches(dev, 256)])
        return -spearman(scores.tolist(), [call.rating.score for call in lessons.dev])

    checkpoint = lessons.checkpoint(encoder, kind.__name__, settings)
    fit_best(network, losses, dev_loss, lessons.schedule(settings.epochs, settings.seed), checkpoint)
    return network


def rank_scores(network: Ranker, calls: Sequence[RatedCall], encoder: Embedder, vectors: TurnVectors) -> list[float]:
    with torch.no_grad():
        return [
            score
            for batch in _in_batches(calls, 256)
            for score in network.scores([graph_tensors(one, encoder, vectors) for one in batch]).tolist()
        ]


@dataclass(frozen=True)
class Exchanges:
    """A call as the LSTM reads it. A target is a score and a mood; an unrated turn's mood is -1."""

    inputs: Inputs
    call: Tensor
    turns: Tensor

    @classmethod
    def of(cls, call: RatedCall, encoder: Embedder, vectors: TurnVectors) -> "Exchanges":
        exchanges = split_exchanges(call.turns)
        ratings = [call.rating, *(call.rating_of(exchange) or Rating(0, -1) for exchange in exchanges)]
        targets = torch.tensor([(rating.score, rating.mood) for rating in ratings], dtype=torch.float32, device=DEVICE)
        return cls(_tensors(lstm_inputs(call.turns, exchanges, encoder, vectors)), targets[0], targets[1:])


class _Level:
    """The loss at one level: the paper's cross-entropy over three classes, and the error of the score."""

    def __init__(self, targets: Tensor) -> None:
        rated = targets[targets[:, 1] >= 0]
        counts = torch.bincount(rated[:, 1].long(), minlength=len(MOODS)).clamp(min=1)
        # Macro F1 counts a rare class as much as a common one.
        self._weights = (counts.sum() / counts) ** 0.75
        self._variance = float(rated[:, 0].var().nan_to_num(1.0).clamp(min=0.1)) if len(rated) > 1 else 1.0
        self.is_rated = len(rated) > 0

    def __call__(self, scores: Tensor, moods: Tensor, targets: Tensor) -> Tensor:
        if not (rated := targets[..., 1] >= 0).any():
            return 0 * scores.sum()
        error = nn.functional.mse_loss(scores[rated], targets[rated][:, 0]) / self._variance
        return error + nn.functional.cross_entropy(moods[rated], targets[rated][:, 1].long(), self._weights)


def fit_lstm(lessons: Lessons, encoder: Embedder, settings: SatisfactionSettings) -> HierarchicalLstm:
    torch.manual_seed(settings.seed)
    dev, *variants = (
        [Exchanges.of(call, encoder, lessons.vectors) for call in calls] for calls in (lessons.dev, *lessons.variants)
    )
    features = torch.cat([call.inputs["features"] for call in variants[0]])
    network = HierarchicalLstm(dev[0].inputs["agent"].shape[1], features, bidirectional=settings.bidirectional).to(
        DEVICE
    )
    turn_level = _Level(torch.cat([call.turns for call in variants[0]]))
    call_level = _Level(torch.stack([call.call for call in variants[0]]))

    def loss(batch: Sequence[Exchanges], turn_weight: float) -> Tensor:
        found: Estimates = network.estimates([call.inputs for call in batch])
        turns = turn_level(
            found.turn_scores, found.turn_moods, pad_sequence([c.turns for c in batch], padding_value=-1)
        )
        calls = call_level(found.call_scores, found.call_moods, torch.stack([call.call for call in batch]))
        return turn_weight * turns + (1 - turn_weight) * calls

    def run(turn_weight: Callable[[int], float], dev_weight: float, epochs: int) -> None:
        def losses(epoch: int, chance: random.Random) -> Iterator[Tensor]:
            # Calls of like length go together, to spare padding.
            by_length = sorted(variants[epoch % _VARIANTS], key=lambda call: len(call.turns) * chance.uniform(0.7, 1.3))
            batches = list(_in_batches(by_length, _CALLS_PER_BATCH))
            return (loss(batch, turn_weight(epoch)) for batch in chance.sample(batches, len(batches)))

        schedule, checkpoint = (
            lessons.schedule(epochs, settings.seed),
            lessons.checkpoint(encoder, settings, dev_weight),
        )
        fit_best(network, losses, lambda: loss(dev, dev_weight).item(), schedule, checkpoint)

    if not turn_level.is_rated:
        run(lambda _: 0.0, 0.0, settings.epochs)
    elif settings.joint:
        warm_up = settings.warm_up_epochs
        run(lambda epoch: 1.0 if epoch < warm_up else settings.turn_weight, 0.3, warm_up + settings.epochs)
    else:
        run(lambda _: 1.0, 1.0, settings.epochs)
        network.turns.requires_grad_(False)
        run(lambda _: 0.0, 0.0, settings.epochs)
    return network
