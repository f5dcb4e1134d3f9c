"""CSV that a spreadsheet opens as it was written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

_BYTE_ORDER_MARK = "\ufeff"  # By which Excel knows UTF-8.
_SIGNS = "=+\\-@＝＋－＠"
# Where the list separator is a semicolon or a tab, a cell can also start after one of those, or after a line break.
_FORMULA = re.compile(rf'(^|[;\t\r\n])(?=[\s"\x00-\x1f]*[{_SIGNS}])')
_ROWS_AT_ONCE = 1000


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


def as_csv(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + ",".join(headings) + "\r\n"
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows(map(as_cell, row) for row in some)
        yield text.getvalue()
