"""Fits the meaning head's attention on the finished encoder, and puts it in the head's place."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from callscope.analyses.meaning import token_rows
from callscope.models.encoder import Embedder
from callscope_training.checkpoints import Checkpoint
from callscope_training.descent import DEVICE
from callscope_training.frozen import Schedule, fit_best
from callscope_training.model_folder import ModelFolder
from callscope_training.topics.material import Requests
from callscope_training.topics.network import AttentiveMeaning, projection_in

SCHEDULE = Schedule(epochs=4, steps_per_epoch=100, learning_rate=1e-3, seed=0)
_REASONS, _TEXTS_PER_REASON, _PURPOSES = 14, 4, 24
_TEMPERATURE, _KEEPING_WEIGHT = 0.07, 3.0
_HELD_OUT_EVERY, _DEV_BATCHES = 8, 20
# Attention draws a reason's calls closer than a mean does, so groups need more to join. Chosen on development data.
_JOINING = 0.73

Trade = list[Sequence[str]]


def add_attention(folder: ModelFolder, requests: Requests, schedule: Schedule, checkpoints: Path | None) -> None:
    torch.manual_seed(schedule.seed)
    network = AttentiveMeaning(projection_in(folder.path / "meaning.onnx")).to(DEVICE)
    lesson, trades = _Lesson(network, requests, folder.encoder), _trades(requests)
    held = trades[::_HELD_OUT_EVERY]
    learnt = [trade for trade in trades if trade not in held]

    def losses(_: int, chance: random.Random) -> Iterator[Tensor]:
        return (lesson.loss(learnt, chance) for _ in range(schedule.steps_per_epoch))

    def dev_loss() -> float:
        return sum(float(lesson.loss(held, random.Random(seed))) for seed in range(_DEV_BATCHES)) / _DEV_BATCHES

    checkpoint = Checkpoint.of_run(checkpoints, schedule, requests, network.project.bias.tolist())
    fit_best(network, losses, dev_loss, schedule, checkpoint)
    sample = {"tokens": torch.ones(5, network.project.in_features)}
    folder.add("meaning", network, sample, ["meaning"], folder.encoder).settings = {"joining": _JOINING}
    folder.save()


def _trades(requests: Requests) -> list[Trade]:
    trades: dict[str, Trade] = defaultdict(list)
    for name, texts in requests.by_reason.items():
        if len(texts) >= _TEXTS_PER_REASON:
            trades[name.partition("/")[0]].append(texts)
    return list(trades.values())


class _Lesson:
    """Requests with one reason draw together, and each stays near the meaning of its plain wording."""

    def __init__(self, network: AttentiveMeaning, requests: Requests, encoder: Embedder) -> None:
        self._network, self._requests = network, requests
        self._rows = cache(lambda text: torch.from_numpy(token_rows(encoder(text))).half())

    def loss(self, trades: Sequence[Trade], chance: random.Random) -> Tensor:
        # Reasons from one trade, since telling trades apart teaches nothing.
        (trade,) = chance.choices(trades, [sum(map(len, trade)) ** 0.6 for trade in trades])
        reasons = chance.sample(trade, min(len(trade), _REASONS))
        grouped = [text for texts in reasons for text in chance.sample(texts, _TEXTS_PER_REASON)]
        plain = grouped + chance.choices(self._requests.purposes, k=_PURPOSES)
        heard = [self._requests.rambling(text, chance) if chance.random() < 0.5 else text for text in plain]

        found = self._network.of_batch(pad_sequence(list(map(self._rows, heard)), batch_first=True).float().to(DEVICE))
        before = self._network.of_vectors(torch.stack([self._rows(text)[0] for text in plain]).float().to(DEVICE))
        drift = 1 - nn.functional.cosine_similarity(found, before).mean()
        own, reason = found[: len(grouped)], torch.arange(len(grouped), device=DEVICE) // _TEXTS_PER_REASON
        chances = (own @ own.T / _TEMPERATURE).fill_diagonal_(-1e4).log_softmax(1)
        return _KEEPING_WEIGHT * drift - chances[(reason[:, None] == reason).fill_diagonal_(False)].mean()
