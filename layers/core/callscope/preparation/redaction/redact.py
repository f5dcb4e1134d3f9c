"""Combines the model and the rules into the spans that a call must hide."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from callscope.preparation.redaction.numbers import Numbers
from callscope.preparation.redaction.patterns import (
    announced_secrets,
    introduced_names,
    own_names,
    shaped_secrets,
    spellings,
)
from callscope.preparation.redaction.spans import Kind, Span, first_overlap, merge
from callscope.preparation.redaction.tagger import WORD, Suspect
from callscope.results import Role

# A leak costs more than a lost word: these are as low as keeps over 98% of the hardest dev calls' words.
_MASK_ABOVE = 0.05
_MASK_BESIDE_ONE_ABOVE = 0.01
_SURE = 0.9
_TITLES = {"mr", "mrs", "ms", "miss", "dr", "doctor", "and", "the", "as", "in", "for"}


def find_secrets(
    texts: Sequence[str],
    roles: Sequence[Role],
    language: str,
    suspects: Sequence[Suspect] | None,
    known_names: Collection[str] = (),
) -> list[list[Span]]:
    """The spans to hide in each turn. `suspects` is None where the model cannot read the language."""
    if suspects:
        suspects = _without_staff(suspects, texts, roles)
    tagged: list[list[Span]] = [[] for _ in texts]
    for suspect in _convicted(suspects or (), texts):
        tagged[suspect.turn].append(suspect.span)
    # Of two equally long spans the earlier names the kind: a card's checksum outranks the model,
    # and the model outranks a guess from length.
    certain = [list(shaped_secrets(text)) for text in texts]
    guessed: list[list[Span]] = [[] for _ in texts]
    numbers = Numbers(texts, roles, language)
    for turn, span in numbers.identifiers(strict=suspects is None):
        (certain if span.kind == "CARD_NUMBER" else guessed)[turn].append(span)
    for turn, text in enumerate(texts):
        guessed[turn] += introduced_names(text, roles[turn])
        if suspects is None:
            guessed[turn] += announced_secrets(text, texts[turn - 1] if turn else "")
        if tagged[turn]:
            guessed[turn] += _whole_spellings(text, tagged[turn])
    hidden = [
        merge(text, [*certain[turn], *merge(text, tagged[turn]), *guessed[turn]]) for turn, text in enumerate(texts)
    ]

    completed: list[list[Span]] = [[] for _ in texts]
    for turn, span in numbers.completions(hidden):
        completed[turn].append(span)
    hidden = [completed[turn] + spans for turn, spans in enumerate(hidden)]
    _hide_repeated_names(texts, hidden, suspects, known_names)
    return hidden


def name_words(text: str, hidden: Iterable[Span]) -> set[str]:
    """The words of the hidden names that are long enough to look for elsewhere."""
    found = (word for span in hidden if span.kind == "NAME" for word in WORD.findall(text[span.start : span.end]))
    return {word.lower() for word in found if len(word) > 2}


def _without_staff(suspects: Sequence[Suspect], texts: Sequence[str], roles: Sequence[Role]) -> list[Suspect]:
    """The name that an agent gives as their own stays, except where the model is sure of a customer."""
    staff = {name for text, role in zip(texts, roles, strict=True) if role == "agent" for name in own_names(text)}
    return [
        suspect
        for suspect in suspects
        if suspect.probability > _SURE
        or texts[suspect.turn][suspect.span.start : suspect.span.end].lower() not in staff
    ]


def _convicted(suspects: Sequence[Suspect], texts: Sequence[str]) -> Iterator[Suspect]:
    """Likely words, and doubtful ones that touch them. A stretch takes the kind it mostly has."""
    stretches: list[list[Suspect]] = []
    for suspect in suspects:
        if suspect.probability > _MASK_BESIDE_ONE_ABOVE:
            last = stretches[-1][-1] if stretches else None
            if (
                not last
                or last.turn != suspect.turn
                or texts[last.turn][last.span.end : suspect.span.start].strip(" -/,")
            ):
                stretches.append([])
            stretches[-1].append(suspect)
    for stretch in stretches:
        if likely := [suspect for suspect in stretch if suspect.probability > _MASK_ABOVE]:
            # A name is often followed at once by a number or a date.
            kinds: Counter[Kind] = Counter(suspect.span.kind for suspect in likely if suspect.span.kind != "NAME")
            usual: Kind = kinds.most_common(1)[0][0] if kinds else "NAME"
            for suspect in stretch:
                is_name = suspect.span.kind == "NAME"
                yield suspect if is_name else suspect._replace(span=suspect.span._replace(kind=usual))


def _whole_spellings(text: str, tagged: list[Span]) -> Iterator[Span]:
    """A spelling with one letter hidden is hidden whole."""
    for start, end in spellings(text):
        if span := first_overlap(tagged, start, end):
            yield Span(start, end, span.kind)


def _hide_repeated_names(
    texts: Sequence[str], hidden: list[list[Span]], suspects: Sequence[Suspect] | None, known_names: Collection[str]
) -> None:
    """A name found once is hidden everywhere, unless the model is sure it is the everyday word: "bill"."""
    found = {word for text, spans in zip(texts, hidden, strict=True) for word in name_words(text, spans)}
    names = found - _TITLES | set(known_names)
    if not names:
        return
    doubted = {(suspect.turn, suspect.span.start) for suspect in suspects or ()}
    for turn, text in enumerate(texts):
        hidden[turn] += [
            Span(*word.span(), "NAME")
            for word in WORD.finditer(text)
            if word[0].lower() in names
            and (suspects is None or (turn, word.start()) in doubted or (word[0].istitle() and word.start() > 0))
        ]
