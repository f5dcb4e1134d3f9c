"""Finds runs of digits in text, however they were said or written."""

import re
import unicodedata
from dataclasses import dataclass, field

from callscope.preparation.redaction.number_words import (
    BETWEEN_DIGITS,
    REPEATS,
    SCALES,
    SOUNDALIKES,
    number_words,
)
from callscope.text import UNSPACED

# The range holds the vowel signs of Indic scripts, which \w leaves out.
_ATOM = re.compile(rf"\d+|[{UNSPACED}〇]|(?:[^\W\d_{UNSPACED}〇]|[\u0900-\u0963\u0980-\u0dff])+")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_UNIT = (
    r"%|[$£€¥₹元块]|(?:dollars?|pounds?|euros?|cents?|bucks|rupees|pesos|dólares|reais|miles|km|points|"
    r"kwh|gb|mb|percent|minutes|days|usd|eur|gbp)\b"
)
_AMOUNT = r"(?:\d{1,3}(?:[,.]\d{3}){1,3}|\d{1,7})(?:[.,]\d{1,2})?"
# Prices, quantities, times and dates, each only when no further digits are attached.
_ORDINARY = re.compile(
    rf"(?<![\d,.:/-])(?:[$£€¥₹] ?{_AMOUNT}|{_AMOUNT} ?(?:{_UNIT})|\d{{1,3}}(?:,\d{{3}}){{1,2}}(?:\.\d\d)?"
    r"|\d{1,6}\.\d{1,2}|[0-2]?\d:[0-5]\d(?::[0-5]\d)?|\d{1,2}(?:st|nd|rd|th)\b"
    r"|(?:19|20)\d\d[-/][01]?\d[-/][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)?\d\d"
    rf"|(?:19|20)\d\d ?[-–] ?20\d\d|\b{_MONTH} \d{{1,2}},? (?:19|20)\d\d|\d{{4}}年)(?![,.:/-]?\d)",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_LONGEST_PHRASE = 4


@dataclass
class Run:
    """Numbers said one after another. `words_before` counts the other words since the last run."""

    start: int
    end: int
    words_before: int
    groups: list[str] = field(default_factory=list)
    is_plain: bool = True
    """Written or said digit by digit, as identifiers are; not "forty nine" or "two hundred"."""
    room: int = 0
    """A next number below this belongs to the last group: "forty" leaves room for "one"."""

    @property
    def digits(self) -> str:
        return "".join(self.groups)

    def add_number(self, value: int) -> None:
        if 0 < value < self.room:
            self.groups[-1] = str(int(self.groups[-1]) + value)
        else:
            self.groups.append(str(value))
        self.room = 10 if value >= 20 and value % 10 == 0 else 0
        self.is_plain &= value < 10

    def scale(self, factor: int) -> None:
        thousands, rest = divmod(int(self.groups[-1]), 1000)
        self.groups[-1] = str(thousands * 1000 + rest * factor)
        self.room, self.is_plain = factor, False


def without_ordinary(text: str) -> str:
    """The text at its own length, with prices, quantities, times and dates blanked out."""
    return _ORDINARY.sub(lambda found: "x" * len(found[0]), text) if _DIGIT.search(text) else text


def find_runs(text: str, language: str) -> tuple[list[Run], int]:
    """The runs in `text`, and how many other words follow the last."""
    said = [atom.lower() for atom in _ATOM.findall(text)]
    vocabulary, longest = number_words(language), 1 if language == "en" else _LONGEST_PHRASE
    if longest == 1 and not any(word in vocabulary or word in SOUNDALIKES or word.isdecimal() for word in said):
        return [], sum(word not in BETWEEN_DIGITS and word not in REPEATS for word in said)
    atoms = list(_ATOM.finditer(text))
    runs: list[Run] = []
    run: Run | None = None
    other_words = position = 0
    while position < len(said):
        word = said[position]
        value, length = _number_at(said, position, vocabulary, longest)
        is_scale = word in SCALES and run is not None and len(run.groups[-1]) <= 4
        if value is not None or word.isdecimal() or is_scale:
            if run is None:
                first = position - (position > 0 and said[position - 1] in REPEATS)
                runs.append(run := Run(atoms[first].start(), 0, other_words))
                other_words = 0
            _extend(run, word, value, REPEATS.get(said[position - 1], 1) if position else 1)
            run.end = atoms[position + length - 1].end()
        elif word not in BETWEEN_DIGITS and word not in REPEATS:
            run = None
            other_words += 1
        position += length
    return runs, other_words


def _extend(run: Run, word: str, value: int | None, times: int) -> None:
    if word.isdecimal():
        digits = "".join(str(unicodedata.decimal(character)) for character in word)
        run.groups.append(digits * times if len(digits) == 1 else digits)
        run.room = 0
    elif value is None:
        run.scale(SCALES[word])
    elif times > 1:
        run.groups.append(str(value) * times)
        run.room = 0
    else:
        run.add_number(value)


def _number_at(said: list[str], position: int, vocabulary: dict[str, int], longest: int) -> tuple[int | None, int]:
    """The value of the longest number phrase that starts here, and its length in words."""
    for length in range(min(longest, len(said) - position), 0, -1):
        if (value := vocabulary.get(" ".join(said[position : position + length]))) is not None:
            return value, length
    if said[position] in SOUNDALIKES and _is_among_digits(said, position, vocabulary):
        return SOUNDALIKES[said[position]], 1
    return None, 1


def _is_among_digits(said: list[str], position: int, vocabulary: dict[str, int]) -> bool:
    def is_digit(at: int) -> bool:
        word = said[at] if 0 <= at < len(said) else ""
        is_written = len(word) == 1 and word.isdecimal()
        return is_written or vocabulary.get(word, 10) < 10 or word in SOUNDALIKES or word in REPEATS

    before, after = is_digit(position - 1), is_digit(position + 1)
    if SOUNDALIKES[said[position]] == 0:
        return before or after
    # "nine to five" is no number, so a third digit must stand beside it.
    return (before and is_digit(position - 2) and (after or position == len(said) - 1)) or (
        after and is_digit(position + 2) and (before or position == 0)
    )
