"""Matches speech to an item's examples through the 2DTUnet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from callscope.analyses.meaning import centre_of, unit
from callscope.analyses.quality.negation import negation_scopes
from callscope.analyses.quality.phrases import Phrase, Phrases
from callscope.analyses.quality.stretches import Hit
from callscope.analyses.quality.weighing import Weighing
from callscope.models.arrays import Floats
from callscope.models.bundle import Head
from callscope.models.encoder import Encoded, Encodings
from callscope.text import words

# The network reads this many tokens of a text.
MATRIX_ROWS = 32
SHORTLIST = 5
_SMALL_WORDS = frozenset(
    "a an the i you we it that this to of for on in at be is are am was do have will can your my our me us any "
    "with 我 你 您 的 了 是".split()
)


def text_matrix(encoded: Encoded) -> dict[str, Floats]:
    """The paper's matrix, a row per token, with the mean of all the rows beside it."""
    rows = np.zeros((1, MATRIX_ROWS, len(encoded.vector)), dtype=np.float32)
    rows[0, : len(encoded.token_vectors)] = encoded.token_vectors[:MATRIX_ROWS]
    return {"rows": rows, "mean": encoded.vector[None]}


@dataclass(frozen=True)
class Examples:
    """An item's side of the comparison, prepared once."""

    count: int
    vectors: Floats
    summaries: Floats
    """Of what the examples share, then of each example, then of each counter-example."""
    affirmed: frozenset[str]
    """Words that the examples use, and never deny."""


class Matcher:
    def __init__(self, head: Head) -> None:
        self.head, self.weighing = head, Weighing.of(head.manifest.settings)
        self._nothing = np.zeros((1, head.graph.input_shapes["others"][1]), dtype=np.float32)

    def prepare(self, examples: Sequence[str], counter_examples: Sequence[str] = ()) -> Examples:
        encoded = [self.head.encoder(text) for text in (*examples, *counter_examples)]
        own = np.concatenate([self.head.graph(**text_matrix(one), others=self._nothing)[1] for one in encoded])
        summaries = np.vstack([centre_of(own[: len(examples)]), own])
        used: dict[bool, set[str]] = {True: set(), False: set()}
        for said in map(words, examples):
            for word, negator in zip(said, negation_scopes(said, [False] * len(said)), strict=True):
                used[negator is None].add(word)
        vectors = unit(np.stack([one.vector for one in encoded[: len(examples)]]))
        return Examples(len(examples), vectors, summaries, frozenset(used[True] - used[False]))

    def find(self, examples: Examples, phrases: Phrases, allowed: NDArray[np.bool_], encodings: Encodings) -> list[Hit]:
        """A hit for each shortlisted phrase. `allowed` says which turns may be looked at."""

        @cache
        def strength_of(text: str) -> float:
            return self.strength(examples, encodings.get(self.head.encoder, text))

        chosen = shortlist(examples, phrases, allowed)
        texts = [phrases.all[at].text for at in chosen]
        hits = []
        # Encoded afresh: within its turn, a clause's vectors are tinted by the rest.
        for at, text, encoded in zip(chosen, texts, encodings.many(self.head.encoder, texts), strict=True):
            phrase, turn = phrases.all[at], int(phrases.turns[at])
            if 2 * len(encoded.token_starts) <= phrase.stop - phrase.first:
                continue  # Word vectors know too few of its words to tell.
            context = phrase.stretch.turns[turn].text if self.weighing.most_doubt and phrase.is_in_one_turn else text
            hits.append(Hit(turn, self.weighing.in_context(strength_of(text), strength_of(context)), text))
        return hits

    def strength(self, examples: Examples, encoded: Encoded) -> float:
        likeness = self.head.graph(**text_matrix(encoded), others=examples.summaries)[0][0]
        shared, best, against = (float(part.max(initial=0)) for part in np.split(likeness, [1, 1 + examples.count]))
        return 0.0 if against > max(best, shared) else float(self.weighing.blend(shared, best))


def shortlist(examples: Examples, phrases: Phrases, allowed: NDArray[np.bool_]) -> list[int]:
    """The few distinct phrases nearest to any example by cosine, leaving out those that deny it."""
    if phrases.vectors is None:
        return []
    nearness = (phrases.vectors @ examples.vectors.T).max(axis=1)
    chosen: list[int] = []
    for at in np.argsort(-nearness, kind="stable"):
        phrase = phrases.all[at]
        if not allowed[phrases.turns[at]] or _denies(phrase, examples):
            continue
        if not any(phrase.overlaps(phrases.all[other]) for other in chosen):
            chosen.append(int(at))
        if len(chosen) == SHORTLIST:
            break
    return chosen


def _denies(phrase: Phrase, examples: Examples) -> bool:
    """Whether at least half of the telling words that it shares with the examples are negated."""
    shared = [
        phrase.stretch.negated_from[at] is not None
        for at in range(phrase.first, phrase.stop)
        if (word := phrase.stretch.words[at].text) in examples.affirmed and word not in _SMALL_WORDS
    ]
    return bool(shared) and 2 * sum(shared) >= len(shared)
