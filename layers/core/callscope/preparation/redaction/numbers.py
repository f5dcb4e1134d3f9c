"""Which runs of digits are identifiers. These rules need no model, so they hold in any language."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callscope.preparation.redaction.numerals import Run, find_runs, without_ordinary
from callscope.preparation.redaction.spans import Kind, Span, first_overlap
from callscope.results import Role

_CARD = re.compile(r"(?:2[2-7]|[3-6]\d)\d{11,17}")
_WRITTEN_CARD = re.compile(r"(?<![\da-f])(?:[3-6]\d{14,15}|[3-6]\d{3}(?:[ -]\d{4}){3})(?![\da-f])")
_USUAL_CARD_LENGTHS = (15, 16)
_TOO_LONG_TO_BE_ORDINARY = 12
_WORDS_BETWEEN_PARTS = 8
_NOT_NUMBERS = ("ADDRESS", "BIRTH_DATE", "EMAIL")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CUES: dict[Kind, str] = {
    "SECURITY_CODE": r"\b(?:pin|cvv|cvc|nip|seguridad|sécurité|sicherheit\w*|segurança)\b|密码|验证码|安全码",
    "SSN": r"\b(?:ssn|social security|seguro social)\b|身份证",
    "CARD_NUMBER": r"\b(?:card (?:number|ending)|tarjeta|carte|karte\w*|cartão|carta)\b|卡号",
    "PHONE_NUMBER": r"\b(?:phone(?! bill)|(?:mobile|cell|contact) number|t[eé]l[eé](?:f|ph)on\w*|celular)\b|电话|手机",
    "ACCOUNT_NUMBER": r"\b(?:order|account|policy|member|booking|claim|tracking) (?:number|id|reference)\b",
}
_CUE = re.compile("|".join(f"(?P<{kind}>{cue})" for kind, cue in _CUES.items()), re.IGNORECASE)
_CUE_REACH = 80

_Found = list[tuple[list[Run], int]]


class _Placed(NamedTuple):
    turn: int
    run: Run


def passes_luhn(digits: str) -> bool:
    total = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return total % 10 == 0


def is_card(digits: str) -> bool:
    return bool(_CARD.fullmatch(digits)) and passes_luhn(digits)


def mask_cards(label: str) -> str:
    """For names and labels, where other numbers are references that must stay."""
    return _WRITTEN_CARD.sub(lambda found: "[CARD_NUMBER]" if is_card(re.sub(r"\D", "", found[0])) else found[0], label)


class Numbers:
    """Every run of digits in a call."""

    def __init__(self, texts: Sequence[str], roles: Sequence[Role], language: str) -> None:
        self._texts, self._roles = texts, roles
        blanked = [without_ordinary(text) for text in texts]
        self._found = [find_runs(text, language) for text in blanked]
        self._all = [_Placed(turn, run) for turn, (runs, _) in enumerate(self._found) for run in runs]
        # A recogniser can write part of a card number as a time or a price: "11:11".
        self._undisguised = [
            found if text == plain else find_runs(text, language)
            for text, plain, found in zip(texts, blanked, self._found, strict=True)
        ]

    def identifiers(self, *, strict: bool) -> Iterator[tuple[int, Span]]:
        """Runs too long to be anything else. `strict` adds short ones, for calls that no model reads."""
        groups = [[part] for part in self._all if self._is_identifier(part, strict)]
        chains = list(self._chains(self._found))
        groups += filter(None, map(_many_digits, chains))
        if self._undisguised != self._found:
            chains += self._chains(self._undisguised)
        groups += (parts for chain in chains for parts in _cards(chain))
        for parts in groups:
            digits = "".join(part.run.digits for part in parts)
            kind = "CARD_NUMBER" if is_card(digits) or len(digits) == 16 else self._cue(parts[0])
            yield from ((turn, Span(run.start, run.end, kind or "ACCOUNT_NUMBER")) for turn, run in parts)

    def completions(self, hidden: Sequence[Sequence[Span]]) -> Iterator[tuple[int, Span]]:
        """The rest of each partly hidden run, and runs that repeat some of one. `hidden` is in order."""
        secrets: dict[str, Kind] = {}
        kind: Kind
        last_in_turn: dict[int, tuple[str, Kind]] = {}
        for turn, run in self._all:
            if (span := first_overlap(hidden[turn], run.start, run.end)) and span.kind != "NAME":
                digits, kind = run.digits, span.kind
                if kind not in _NOT_NUMBERS:
                    kind = kind if is_card(digits) else self._cue(_Placed(turn, run)) or kind
                    secrets |= {digits[at : at + 4]: kind for at in range(max(len(digits) - 3, 1))}
                    last_in_turn[turn] = digits, kind
                yield turn, Span(run.start, run.end, kind)
        for turn, run in self._all:
            digits = run.digits
            just_said, kind = last_in_turn.get(turn - 1, ("", "ACCOUNT_NUMBER"))
            if len(digits) > 1 and run.words_before < 3 and just_said.endswith(digits):
                yield turn, Span(run.start, run.end, kind)
            is_telling = len(digits) > 3 or (len(digits) == 3 and run.is_plain)
            if is_telling and not _YEAR.fullmatch(digits) and digits[:4] in secrets and digits[-4:] in secrets:
                yield turn, Span(run.start, run.end, secrets[digits[:4]])

    def _is_identifier(self, part: _Placed, strict: bool) -> bool:
        run, length = part.run, len(part.run.digits)
        if not strict:
            return length >= (7 if run.is_plain else _TOO_LONG_TO_BE_ORDINARY)
        if _YEAR.fullmatch(run.digits) and len(run.groups) == 1:
            return self._cue(part, reach=20) is not None
        is_spelled_out = run.is_plain and len(run.groups) >= 3
        return is_spelled_out or length >= (3 if self._cue(part) else 4 if run.is_plain else 6)

    def _cue(self, part: _Placed, reach: int = _CUE_REACH) -> Kind | None:
        """What the words just before say that the number is."""
        before = self._texts[part.turn][max(part.run.start - reach, 0) : part.run.start]
        if part.turn and part.run.start < reach:
            before = f"{self._texts[part.turn - 1][-_CUE_REACH:]} {before}"
        named = [found.lastgroup for found in _CUE.finditer(before)]
        return next((kind for kind in _CUES if [kind] == named[-1:]), None)

    def _chains(self, found: _Found) -> Iterator[list[_Placed]]:
        """Runs with only a few words between them: each side's own, and then everybody's.

        One speaker's parts may have a read-back between them, or be put down to the wrong speaker.
        """
        counting = sorted({role for role, (runs, _) in zip(self._roles, found, strict=True) if runs})
        for speakers in [*([role] for role in counting), *[counting] * (len(counting) > 1)]:
            chain: list[_Placed] = []
            gap = 0
            for turn, (runs, words_after) in enumerate(found):
                if self._roles[turn] not in speakers:
                    continue
                for run in runs:
                    if chain and gap + run.words_before > _WORDS_BETWEEN_PARTS:
                        yield chain
                        chain = []
                    chain.append(_Placed(turn, run))
                    gap = 0
                gap += words_after
            yield chain


def _many_digits(chain: list[_Placed]) -> list[_Placed]:
    """A long number is hidden even when a misheard digit spoils its checksum."""
    plain = [part for part in chain if part.run.is_plain and len(part.run.digits) >= 3]
    plain_digits = sum(len(part.run.digits) for part in plain)
    if plain_digits >= _TOO_LONG_TO_BE_ORDINARY:
        return plain
    # Prices are said in pairs too, and often follow a phone or account number.
    parts = [part for part in chain if len(part.run.digits) >= 4]
    return parts if plain_digits < 7 and sum(len(part.run.digits) for part in parts) >= 14 else []


def _cards(chain: list[_Placed]) -> Iterator[list[_Placed]]:
    """Stretches of a chain that add up to a card number."""
    if is_card("".join(part.run.digits for part in chain)):
        yield chain
    # "and the next four are": a lone digit among the parts may be talk, not part of the number.
    for parts in (chain, [part for part in chain if len(part.run.digits) > 1]):
        said = [part.run.digits for part in parts]
        for first in range(len(parts)):
            digits = ""
            for last in range(first, len(parts)):
                digits += said[last]
                if len(digits) > max(_USUAL_CARD_LENGTHS):
                    break
                if len(digits) in _USUAL_CARD_LENGTHS and is_card(digits):
                    yield parts[first : last + 1]
