"""Key sentences of a call."""

from collections.abc import Sequence

from callscope.analyses.key_sentences.features import model_features, text_features
from callscope.analyses.key_sentences.picking import pick, weigh
from callscope.analyses.key_sentences.sentences import split_sentences
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import KeySentence, Purpose, RedactedTurn

# The head's settings hold two sets of weights; this marks the set for languages it cannot read.
TEXT_ONLY = "text_only."


def key_sentences(
    turns: Sequence[RedactedTurn], purpose: Purpose | None, language: str, head: Head, encodings: Encodings
) -> list[KeySentence]:
    if not (sentences := split_sentences(turns)):
        return []
    features, weights = text_features(sentences), head.manifest.settings
    if language in head.languages:
        features |= model_features(sentences, turns, purpose, head, encodings)
    else:
        weights = {name: weights[TEXT_ONLY + name] for name in features}
    return pick(sentences, weigh(features, weights), turns)
