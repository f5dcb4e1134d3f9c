"""What a live call hides beyond what a finished one would. It keeps no original text, and cannot read ahead."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from callscope.preparation.redaction.numerals import find_runs, without_ordinary
from callscope.preparation.redaction.redact import name_words
from callscope.preparation.redaction.spans import Span
from callscope.preparation.redaction.tagger import WORD

_FEW_WORDS = 3
_NOT_NAMES = frozenset("mrs miss doctor and the for you that this with".split())


def possible_parts(text: str) -> Iterator[Span]:
    """Numbers that may turn out to be part of a longer one: all but short ones in a sentence."""
    runs, words_after = find_runs(text, "en")
    if runs and words_after + sum(run.words_before for run in runs) > _FEW_WORDS:
        runs = [run for run in find_runs(without_ordinary(text), "en")[0] if len(run.digits) > 3 or len(run.groups) > 2]
    return (Span(run.start, run.end, "ACCOUNT_NUMBER") for run in runs)


def names_in(text: str, hidden: Iterable[Span]) -> set[str]:
    return name_words(text, hidden) - _NOT_NAMES


def rare_words(text: str, token_starts: Sequence[int]) -> Iterator[Span]:
    """Those that the encoder knows only in small pieces. One may be a name that has not been introduced yet."""
    for word in WORD.finditer(text):
        if word[0].isalpha() and bisect_left(token_starts, word.end()) - bisect_left(token_starts, word.start()) > 2:
            yield Span(*word.span(), "NAME")


def mentions(text: str, is_name: Callable[[str], bool]) -> Iterator[Span]:
    return (Span(*word.span(), "NAME") for word in WORD.finditer(text) if is_name(word[0].lower()))
