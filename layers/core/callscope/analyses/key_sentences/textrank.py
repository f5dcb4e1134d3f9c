"""TextRank with BM25 link weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

K1, B, DAMPING = 1.5, 0.75, 0.85
_MOST_ITERATIONS = 100
_TOLERANCE = 1e-3


def textrank(sentences: Sequence[Sequence[str]]) -> NDArray[np.float64]:
    """Each sentence's score, where every sentence links to each other one that it retrieves.

    The link from j to i is the sum, over j's distinct words, of their BM25 weights in i. Votes
    flow through the words, so the sentence-by-sentence matrix is never built and cost stays linear.
    """
    count = len(sentences)
    vocabulary: dict[str, int] = {}
    ids = [vocabulary.setdefault(word, len(vocabulary)) for sentence in sentences for word in sentence]
    if not ids:
        return np.full(count, 1 - DAMPING)
    lengths = np.array([len(sentence) for sentence in sentences])
    cells, frequency = np.unique(np.repeat(np.arange(count), lengths) * len(vocabulary) + ids, return_counts=True)
    row, word = np.divmod(cells, len(vocabulary))

    holders = np.bincount(word)
    rarity = np.log1p((count - holders + 0.5) / (holders + 0.5))
    weight = rarity[word] * frequency * (K1 + 1) / (frequency + K1 * (1 - B + B * lengths[row] / lengths.mean()))
    outgoing = np.bincount(row, np.bincount(word, weight)[word] - weight, minlength=count)
    per_vote = np.divide(DAMPING, outgoing, out=np.zeros(count), where=outgoing > 1e-9)

    scores: NDArray[Any] = np.ones(count)
    for _ in range(_MOST_ITERATIONS):
        votes = (scores * per_vote)[row]
        from_others = np.bincount(word, votes)[word] - votes
        previous, scores = scores, 1 - DAMPING + np.bincount(row, weight * from_others, minlength=count)
        if np.abs(scores - previous).max() < _TOLERANCE:
            break
    return scores
