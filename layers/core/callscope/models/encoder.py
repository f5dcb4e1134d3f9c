"""The transformer that every head shares."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from callscope.models.arrays import Floats
from callscope.models.manifest import ENCODER_FILE, TOKENIZER_FILE
from callscope.models.runtime import Graph

# Longer turns are encoded a window at a time, which keeps the cost linear.
WINDOW_TOKENS = 150
# Coarser widths make fewer runs of a short call, and finer ones less padding.
_WIDTH_STEP = 16
# Enough to keep the matrix kernels busy, and few enough to stay in the processor's cache.
_SLOTS_PER_RUN = 512
_PADDING = -1


@dataclass(frozen=True, slots=True)
class Tokens:
    windows: list[list[int]]
    """Token ids, each window between its two special tokens."""
    starts: list[int]
    """Where each ordinary token begins in the text."""


@dataclass(frozen=True, slots=True)
class Encoded:
    window_vectors: list[Floats]
    kept_token_vectors: NDArray[np.floating]
    token_starts: list[int]

    @property
    def token_vectors(self) -> Floats:
        return self.kept_token_vectors.astype(np.float32, copy=False)

    @property
    def vector(self) -> Floats:
        return self.window_vectors[0]


Embedder = Callable[[str], Encoded]


class Splitter:
    """Text to token ids, for inference and training alike."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._open, self._close = tokenizer.encode("").ids

    def __call__(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ids = encoding.ids
        windows = [
            [self._open, *ids[at : at + WINDOW_TOKENS], self._close] for at in range(0, len(ids) or 1, WINDOW_TOKENS)
        ]
        return Tokens(windows, [start for start, _ in encoding.offsets])


class _Window(NamedTuple):
    mean: Floats
    tokens: NDArray[np.floating]


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._split = Splitter(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))
        self._graph = Graph(folder / ENCODER_FILE, keeps_buffers=True)

    def __call__(self, text: str) -> Encoded:
        return self.many([text])[0]

    def many(self, texts: Sequence[str]) -> list[Encoded]:
        """Faster than a text at a time, and the same to the last bit."""
        split = [self._split(text) for text in texts]
        windows = [window for tokens in split for window in tokens.windows]
        done = iter(self._packed(windows)) if "mask" in self._graph.input_shapes else map(self._alone, windows)
        return [_joined([next(done) for _ in tokens.windows], tokens.starts) for tokens in split]

    def _packed(self, windows: list[list[int]]) -> list[_Window]:
        done: dict[int, _Window] = {}
        for width, run in _runs(windows):
            ids = np.array([windows[at] + [_PADDING] * (width - len(windows[at])) for at in run], dtype=np.int64)
            (states,) = self._graph(ids=ids, mask=ids != _PADDING)
            for at in run:
                own, states = states[: len(windows[at])], states[len(windows[at]) :]
                # Token vectors are most of a long call's memory, and int8 has left far coarser errors than this.
                done[at] = _Window(own.sum(axis=0) / len(own), own[1:-1].astype(np.float16))
        return [done[at] for at in range(len(windows))]

    def _alone(self, window: list[int]) -> _Window:
        """A traced graph chooses its int8 scales per run, so neighbours would change the vector."""
        states = self._graph(ids=np.array([window], dtype=np.int64))[0][0]
        return _Window(states.mean(axis=0), states[1:-1].copy())


def _runs(windows: list[list[int]]) -> Iterator[tuple[int, list[int]]]:
    """A window's padded width follows from its own length alone, since the width sets the order of attention's sums."""
    by_width: dict[int, list[int]] = defaultdict(list)
    for at, window in enumerate(windows):
        by_width[math.ceil(len(window) / _WIDTH_STEP) * _WIDTH_STEP].append(at)
    for width, members in by_width.items():
        size = _SLOTS_PER_RUN // width
        for first in range(0, len(members), size):
            yield width, members[first : first + size]


def _joined(windows: list[_Window], token_starts: list[int]) -> Encoded:
    tokens = windows[0].tokens if len(windows) == 1 else np.concatenate([window.tokens for window in windows])
    return Encoded([window.mean for window in windows], tokens, token_starts)


class Encodings:
    """One call's encoded texts, so that the heads share a single pass over each."""

    def __init__(self) -> None:
        self._known: dict[Embedder, dict[str, Encoded]] = defaultdict(dict)

    def get(self, encoder: Embedder, text: str) -> Encoded:
        return self._known[encoder].get(text) or self.many(encoder, [text])[0]

    def many(self, encoder: Embedder, texts: Sequence[str]) -> list[Encoded]:
        """Texts not met before are encoded together, so ask for all that will be needed."""
        known = self._known[encoder]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            encoded = encoder.many(new) if isinstance(encoder, Encoder) else map(encoder, new)
            known.update(zip(new, encoded, strict=True))
        return [known[text] for text in texts]

    def vectors(self, encoder: Embedder, texts: Sequence[str]) -> Floats:
        return np.array([encoded.vector for encoded in self.many(encoder, texts)])
