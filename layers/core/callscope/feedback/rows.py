"""What survey files and review files have in common: a call to a row, and numbers on a scale."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from callscope import limits
from callscope.errors import InputError
from callscope.file_names import is_file_name
from callscope.intake.naming import call_name
from callscope.readers.columns import meaning_of, plain_name
from callscope.results import Review, Survey

Scale = tuple[float, float]

_NUMBER = r"\d+(?:[.,]\d+)?"
_SCALE = re.compile(r"(?<![\d-])(\d{1,3}) ?(?:-|–|to|\.\.) ?(\d{1,3})(?![\d-])", re.IGNORECASE)
_ANSWER = re.compile(
    rf"({_NUMBER}) ?(?:(?:/|out of|of) ?(\d+)|(%))? ?(?:stars?|points?|[-–=:(] ?[^\W\d].*)?", re.IGNORECASE
)
NO_ANSWER = frozenset({"", "-", "–", "n/a", "na", "#n/a", "null", "none", "nan", "skipped", "no answer", "no response"})
_FOOTERS = frozenset({"total", "totals", "grandtotal", "average", "avg", "mean", "count", "overall"})


class Feedback(NamedTuple):
    line: int
    call: str
    content: Survey | Review


class FeedbackFile(NamedTuple):
    rows: list[Feedback]
    mistakes: list[str]
    """One per row that could not be read. They never quote a cell."""
    notes: list[str]


def id_column(names: Sequence[str]) -> int | None:
    found = [(meaning[1], at) for at, name in enumerate(names) if (meaning := meaning_of(name)) and meaning[0] == "id"]
    return min(found)[1] if found else None


def named_call(cell: str) -> str:
    """The name that a call is joined by."""
    if not cell or len(cell) > limits.LABEL_CHARACTERS:
        raise InputError("it names no call")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell):
        raise InputError("a spreadsheet has rounded the call's id; format that column as text")
    path = cell.replace("\\", "/")
    return call_name(path) if is_file_name(path) else cell


def is_footer(cells: Sequence[str]) -> bool:
    return plain_name(next(filter(None, cells))) in _FOOTERS


def scale_in(text: str) -> Scale | None:
    """From `1-5` or `0 to 10`, the worst answer first."""
    found = _SCALE.search(text)
    return (float(found[1]), float(found[2])) if found and float(found[1]) != float(found[2]) else None


def parse_scale(text: str) -> Scale:
    if not _SCALE.fullmatch(text.strip()) or (scale := scale_in(text)) is None:
        raise InputError("write the scale as its worst and best answers, such as 1-5 or 0-10")
    return scale


def scale_in_folders(folders: Sequence[str]) -> Scale | None:
    """From a folder named like `1-5`. One named like a date, such as `03-04` or `12-31`, states none."""
    return next((scale_in(one) for one in folders if re.fullmatch(r"[01]-[1-9]0*|[1-9]0*-[01]", one)), None)


def without_scale(header: str) -> str:
    return plain_name(re.sub(r"\(.*?\)|\[.*?\]|(?:out of|/) ?\d+", "", _SCALE.sub("", header[:200].replace("_", " "))))


def parse_answer(cell: str) -> tuple[float, float | None]:
    """The number in `4`, `4,5`, `4/5`, `80%` or `5 - very satisfied`, and what it is out of, if the cell says."""
    if not (found := _ANSWER.fullmatch(cell[:200])):
        raise InputError("the score is not a number; write it as 4, 4/5 or 80%")
    return float(found[1].replace(",", ".")), 100.0 if found[3] else float(found[2]) if found[2] else None


def share_of_scale(answer: float, scale: Scale) -> float:
    worst, best = scale
    if not min(scale) <= answer <= max(scale):
        raise InputError(f"the score is not on the scale of {worst:g} to {best:g}")
    return (answer - worst) / (best - worst)
