"""Finds the header of a CSV file or a worksheet, and gives the rows below it."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from callscope import limits
from callscope.readers.columns import FACTS, find_columns, plain_name

Records = Callable[[], Iterable[tuple[int, list[str]]]]
"""Gives each row's line number and cells, anew each time."""

SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_COLUMN_NAME = re.compile(r" ?(?:[\w()#/-]+(?: [\w()#/-]+){0,3})? ?")
HEADER_SEARCH_ROWS = 30
_SCORE = re.compile(r"csat|satisf|score|(?<!ope)rating|^nps")

csv.field_size_limit(2 * limits.CALL_CHARACTERS)


@dataclass(frozen=True)
class Header:
    records: Records
    separator: str
    line: int
    names: list[str]
    columns: dict[str, int]

    @property
    def has_speech(self) -> bool:
        # Beside facts, a "comment" is a note about the call.
        is_note = "text" in self.columns and self.names[self.columns["text"]].lower().startswith("comment")
        return "text" in self.columns and (not is_note or self._has_speakers)

    @property
    def _has_speakers(self) -> bool:
        # Beside a score, a "name" is that of whoever gave it.
        at = self.columns.get("speaker")
        return at is not None and not (self._has_score and plain_name(self.names[at]) == "name")

    @property
    def _has_score(self) -> bool:
        return any(_SCORE.search(plain_name(name)) for name in self.names)

    @property
    def has_facts(self) -> bool:
        return "id" in self.columns and not self.columns.keys().isdisjoint({*FACTS[1:], "start"})

    @property
    def is_feedback(self) -> bool:
        """Scores with a bare date are surveys or reviews, and the date is theirs and not the call's."""
        dates = [plain_name(self.names[at]) for meaning, at in self.columns.items() if meaning.startswith("start")]
        return (
            "id" in self.columns
            and not self.has_speech
            and not self._has_speakers
            and self.columns.keys().isdisjoint({*FACTS} - {"id", "started_at"})
            and all(name.startswith(("date", "time")) for name in dates)
            and self._has_score
        )

    @property
    def is_unmistakable(self) -> bool:
        """Prose has commas and words like "text" too, but a header holds nothing but short names."""
        return len(self.columns) > 1 and all(_COLUMN_NAME.fullmatch(name) for name in self.names)


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By meaning."""
    overflows: bool
    """It has more cells than the header, so they may have shifted."""


def find_header(text: str, *, is_table_file: bool) -> Header | None:
    """The row near the top that names the most known columns, under whichever separator."""
    candidates = (
        Header(partial(records, text, separator), separator, line, names, find_columns(names))
        for separator in SEPARATORS
        for line, names in islice(records(text[:100_000], separator), HEADER_SEARCH_ROWS)
    )
    return _best(header for header in candidates if is_table_file or header.is_unmistakable)


def worksheet_header(worksheet: Records) -> Header | None:
    top = islice(worksheet(), HEADER_SEARCH_ROWS)
    return _best(Header(worksheet, " ", line, names, find_columns(names)) for line, names in top)


def _best(candidates: Iterable[Header]) -> Header | None:
    usable = (header for header in candidates if header.has_speech or header.has_facts or header.is_feedback)
    return max(usable, key=lambda header: (len(header.columns), len(header.names), -header.line), default=None)


def rows(header: Header) -> Iterator[Row]:
    width = max(at for at, name in enumerate(header.names) if name.strip()) + 1
    for line, cells in header.records():
        if line <= header.line or cells == header.names:
            continue
        while cells and not cells[-1].strip():
            cells.pop()
        # A separator typed without quotes can only belong to the text, if that comes last.
        if len(cells) > width and header.columns.get("text") == width - 1:
            cells[width - 1 :] = [header.separator.join(cells[width - 1 :])]
        if cells:
            by_meaning = {name: cells[at].strip() if at < len(cells) else "" for name, at in header.columns.items()}
            yield Row(line, by_meaning, overflows=len(cells) > len(header.names))


def records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with its line number. A stray quotation mark is text, and swallows no later line."""
    lines = enumerate((found[0] for found in _LINE.finditer(text)), 1)
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, None):
            taken.append(line)
            yield line[1]

    is_padded = f'{separator} "' in text[:10_000]
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=is_padded):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            (number, line), *rest = taken
            put_back.extendleft(reversed(rest))
            taken.clear()
            yield number, line.rstrip("\r\n").split(separator)
