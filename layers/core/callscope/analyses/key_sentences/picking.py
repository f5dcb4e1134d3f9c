"""From scores to a short list without repeats."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from callscope.analyses.fragments import statement_around
from callscope.analyses.key_sentences.features import Features
from callscope.analyses.key_sentences.sentences import Sentence
from callscope.analyses.simplification import simplify
from callscope.results import KeySentence, RedactedTurn

_USUAL_COUNT, _MOST, _WORDS_PER_EXTRA = 4, 8, 3000
_NEAR_REPEAT = 0.7
_FEWEST_WORDS = 3
# Each pick makes more from the same side, and above all from the same turn, less attractive.
_SAME_SIDE_COST, _SAME_TURN_COST = 0.4, 6.0
_SHORTLIST = 60


def weigh(features: Features, weights: Mapping[str, float]) -> NDArray[np.float64]:
    return np.asarray(sum(weights[name] * values for name, values in features.items()))


def pick(
    sentences: Sequence[Sentence], scores: NDArray[np.float64], turns: Sequence[RedactedTurn], language: str = "en"
) -> list[KeySentence]:
    """The best sentences in the order they were said, each with the fragments that complete it."""
    wanted = min(_USUAL_COUNT + sum(len(sentence.words) for sentence in sentences) // _WORDS_PER_EXTRA, _MOST)
    fewest = min(_FEWEST_WORDS, max(len(sentence.words) for sentence in sentences))
    ranked = [at for at in np.argsort(-scores, kind="stable").tolist() if len(sentences[at].words) >= fewest]
    ranked = [at for at in ranked if np.isfinite(scores[at])] or ranked[:1]
    open_scores = {at: float(scores[at]) for at in ranked[:_SHORTLIST]}
    picked: dict[int, KeySentence] = {}
    while open_scores and len(picked) < wanted:
        best = max(open_scores, key=open_scores.__getitem__)
        chosen = sentences[best]
        parts = _with_fragments(best, sentences, turns)
        picked[best] = KeySentence(turn=chosen.turn, text=simplify([sentences[at].text for at in parts], language))
        said = {word for at in parts for word in sentences[at].words}
        open_scores = {
            at: score
            - _SAME_SIDE_COST * (sentences[at].speaker == chosen.speaker)
            - _SAME_TURN_COST * (sentences[at].turn == chosen.turn)
            for at, score in open_scores.items()
            if len(said.intersection(own := set(sentences[at].words))) < _NEAR_REPEAT * len(own)
        }
    return [picked[at] for at in sorted(picked)]


def _with_fragments(at: int, sentences: Sequence[Sentence], turns: Sequence[RedactedTurn]) -> range:
    """A sentence runs on into the next turn only from its own turn's edge."""
    statement = statement_around(turns, sentences[at].turn)

    def reach(edge: int, step: int) -> int:
        while 0 <= (near := edge + step) < len(sentences):
            if sentences[near].turn == sentences[edge].turn or sentences[near].turn not in statement:
                break
            edge = near
        return edge

    return range(reach(at, -1), reach(at, 1) + 1)
