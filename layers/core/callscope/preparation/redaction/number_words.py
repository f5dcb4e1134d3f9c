"""The words for numbers, in the call's language and in those that callers slip into."""

import re
from functools import cache

_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ENGLISH = {word: value for value, word in enumerate(_TO_NINETEEN.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
CJK_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "幺": 1, "两": 2}
SCALES = {"hundred": 100, "thousand": 1000}
REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
# What recognisers write for a digit. These count only beside other digits.
SOUNDALIKES = {"oh": 0, "o": 0, "won": 1, "to": 2, "too": 2, "tree": 3, "for": 4, "fore": 4, "sex": 6, "ate": 8}
BETWEEN_DIGITS = frozenset("uh um er erm ah mm dash hyphen space then and".split())

_OTHER_DIGITS = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zéro un deux trois quatre cinq six sept huit neuf",
    "null eins zwei drei vier fünf sechs sieben acht neun",
    "nought uma dois três quatro cinco meia sete oito nove",
    "zero uno due tre quattro cinque sei sette otto nove",
    "nul een twee drie vier vijf zes zeven acht negen",
)
_ALWAYS = (
    {word: value for digits in _OTHER_DIGITS for value, word in enumerate(digits.split())}
    | {"zwo": 2, "naught": 0, "fourty": 40, "niner": 9}
    | CJK_DIGITS
    | ENGLISH
)


@cache
def number_words(language: str) -> dict[str, int]:
    """Phrases for 0 to 99, in lower case with single spaces."""
    if language == "en":
        return _ALWAYS
    from unicode_rbnf import RbnfEngine  # Reads the language's Unicode spelling rules.

    if language not in RbnfEngine.get_supported_languages():
        return _ALWAYS
    engine = RbnfEngine.for_language(language)
    return _ALWAYS | {
        re.sub(r"[\s-]+", " ", spelling.lower().replace("\xad", "")): value
        for value in range(100)
        for spelling in engine.format_number(value).text_by_ruleset.values()
    }
