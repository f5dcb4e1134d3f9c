"""Which language a call is in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from callscope.text import MASK, UNSPACED_CHARACTER

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Frequent in English speech, and not words in the languages nearest to it.
_ENGLISH = frozenset(
    "the you your and that this it my with what have can how thank thanks please yes are not would "
    "i'm it's that's don't need want just there help they about yeah could".split()
)
_LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_NOT_LATIN = re.compile(r"[^\W\d_a-z\u00c0-\u024f]")
_SAMPLE_CHARACTERS = 4000
_NAMES = {
    "english": "en", "spanish": "es", "french": "fr", "german": "de", "italian": "it", "portuguese": "pt",
    "dutch": "nl", "chinese": "zh", "japanese": "ja", "korean": "ko", "hindi": "hi", "arabic": "ar",
    "russian": "ru", "polish": "pl", "turkish": "tr", "eng": "en", "cmn": "zh",
}  # fmt: skip
_UNSTATED = {"und", "unknown", "auto", "multi", "none"}


def stated_language(tag: str | None) -> str | None:
    """`en-US`, `en_us` and `English` all give `en`."""
    primary = re.split(r"[-_ (]", (tag or "").lower())[0]
    return None if not primary.isalpha() or primary in _UNSTATED else _NAMES.get(primary, primary)


def spoken_language(texts: Sequence[str]) -> str | None:
    """The language of the words themselves, or None when there are too few to tell."""
    # From all through the call, since it may open with a prompt in another language.
    stride = sum(map(len, texts)) // _SAMPLE_CHARACTERS + 1
    sample = MASK.sub(" ", " ".join(texts[::stride])[: 2 * _SAMPLE_CHARACTERS]).lower().replace("’", "'")
    said = _LETTERS.findall(UNSPACED_CHARACTER.sub(r" \g<0> ", sample))
    english = sum(word in _ENGLISH for word in said)
    if english >= 2 and english >= 0.06 * len(said):
        return "en"
    is_latin = len(_NOT_LATIN.findall(sample)) <= len(sample) / 5
    if is_latin and len(said) < 6:
        return None
    (language, confidence), *others = _identifier().rank(sample)
    # Close relatives share the confidence, so what counts is how far English trails.
    is_clear = confidence > 50 * dict(others).get("en", 0.0)
    # A few names and numbers look faintly like many languages.
    is_enough = not is_latin or len(said) >= 25 or confidence > 0.45
    return str(language) if is_clear and is_enough and language != "zxx" else None


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Slow to load; English never needs it.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
