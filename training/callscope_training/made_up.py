"""Invented secrets, said in the ways that callers say them."""

import calendar
import random
import string
from dataclasses import replace
from functools import cache
from itertools import groupby

from faker import Faker
from unicode_rbnf import RbnfEngine

from callscope.preparation.redaction.spans import Kind
from callscope_training.examples import Example, Word

_ALPHABET = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec "
    "romeo sierra tango uniform victor whiskey xray yankee zulu apple boy cat david frank george harry mary "
    "nancy peter sam tom zebra"
).split()
_STREETS = "Street Road Avenue Drive Lane Court Way Close Place Boulevard Crescent Terrace Rise Circle Gardens".split()


@cache
def _faker() -> Faker:
    return Faker("en_US")


@cache
def _spelled(number: int, ruleset: str = "spellout-numbering") -> str:
    return RbnfEngine.for_language("en").format_number(number, ruleset_names=[ruleset]).text.replace("-", " ")


def invent_secrets(example: Example, chance: random.Random) -> Example:
    """Replace some labelled secrets with new ones of their kind."""
    _faker().seed_instance(chance.random())
    lines = []
    for line in example.lines:
        words: list[Word] = []
        for kind, stretch in groupby(line.words, key=lambda word: None if word.kind_is_guessed else word.kind):
            old = list(stretch)
            new = _invent(kind, old, chance, is_spoken=line.text.islower()) if kind and chance.random() < 0.5 else None
            words += old if new is None else [Word(text, kind) for text in new.split()]
        lines.append(replace(line, words=tuple(words)))
    return replace(example, lines=tuple(lines)) if example.has_sensitive_labels else example


def _invent(kind: Kind, old: list[Word], chance: random.Random, *, is_spoken: bool) -> str | None:
    def number(value: int) -> str:
        if not is_spoken or chance.random() < 0.15:
            return str(value)
        if value < 100 or (value % 100 > 9 and chance.random() < 0.5):
            return " ".join(_spelled(part) for part in divmod(value, 100) if part)
        return " ".join(_spelled(int(digit)) for digit in str(value)).replace("zero", chance.choice(["zero", "oh"]))

    text: str | None = None
    if kind == "ADDRESS" and len(old) > 2:
        street = chance.choice([_faker().last_name(), _faker().word("noun").title()])
        text = f"{number(chance.randint(1, 10 ** chance.randint(2, 4) - 1))} {street} {chance.choice(_STREETS)}"
    elif kind == "BIRTH_DATE" and len(old) > 2:
        day, month, year = chance.randint(1, 28), chance.randint(1, 12), chance.randint(1935, 2015)
        nth = _spelled(day, "spellout-ordinal") if is_spoken else str(day)
        said_year = _spelled(year, "spellout-numbering-year") if is_spoken else str(year)
        name = calendar.month_name[month]
        numeric = f"{number(month)} {number(day)} {said_year}" if is_spoken else f"{month}/{day}/{year}"
        text = chance.choice([f"{name} {nth} {said_year}", f"{nth} of {name} {said_year}", numeric])
    elif kind == "EMAIL" and len(old) != 2:
        text = f"{_faker().user_name()}@{_faker().free_email_domain()}"
        text = text.replace("@", " at ").replace(".", " dot ") if is_spoken else text
    elif kind == "ACCOUNT_NUMBER":
        letters = _spell(chance.choices(string.ascii_uppercase, k=chance.randint(0, 3)), chance)
        text = f"{letters} {number(chance.randint(10, 9999))} {number(chance.randint(10, 9999))}"
    elif kind == "NAME" and len(old) > 1 and chance.random() < 0.25:
        surname = _faker().last_name()
        text = f"{_faker().first_name()} {surname} {_spell(list(surname.upper()), chance)}"
    return text.lower() if text and is_spoken else text


def _spell(letters: list[str], chance: random.Random) -> str:
    def say(letter: str) -> str:
        word = chance.choice([word for word in _ALPHABET if word[0] == letter.lower()])
        return chance.choices([letter, f"{letter} as in {word}", f"{letter} for {word}", word], [12, 1, 1, 1])[0]

    return " ".join(map(say, letters))
