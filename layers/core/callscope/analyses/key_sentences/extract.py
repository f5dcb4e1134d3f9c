"""Key sentences of a call."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from callscope.analyses.key_sentences.features import is_formality, speech_features, text_features
from callscope.analyses.key_sentences.picking import pick, weigh
from callscope.analyses.key_sentences.sentences import split_sentences
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import KeySentence, Purpose, RedactedTurn
from callscope.text import SENTENCE_ENDS

_WRITTEN_SHARE = 0.25
_SHORT_CALL_WORDS = 80


def key_sentences(
    turns: Sequence[RedactedTurn], purpose: Purpose | None, language: str, head: Head, encodings: Encodings
) -> list[KeySentence]:
    if not (sentences := split_sentences(turns)):
        return []
    weights = head.manifest.settings
    scores = weigh(text_features(sentences), weights)
    may_go = np.full(len(sentences), True)
    # The salience head learnt from English phone calls, and misjudges anything else.
    if language in head.languages and not is_written_thread(turns):
        speech = speech_features(sentences, turns, purpose, head, encodings)
        scores = weigh({"text": scores} | speech, weights)
        may_go = (speech["salience"] < 0) & (speech["purpose"] == 0)
    # A short call may have fewer than four things worth saying.
    if sum(len(sentence.words) for sentence in sentences) < _SHORT_CALL_WORDS:
        scores[may_go & [is_formality(sentence) for sentence in sentences]] = -np.inf
    return pick(sentences, scores, turns, language)


def is_written_thread(turns: Sequence[RedactedTurn]) -> bool:
    """Writers send several finished sentences in a row; speakers take turns."""
    in_a_row = sum(
        one.speaker == following.speaker != "unknown" and one.end is None and one.text.rstrip().endswith(SENTENCE_ENDS)
        for one, following in pairwise(turns)
    )
    return in_a_row >= _WRITTEN_SHARE * len(turns)
