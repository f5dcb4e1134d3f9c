"""The worksheets of an xlsx workbook, with each cell as a spreadsheet shows it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any, NamedTuple

from callscope import limits
from callscope.errors import InputError
from callscope.readers.table_rows import Records


class Grid(NamedTuple):
    records: Records
    merged_into: Mapping[tuple[int, int], int]
    """A cell merged down a column is repeated in each of its rows. By line and column, the line it comes from."""


_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")
_PERCENTAGE = re.compile(r"[#0.,]+ ?%")


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def worksheets(data: bytes) -> list[Grid]:
    """The visible ones. Their rows are read on demand."""
    import openpyxl  # Slow to import.

    if data.startswith(b"\xd0\xcf"):
        raise InputError("an old or password-protected Excel file; save it as xlsx or CSV")
    warnings.filterwarnings("ignore", module="openpyxl")  # About styles and other things that are not read.
    with _parsing():
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limits.DOCUMENT_BYTES:
            raise InputError(f"over the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB, unpacked; save it as CSV")
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return [_worksheet(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError("not a readable xlsx workbook; save it as xlsx or CSV") from None


def _worksheet(sheet: Any) -> Grid:
    from openpyxl.utils import column_index_from_string

    sheet.reset_dimensions()  # Some programs record the wrong size.
    # openpyxl lists merged cells only when it loads a whole workbook, which is many times slower.
    with sheet._get_source() as source:
        merged = {
            (int(first), column_index_from_string(column.decode()) - 1): int(last)
            for column, first, last in _MERGED.findall(source.read())
        }
    starting: dict[int, list[int]] = {}
    for line, column in merged:
        starting.setdefault(line, []).append(column)
    merged_into: dict[tuple[int, int], int] = {}

    def records() -> Iterator[tuple[int, list[str]]]:
        running: dict[int, tuple[int, str]] = {}
        for line, cells in enumerate(_shown_rows(sheet), 1):
            # A row that holds nothing of its own is only the lower part of a tall one.
            for column, (first, text) in running.items() if any(cells) else ():
                if line <= merged[first, column]:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column], merged_into[line, column] = text, first
            running |= {column: (line, cells[column]) for column in starting.get(line, ()) if column < len(cells)}
            yield line, cells

    return Grid(records, merged_into)


def _shown_rows(sheet: Any) -> Iterator[list[str]]:
    with _parsing():
        for row in sheet.iter_rows():
            yield [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if _PERCENTAGE.fullmatch(style := cell.number_format or ""):
            return f"{100 * value:.15g}%"
        if value % 1:
            return f"{value:.15g}"  # Spreadsheets show 15 digits.
        return str(int(value)).zfill(len(style) if set(style) == {"0"} else 0)
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return "" if value is None else str(value)
