"""Groups calls by meaning, without being told how many groups there are."""

import numpy as np
from numpy.typing import NDArray

from callscope.analyses.meaning import unit
from callscope.models.arrays import Floats

Members = NDArray[np.intp]

# Groups join while the mean cosine between their members is at least this, unless the meaning head names its own.
JOINING = 0.7
# Few calls have few neighbours to smooth over, so their groups join at less: by this much, at these numbers of calls.
_EASING, _EASED_AT = (0.06, 0.0), (50, 300)
_SMALLEST_SHARE, _FEWEST_CALLS = 0.003, 3


def cluster(vectors: Floats, joining: float = JOINING) -> list[Members]:
    """Largest first. Calls that belong to no group of some size are left out."""
    groups = average_linkage(smoothed(vectors), joining - float(np.interp(len(vectors), _EASED_AT, _EASING)))
    fewest = max(_FEWEST_CALLS, _SMALLEST_SHARE * len(vectors))
    return sorted((group for group in groups if len(group) >= fewest), key=len, reverse=True)


def smoothed(vectors: Floats) -> Floats:
    """Each vector averaged with its neighbours, which takes out what is peculiar to one call."""
    count = round(len(vectors) ** 0.5 / 4.5) + 1
    blocks = []
    for block in np.array_split(vectors, len(vectors) // 500 + 1):
        nearest = np.argpartition(-(block @ vectors.T), count - 1, axis=1)[:, :count]
        blocks.append(vectors[nearest].sum(axis=1))
    return unit(np.concatenate(blocks))


def average_linkage(vectors: Floats, least: float) -> list[Members]:
    """Joins mutually nearest groups a round at a time. The mean cosine of two groups is the product of their means."""
    distinct, owners = np.unique(vectors, axis=0, return_inverse=True)
    means, sizes = distinct.astype(np.float32), np.bincount(owners).astype(np.float32)
    while len(means) > 1:
        likeness = means @ means.T
        np.fill_diagonal(likeness, -np.inf)
        own, nearest = np.arange(len(means)), likeness.argmax(axis=1)
        joins = (nearest[nearest] == own) & (own < nearest) & (likeness[own, nearest] >= least)
        if not joins.any():
            break
        kept, taken = own[joins], nearest[joins]
        share = (sizes[taken] / (sizes[kept] + sizes[taken]))[:, None]
        means[kept] += share * (means[taken] - means[kept])
        sizes[kept] += sizes[taken]
        own[taken] = kept
        left, renumbered = np.unique(own, return_inverse=True)
        means, sizes, owners = means[left], sizes[left], renumbered[owners]
    return [np.flatnonzero(owners == group) for group in range(len(means))]
