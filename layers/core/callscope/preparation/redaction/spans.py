"""Stretches of text to hide, and the masks that replace them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from callscope.results import Redacted

Kind = Literal[
    "NAME", "ADDRESS", "EMAIL", "PHONE_NUMBER", "CARD_NUMBER", "SECURITY_CODE", "SSN", "BIRTH_DATE", "ACCOUNT_NUMBER"
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


def merge(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join spans that overlap, and like ones that only spaces or marks divide. The longer names the kind."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        last = merged[-1] if merged else None
        if last and (
            span.start < last.end or (span.kind == last.kind and not text[last.end : span.start].strip(" ,.-–/()"))
        ):
            kind = span.kind if span.end - span.start > last.end - last.start else last.kind
            merged[-1] = Span(last.start, max(last.end, span.end), kind)
        else:
            merged.append(span)
    return merged


def first_overlap(spans: Sequence[Span], start: int, end: int) -> Span | None:
    """The first of `spans`, which are in order and apart, to touch that stretch."""
    at = bisect_right(spans, start, key=attrgetter("end"))
    return spans[at] if at < len(spans) and spans[at].start < end else None


def apply_masks(text: str, spans: Iterable[Span]) -> Redacted:
    pieces, position = [], 0
    for span in merge(text, spans):
        pieces += [text[position : span.start], f"[{span.kind}]"]
        position = span.end
    return Redacted("".join([*pieces, text[position:]]))
