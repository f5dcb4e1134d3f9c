"""The parts of a side's speech that might say what an example says, for shortlisting."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from callscope.analyses.meaning import unit
from callscope.analyses.quality.stretches import Stretch
from callscope.models.arrays import Floats
from callscope.models.encoder import Embedder, Encodings
from callscope.results import Redacted

_LONGEST_WORDS = 28
_WINDOWS = ((5, 2), (9, 3), (15, 5))  # Words in each, and the step between them.
_OPENERS = frozenset("and but so because okay right well now then also".split())


class Phrase(NamedTuple):
    stretch: Stretch
    first: int
    stop: int

    @property
    def text(self) -> Redacted:
        return self.stretch.quote(self.first, self.stop)

    @property
    def is_in_one_turn(self) -> bool:
        return self.stretch.words[self.first].turn == self.stretch.words[self.stop - 1].turn

    def overlaps(self, other: "Phrase") -> bool:
        shared = min(self.stop, other.stop) - max(self.first, other.first)
        longer = max(self.stop - self.first, other.stop - other.first)
        return self.stretch is other.stretch and shared > 0.75 * longer


class Phrases:
    """Their vectors are sums over the tokens of turns already encoded, so a long call adds no encoder pass."""

    def __init__(self, stretches: Sequence[Stretch], encoder: Embedder, encodings: Encodings) -> None:
        self.all: list[Phrase] = []
        blocks = []
        for stretch in stretches:
            spans = spans_of(stretch)
            totals = _running_totals(stretch, encoder, encodings)
            blocks.append(totals[[stop for _, stop in spans]] - totals[[first for first, _ in spans]])
            self.all += [Phrase(stretch, *span) for span in spans]
        self.turns = np.array([phrase.stretch.main_turn(phrase.first, phrase.stop) for phrase in self.all], dtype=int)
        self.vectors = unit(np.concatenate(blocks)) if blocks else None


def spans_of(stretch: Stretch) -> list[tuple[int, int]]:
    """Turns, clauses, short runs of either, and sliding windows."""
    return sorted(set(_spans(stretch)))


def _spans(stretch: Stretch) -> Iterator[tuple[int, int]]:
    words, size = stretch.words, len(stretch.words)
    turn_edges = [0, *(at for at in range(1, size) if words[at].turn != words[at - 1].turn), size]
    clause_edges = sorted(
        {*turn_edges, *(at for at in range(1, size) if words[at - 1].ends_clause or words[at].text in _OPENERS)}
    )
    spans = [*pairwise(turn_edges), *pairwise(clause_edges), (0, size)]
    for edges in (turn_edges, clause_edges):
        spans += [span for step in (2, 3) for span in zip(edges, edges[step:], strict=False)]
    # Without punctuation, a clause may start anywhere.
    for first, stop in pairwise([0, *(at + 1 for at in range(size - 1) if words[at].ends_clause), size]):
        spans += [
            (min(at, stop - width), min(at + width, stop))
            for width, step in _WINDOWS
            if stop - first > width + step
            for at in range(first, stop - width + step, step)
        ]
    for first, stop in spans:
        # A phrase never sheds the "not" that it stands under.
        negator = stretch.negated_from[first]
        if stop - first <= _LONGEST_WORDS and (stop - first > 1 or size == 1 or first == 0):
            yield (first if negator is None else max(negator - 1, 0)), stop


def _running_totals(stretch: Stretch, encoder: Embedder, encodings: Encodings) -> Floats:
    """Row n is the sum of the token vectors before word n."""
    tokens, before, offsets = [], [], {}
    count = 0
    for word in stretch.words:
        encoded = encodings.get(encoder, stretch.turns[word.turn].text)
        if word.turn not in offsets:
            offsets[word.turn] = count
            tokens.append(encoded.token_vectors)
            count += len(encoded.token_vectors)
        before.append(offsets[word.turn] + bisect_left(encoded.token_starts, word.start))
    start = np.zeros((1, tokens[0].shape[1]), dtype=np.float32)
    totals: Floats = np.cumsum(np.concatenate([start, *tokens]), axis=0)[[*before, count]]
    return totals
