"""The model that reads each word in its context: names, addresses, short codes, spelled letters."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.models.features import side_features
from callscope.preparation.redaction.spans import KINDS, Span
from callscope.results import Role

CLASSES = ("ordinary", *KINDS)
# A vendor's mask, or a word with its inner marks: o'brien, HM-4471, j.lee@example.com.
WORD = re.compile(r"\[[A-Z_]+\]|[^\W_]+(?:(?!['’]s\b)['’._@+-][^\W_]+)*")

_SUM = re.compile(r"(?<!\S)[£$€¥](?:\d{1,3}(?:,\d{3})+|\d{1,6})(?:\.\d\d)?(?=[.,;:?!]?(?:\s|$))")
_BLOCK_TURNS = 48
_CONTEXT_TURNS = 8
_WORTH_REPORTING = 0.005


class Suspect(NamedTuple):
    turn: int
    span: Span
    probability: float


def tag(head: Head, texts: Sequence[str], roles: Sequence[Role], encodings: Encodings) -> Iterator[Suspect]:
    """Every word that may be sensitive. Long calls go in blocks as long as the calls in training."""
    for first in range(0, len(texts), _BLOCK_TURNS):
        last = min(first + _BLOCK_TURNS, len(texts))
        context = range(max(first - _CONTEXT_TURNS, 0), min(last + _CONTEXT_TURNS, len(texts)))
        vectors = encodings.vectors(head.encoder, [texts[turn] for turn in context])
        encoded = {turn: encodings.get(head.encoder, texts[turn]) for turn in range(first, last)}
        counts = [len(turn.token_starts) for turn in encoded.values()]
        if not any(counts):
            continue
        (probabilities,) = head.graph(
            vectors=vectors,
            sides=np.array([side_features(roles[turn]) for turn in context], dtype=np.float32),
            token_vectors=np.concatenate([turn.token_vectors for turn in encoded.values()]),
            token_turns=np.repeat(np.arange(first, last) - context.start, counts),
        )
        for turn, rows in zip(encoded, np.split(probabilities, np.cumsum(counts)[:-1]), strict=True):
            if not len(rows) or rows[:, 0].min() > 1 - _WORTH_REPORTING:
                continue
            starts = encoded[turn].token_starts
            # Digits after a currency sign are a price, however much the place suggests an account.
            for word in WORD.finditer(_SUM.sub(lambda found: " " * len(found[0]), texts[turn])):
                tokens = rows[bisect_left(starts, word.start()) : bisect_left(starts, word.end())]
                if len(tokens) and not word[0].startswith("["):
                    mean = tokens[0] if len(tokens) == 1 else tokens.mean(axis=0)
                    if mean[0] < 1 - _WORTH_REPORTING:
                        yield Suspect(turn, Span(*word.span(), KINDS[mean[1:].argmax()]), 1 - float(mean[0]))
