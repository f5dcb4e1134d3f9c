"""Fits the handful of weights that rank key sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np
import torch

from callscope.analyses.key_sentences.features import Features, speech_features, text_features
from callscope.analyses.key_sentences.picking import pick, weigh
from callscope.analyses.key_sentences.sentences import Sentence, split_sentences
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import Purpose, RedactedTurn
from callscope_training.evaluate import key_turn_f1

_TEXT_SHARE = 0.25


@dataclass(frozen=True)
class RankedCall:
    turns: Sequence[RedactedTurn]
    sentences: list[Sentence]
    features: Features
    pickers: list[list[int]]


def describe_call(
    turns: Sequence[RedactedTurn], purpose: Purpose | None, pickers: list[list[int]], salience: Head
) -> RankedCall:
    sentences = split_sentences(turns)
    features = text_features(sentences) | speech_features(sentences, turns, purpose, salience, Encodings())
    return RankedCall(turns, sentences, features, pickers)


def fit_weights(calls: Sequence[RankedCall], names: Sequence[str]) -> dict[str, float]:
    """A softmax over each call's sentences, fitted to the share of labellers who picked each."""
    size = max(len(call.sentences) for call in calls)
    features, votes = np.zeros((len(calls), size, len(names))), np.zeros((len(calls), size))
    padding = np.full(votes.shape, -1e4)
    for row, call in enumerate(calls):
        count = len(call.sentences)
        features[row, :count] = np.array([call.features[name] for name in names]).T
        votes[row, :count] = [fmean(one.turn in picked for picked in call.pickers) for one in call.sentences]
        padding[row, :count] = 0
    weights = torch.zeros(len(names), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        weights.grad = None
        shares = (torch.from_numpy(features) @ weights + torch.from_numpy(padding)).log_softmax(-1)
        value = -(torch.from_numpy(votes) * shares).sum(-1).mean() + 1e-3 * weights.square().sum()
        torch.autograd.backward(value)
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def fit_speech_weights(calls: Sequence[RankedCall], text_weights: dict[str, float]) -> dict[str, float]:
    """The labels name turns, so they cannot show what the text's share is for: choosing within a turn."""
    grid = (
        {"text": _TEXT_SHARE, "salience": salience, "purpose": purpose}
        for salience, purpose in product((0.15, 0.3, 0.6), (0.5, 1.0))
    )
    return max(grid, key=lambda weights: agreement(calls, text_weights, weights))


def agreement(
    calls: Sequence[RankedCall], text_weights: dict[str, float], speech_weights: dict[str, float] | None = None
) -> float:
    def picked(call: RankedCall) -> list[int]:
        scores = weigh({name: call.features[name] for name in text_weights}, text_weights)
        if speech_weights:
            scores = weigh({name: call.features.get(name, scores) for name in speech_weights}, speech_weights)
        return [sentence.turn for sentence in pick(call.sentences, scores, call.turns)]

    return fmean(key_turn_f1(call.pickers, picked(call)) for call in calls)
