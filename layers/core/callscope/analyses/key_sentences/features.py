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

PRIOR = ("length", "customer", "position", "customer_position", "early_for_side", "routine", "courtesy")

_SUBSTANTIAL_WORDS = 6
# The business of every call: greeting, identity check, holding, leaving.
_ROUTINE = re.compile(
    r"thanks? (?:you )?for (?:calling|contacting|holding|waiting|reaching|your patience)|welcome to"
    r"|how (?:can|may) (?:i|we) (?:help|assist)|what can i do for|anything else|my name(?: is|'s)"
    r"|have a \w+ (?:day|one)|date of birth|(?:first|last|full) name|your name|last four|security question"
    r"|bear with|one moment|sorry (?:to hear|for the)|apolog|很高兴为您|请问有什么|还有其他|感谢您的|请稍等|再见"
)
_IDENTITY = re.compile(r"\[[A-Z_]+\]\W*$|\b(?:card|account|order|policy|phone) number\b", re.IGNORECASE)
_COURTESY = re.compile(r"\b(?:sorry|thanks?|happy to|glad to|let us know|here to help|understand)\b|谢谢|抱歉")
# In a few dozen sentences even "the" is rare enough for BM25 to count it.
_FUNCTION_WORDS = frozenset(
    "a an the i you we it is are was to of and or in on for with that this my your me be have has do so not at as "
    "but if can will i'm it's 的 了 我 您 你 是".split()
)


def text_features(sentences: Sequence[Sentence]) -> Features:
    """TextRank and the prior. These need no model, so they serve every language."""
    ranks = textrank([[word for word in one.words if word not in _FUNCTION_WORDS] for one in sentences])
    said_before: Counter[str] = Counter()
    rows = []
    for place, sentence in enumerate(sentences):
        plain, position = " ".join(sentence.words), place / len(sentences)
        is_customer, is_routine = sentence.speaker == "customer", bool(_ROUTINE.search(plain))
        is_substantial = len(sentence.words) >= _SUBSTANTIAL_WORDS and not is_routine
        earliness = is_substantial / (1 + said_before[sentence.speaker])
        said_before[sentence.speaker] += is_substantial
        length, is_courtesy = math.log(len(plain)), bool(_COURTESY.search(plain))
        rows.append((length, is_customer, position, position * is_customer, earliness, is_routine, is_courtesy))
    return {"textrank": ranks / ranks.max(), **dict(zip(PRIOR, np.array(rows).T, strict=True))}


def is_formality(sentence: Sentence) -> bool:
    """A greeting, a courtesy, or one side of an identity check."""
    plain = " ".join(sentence.words)
    is_identity = len(sentence.words) < 9 and _IDENTITY.search(sentence.text)
    return bool(is_identity or _ROUTINE.search(plain) or _COURTESY.search(plain))


def speech_features(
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
