"""What a sentence is ranked on."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from callscope.analyses.key_sentences.sentences import Sentence
from callscope.analyses.key_sentences.textrank import textrank
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.models.features import side_features
from callscope.results import Purpose, RedactedTurn

Features = dict[str, NDArray[np.float64]]

PRIOR = ("length", "customer", "position", "first_of_side", "opening_request", "routine")
WITHOUT_MODEL = ("textrank", *PRIOR)

_SUBSTANTIAL_WORDS = 6
# The business of every call: greeting, identity check, holding, leaving.
_ROUTINE = re.compile(
    r"thanks? (?:you )?for (?:calling|contacting|holding|waiting|reaching|your patience)|welcome to"
    r"|how (?:can|may) (?:i|we) (?:help|assist)|what can i do for|anything else|my name(?: is|'s)"
    r"|have a \w+ (?:day|one)|date of birth|(?:first|last|full) name|your name|last four|security question"
    r"|bear with|one moment|sorry (?:to hear|for the)|apolog|很高兴为您|请问有什么|还有其他|感谢您的|请稍等|再见"
)


def text_features(sentences: Sequence[Sentence]) -> Features:
    """TextRank and the prior. These need no model, so they serve every language."""
    ranks = textrank([sentence.words for sentence in sentences])
    said_before: Counter[str] = Counter()
    rows = []
    for place, sentence in enumerate(sentences):
        is_customer = sentence.speaker == "customer"
        is_routine = bool(_ROUTINE.search(" ".join(sentence.words)))
        is_substantial = len(sentence.words) >= _SUBSTANTIAL_WORDS and not is_routine
        earliness = is_substantial / (1 + said_before[sentence.speaker])
        said_before[sentence.speaker] += is_substantial
        length = math.log(min(len(sentence.words), 30))
        rows.append((length, is_customer, place / len(sentences), earliness, earliness * is_customer, is_routine))
    return {"textrank": ranks / ranks.max(), **dict(zip(PRIOR, np.array(rows).T, strict=True))}


def model_features(
    sentences: Sequence[Sentence],
    turns: Sequence[RedactedTurn],
    purpose: Purpose | None,
    head: Head,
    encodings: Encodings,
) -> Features:
    (salience,) = head.graph(
        vectors=encodings.vectors(head.encoder, [turn.text for turn in turns]),
        sides=np.array([side_features(turn.speaker) for turn in turns], dtype=np.float32),
    )
    of_turn = np.array([sentence.turn for sentence in sentences])
    return {
        "salience": salience[of_turn, 0].astype(np.float64),
        "purpose": (of_turn == (purpose.turn if purpose else -1)).astype(np.float64),
    }
