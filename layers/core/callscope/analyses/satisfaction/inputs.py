"""What the two networks are given, in training and in the pipeline alike."""

from collections.abc import Sequence

import numpy as np

from callscope.analyses.satisfaction.exchanges import Exchange
from callscope.analyses.satisfaction.features import exchange_features
from callscope.models.arrays import Floats
from callscope.models.encoder import Embedder, Encodings
from callscope.models.word_vectors import WordVectors
from callscope.results import RedactedTurn

MARK_WIDTH = 4


def graph_inputs(turns: Sequence[RedactedTurn], encoder: Embedder, encodings: Encodings) -> dict[str, Floats]:
    """A row per word, or per turn where the encoder reads them, marked with its side and how late it comes."""
    speech = [turn for turn in turns if turn.is_speech]
    blocks = [
        encoded.token_vectors if isinstance(encoder, WordVectors) and encoded.token_starts else encoded.window_vectors
        for encoded in encodings.many(encoder, [turn.text for turn in speech])
    ]
    sides = [(turn.speaker == "agent", turn.speaker == "customer") for turn in speech]
    sizes = [len(block) for block in blocks]
    nearness = np.exp(-np.arange(len(blocks))[::-1] / 6)
    marks = np.repeat(np.column_stack([sides, nearness]), sizes, axis=0)
    # The paper finds the last quarter of a call the most telling.
    in_last_quarter = np.arange(len(marks)) >= len(marks) * 3 // 4
    return {"rows": np.concatenate(blocks), "marks": np.column_stack([marks, in_last_quarter]).astype(np.float32)}


def lstm_inputs(
    turns: Sequence[RedactedTurn], exchanges: Sequence[Exchange], encoder: Embedder, encodings: Encodings
) -> dict[str, Floats]:
    """Per exchange, each side's mean vector (zeros if that side says nothing) and the features."""
    spoken = [index for exchange in exchanges for index in (*exchange.agent, *exchange.customer)]
    encoded = encodings.many(encoder, [turns[index].text for index in spoken])
    vectors = {index: one.window_vectors for index, one in zip(spoken, encoded, strict=True)}
    silence = np.zeros_like(next(iter(vectors.values()))[0])

    def mean(part: list[int]) -> Floats:
        windows = [window for index in part for window in vectors[index]]
        return sum(windows, silence) / np.float32(len(windows) or 1)

    return {
        "customer": np.array([mean(exchange.customer) for exchange in exchanges]),
        "agent": np.array([mean(exchange.agent) for exchange in exchanges]),
        "features": exchange_features(turns, exchanges),
    }
