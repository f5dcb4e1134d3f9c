"""Secrets with a shape of their own: emails, codes and, in other languages, stated names and births."""

import re
from collections.abc import Iterator

from callscope.preparation.redaction.spans import Kind, Span
from callscope.results import Role
from callscope.text import HAN, UNSPACED

_PART = rf"[^\W{UNSPACED}]{{1,64}}"
_AT = r"(?:at|arroba|arobase|ät|chiocciola|apenstaartje|艾特)"
_DOT = r"(?:dot|punto|point|punkt|ponto|punt|点)"
_JOINER = rf"(?:{_DOT}|underscore|dash|hyphen|guion|guión|tiret)"
_ENDING = r"(?:com|net|org|edu|gov|co|io|info|uk|ie|au|ca|es|fr|de|it|nl|br|mx|cn)"
_DOMAIN = rf"{_PART}(?:[ -]{_PART})?(?:(?: {_DOT} |\.){_ENDING}\b){{1,2}}"
_START = rf"(?<![^\W{UNSPACED}])"
# "find us at example dot com" names a website.
_BEFORE_A_WEBSITE = (
    r"(?!(?:us|online|it|website|site|them|look|go|out|in|up|is|that|available|account|portal|page) at )"
)

# These two are slow to compile and seldom needed, so that is left to their first use.
_WRITTEN_EMAIL = rf"{_START}{_PART}(?:[.+'-]{_PART}){{0,8}} ?@ ?{_PART}(?:[.-]{_PART}){{1,6}}"
_SPOKEN_EMAIL = (
    rf"(?i){_START}{_BEFORE_A_WEBSITE}(?:[^\W{UNSPACED}] ){{0,30}}{_PART}(?:(?: {_JOINER} |[.-]){_PART}){{0,6}}"
    rf"(?: \d{{1,6}})? (?:{_AT}|@) {_DOMAIN}"
)
_HAS_ENDING = re.compile(rf"(?:{_DOT} |\.){_ENDING}\b", re.IGNORECASE)
# Letters and digits that alternate, or letters before a long number: no word or price looks so.
_CODE = re.compile(
    r"(?<![a-z\d])(?=[a-z\d]{7,40}(?![a-z\d]))(?:(?:[a-z]*\d+[a-z]+\d)|(?:[a-z]+\d+[a-z]{2})|[a-z]+\d{5})[a-z\d]*",
    re.IGNORECASE,
)
_PERSON = r"(?P<secret>[^\W\d]+(?: (?-i:[A-ZÀ-Þ])[^\W\d]+){0,3})"
_STATED: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    (
        "NAME",
        re.compile(
            r"\b(?:me llamo|mi nombre es|je m['’]appelle|mon nom est|mein name ist|ich heiße|meu nome é|me chamo"
            rf"|mi chiamo|mijn naam is|señora?|monsieur|madame|herrn?|frau|senhora?|signora?) {_PERSON}",
            re.IGNORECASE,
        ),
    ),
    ("NAME", re.compile(rf"(?:我叫|我的名字是|我姓)(?P<secret>[{HAN}]{{1,3}})")),
)
_CAPITALISED = r"[A-Z][a-z][\w'’-]*"
_NOT_A_NAME = (
    "i and so but um uh my the a an it is not on in at of to from with for about here there that this can could "
    "we you do just yes yeah no ok okay sir please wrong still spelt now again account card phone email date number"
)
# A misheard name comes out as everyday words, so it is taken to run until the next clause.
_NAME_WORD = rf"(?!(?:{'|'.join(_NOT_A_NAME.split())}|\w+(?:ed|ing))\b)[^\W\d]+\b(?!['’])"
_OWN_NAME = (
    re.compile(rf"\b[Tt]his is (?P<name>{_CAPITALISED} {_CAPITALISED})"),
    re.compile(rf"\bmy (?:\w+ )?name(?: is|['’]s) (?P<name>{_NAME_WORD}(?: {_NAME_WORD}){{0,2}})", re.IGNORECASE),
)
_ANSWERING = re.compile(r"\b(?:this is|my name(?: is|['’]s)|you['’]re through to) (\w+)|\b(\w+) speaking\b", re.I)
_SPELLING = re.compile(r"(?<![\w'’])(?:[a-z][ ,.-]{1,2}){2,}[a-z](?![\w'’])", re.IGNORECASE)
_BIRTH = re.compile(r"nacimiento|\bnací\b|naissance|geburt|geboren|nascimento|nascita|出生|生日", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[^\d\n]{1,20}?(?:\d{1,2}[^\d\n]{1,3}?)?\d{2,4}")


def shaped_secrets(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from (Span(*found.span(), "EMAIL") for found in re.finditer(_WRITTEN_EMAIL, text))
    if _HAS_ENDING.search(text):
        yield from (Span(*found.span(), "EMAIL") for found in re.finditer(_SPOKEN_EMAIL, text))
    yield from (Span(*found.span(), "ACCOUNT_NUMBER") for found in _CODE.finditer(text))


def introduced_names(text: str, role: Role) -> Iterator[Span]:
    """Names that plain English phrasing gives away, should the model miss them."""
    for pattern in _OWN_NAME if role == "customer" else ():
        yield from (Span(*found.span("name"), "NAME") for found in pattern.finditer(text))


def own_names(text: str) -> Iterator[str]:
    """The words, in lower case, that stand where someone answering the phone gives their name."""
    return ((found[1] or found[2]).lower() for found in _ANSWERING.finditer(text))


def spellings(text: str) -> Iterator[tuple[int, int]]:
    """Where letters are said one by one."""
    return (found.span() for found in _SPELLING.finditer(text))


def announced_secrets(text: str, previous: str) -> Iterator[Span]:
    """What set phrases give away in languages that the model does not read."""
    for kind, pattern in _STATED:
        yield from (Span(*found.span("secret"), kind) for found in pattern.finditer(text))
    if _BIRTH.search(text) or _BIRTH.search(previous):
        yield from (Span(*found.span(), "BIRTH_DATE") for found in _DATE.finditer(text))
