"""A table that someone keeps in a spreadsheet, saved as CSV or xlsx: surveys, reviews, business tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from callscope import limits
from callscope.errors import InputError
from callscope.readers.files import read_small_file, text_of
from callscope.readers.table_rows import HEADER_SEARCH_ROWS, SEPARATORS, records
from callscope.readers.workbooks import Grid, is_workbook, worksheets


class SheetRow(NamedTuple):
    line: int
    """As the spreadsheet or an editor numbers it."""
    cells: list[str]
    """Trimmed, and at least one per column of the header."""


@dataclass(frozen=True)
class Sheet:
    names: list[str]
    rows: list[SheetRow]
    merged_into: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """As in `Grid`."""


def read_sheet(
    path: Path, header_fit: Callable[[list[str]], int], *, most_rows: int = limits.FILE_LINES
) -> Sheet | None:
    """The table under the row that best fits a header, in whichever separator or worksheet. None if no row fits."""
    data = read_small_file(path, limits.SHEET_BYTES)
    if is_workbook(data):
        return _best_table(worksheets(data), header_fit, most_rows)
    text = text_of(data, ".csv")
    return _best_table([Grid(partial(records, text, mark), {}) for mark in SEPARATORS], header_fit, most_rows)


def _best_table(grids: Iterable[Grid], header_fit: Callable[[list[str]], int], most_rows: int) -> Sheet | None:
    headers = [
        ((fit, sum(map(bool, names)), -line), names, grid)
        for grid in grids
        for line, names in islice(_filled(grid), HEADER_SEARCH_ROWS)
        if (fit := header_fit(names))
    ]
    if not headers:
        return None
    (*_, line), names, grid = max(headers, key=lambda header: header[0])
    below = (
        SheetRow(number, cells + [""] * (len(names) - len(cells)))
        for number, cells in _filled(grid)
        if number > -line and cells != names
    )
    rows = list(islice(below, most_rows + 1))
    if len(rows) > most_rows:
        raise InputError(f"over the limit of {most_rows:,} rows; split the file")
    return Sheet(names, rows, grid.merged_into)


def _filled(grid: Grid) -> Iterator[tuple[int, list[str]]]:
    for line, cells in grid.records():
        trimmed = [cell.strip().strip("\ufeff\u200b") for cell in cells]
        while trimmed and not trimmed[-1]:
            trimmed.pop()
        if trimmed:
            yield line, trimmed
