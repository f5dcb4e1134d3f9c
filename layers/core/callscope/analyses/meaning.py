"""Vectors for comparing what texts are about. The encoder's own also carry role, mood and much else."""

from collections.abc import Sequence

import numpy as np

from callscope.models.arrays import Floats
from callscope.models.bundle import Head
from callscope.models.encoder import WINDOW_TOKENS, Encoded, Encodings
from callscope.text import MASK

# Token vectors are large, and discovery reads thousands of texts.
_HELD_AT_ONCE = 256


def meanings(texts: Sequence[str], head: Head, encodings: Encodings | None = None) -> Floats:
    """A row of unit length per text, so that a dot product is a cosine."""
    blocks = []
    for at in range(0, len(texts), _HELD_AT_ONCE):
        said = [without_masks(text) for text in texts[at : at + _HELD_AT_ONCE]]
        blocks += [_meaning(encoded, head) for encoded in (encodings or Encodings()).many(head.encoder, said)]
    return np.concatenate(blocks)


def without_masks(text: str) -> str:
    """The encoder reads a mask as words, which would group the callers who gave an address, whatever they wanted."""
    return " ".join(MASK.sub(" ", text).split()) or text


def token_rows(encoded: Encoded) -> Floats:
    """What the head chooses among. The mean comes first, so that no text is without a row."""
    return np.vstack([encoded.vector, encoded.token_vectors[:WINDOW_TOKENS]])


def _meaning(encoded: Encoded, head: Head) -> Floats:
    if "tokens" in head.graph.input_shapes:
        return head.graph(tokens=token_rows(encoded))[0]
    return head.graph(vectors=encoded.vector[None])[0]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


def centre_of(vectors: Floats) -> Floats:
    return unit(vectors.mean(axis=0))
