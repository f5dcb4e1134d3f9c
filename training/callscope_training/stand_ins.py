"""Fresh names and digits for every pass, so that the tagger learns contexts and not particular people."""

import random
import re
from dataclasses import replace
from functools import cache

from faker import Faker

from callscope_training.examples import Example, Word

_LOCALES = ("en_US", "en_US", "en_US", "en_GB", "en_IE", "en_IN", "en_NZ", "es_MX", "de_DE", "it_IT", "pl_PL")
_KEPT = {"mr", "mrs", "ms", "miss", "dr", "mister", "doctor", "and", "as", "in", "for", "double", "with", "like"}
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_STAFF_NAME = re.compile(r"\b(?:this is|name is|name's|it's|i'm) (\w+)|(\w+) (?:speaking|here)\b", re.IGNORECASE)


@cache
def _names() -> tuple[list[str], list[str]]:
    """First names and surnames."""
    fakers = [Faker(locale) for locale in _LOCALES]
    for seed, faker in enumerate(fakers):
        faker.seed_instance(seed)
    first, last = (
        [name for faker in fakers for _ in range(1500) if (name := faker.format(kind)).isalpha()]
        for kind in ("first_name", "last_name")
    )
    return first, last


@cache
def _first_names() -> set[str]:
    return {name.lower() for name in _names()[0]}


def swap_identities(example: Example, chance: random.Random) -> Example:
    """Staff draw from the same names as customers: only the context tells them apart."""
    first_names, surnames = _names()
    staff = {
        name
        for line in example.lines
        if line.role == "agent"
        for found in _STAFF_NAME.finditer(line.text)
        if (name := (found[1] or found[2]).lower()) in _first_names() and name not in ("will", "may", "bill")
    }
    stand_ins: dict[str, str] = {}
    digits = str.maketrans("0123456789", "".join(chance.sample("0123456789", 10)))

    def rename(found: re.Match[str]) -> str:
        old = found[0].lower()
        if old in _KEPT:
            return found[0]
        new = stand_ins.setdefault(old, chance.choice(first_names if old in _first_names() else surnames))
        return new.lower() if found[0].islower() else new

    def swap(word: Word) -> Word:
        is_customer = word.kind == "NAME" and (not word.kind_is_guessed or _looks_like_name(word.text))
        if is_customer or (not word.kind and word.text.lower().strip(",.!?") in staff):
            return word._replace(text=_LETTERS.sub(rename, word.text, count=1))
        if word.kind and word.kind != "BIRTH_DATE":
            return word._replace(text=word.text.translate(digits))
        return word

    return replace(example, lines=tuple(replace(line, words=tuple(map(swap, line.words))) for line in example.lines))


def _looks_like_name(text: str) -> bool:
    return text.lower().strip(",.!?") in _first_names()
