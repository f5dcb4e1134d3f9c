"""Reads a YAML file that someone typed, and explains each mistake by its line."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from callscope import limits
from callscope.errors import InputError
from callscope.readers.files import read_small_file, text_of
from callscope.readers.workbooks import is_workbook
from callscope.typed import Typed, as_key

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=Typed)
_Mistake = tuple[int, str]

_MOST_VALUES = 10 * limits.SCORECARD_PHRASES
_MOST_SHOWN = 20
_QUOTING = "put a phrase in quotes if it holds a colon or starts with a bracket or a quotation mark"
# YAML reads `words: a, b` as one phrase, where people mostly mean two.
_SHORT_LISTS = ("words", "queues", "queue", "topic", "merge")
_PLAINER = {
    "string_type": f"should be plain text; {_QUOTING}",
    "tuple_type": "should be a list, with a dash before each entry",
    "model_type": "should be settings, one `name: value` to a line",
    "bool_parsing": "should be yes or no",
    "float_parsing": "should be a number",
    "too_short": "needs at least one entry",
    "missing": "is missing",
    "string_pattern_mismatch": "may hold only letters, digits, spaces and underscores",
}


def read_yaml(
    path: Path,
    name: str,
    model: type[Model],
    listed: str,
    check: Callable[[Model], Iterable[tuple[Place, str]]],
    defaults: dict[str, str] | None = None,
) -> Model:
    """A file that is only a list fills the field `listed`. Raises `InputError` with a line per mistake."""
    lines: dict[Place, int] = {}
    mistakes: list[_Mistake] = []
    try:
        if is_workbook(data := read_small_file(path, limits.YAML_BYTES)):
            raise InputError("an office document; write this as YAML, in a plain text file")
        text = text_of(data, ".txt")
        # Every value stays text, so that the queue `007` and the word `no` mean what they say.
        root = yaml.compose(text.expandtabs(2).replace("\xa0", " "), Loader=yaml.BaseLoader)
        is_list = isinstance(root, yaml.SequenceNode)
        fields = _plain(root, (listed,) * is_list, lines, mistakes) if root else {}
        fields = {listed: fields} if is_list else fields
        found = model.model_validate((defaults or {}) | fields if isinstance(fields, dict) else fields)
        mistakes += [(_line_of(place, lines), problem) for place, problem in check(found)]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        mistakes.append((mark.line + 1 if mark else 1, f"{error.problem}; check the indentation, and {_QUOTING}"))
    except (yaml.YAMLError, RecursionError):
        mistakes.append((1, "this cannot be read as YAML"))
    except ValidationError as error:
        faults = error.errors(include_input=False)
        # A list whose entries are wrong is also reported as too short.
        faults = [fault for fault in faults if fault["type"] != "too_short" or len(faults) == 1]
        mistakes += [(_line_of(fault["loc"], lines), _explain(fault, model)) for fault in faults]
    if mistakes:
        raise InputError("\n".join(f"{name}, line {line}: {what}" for line, what in sorted(mistakes)[:_MOST_SHOWN]))
    return found


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int], mistakes: list[_Mistake]) -> Any:
    """The node as dictionaries, lists and text, noting each one's line."""
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > _MOST_VALUES:
        raise InputError(f"over the limit of {_MOST_VALUES:,} values")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(one, (*place, at), lines, mistakes) for at, one in enumerate(node.value) if one.value != ""]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    fields = {}
    for key, value in node.value:
        name, line = as_key(key.value if isinstance(key.value, str) else "?"), key.start_mark.line + 1
        if name in fields:
            mistakes.append((line, f"{name} is given twice; does a new item lack its dash?"))
        if name in _SHORT_LISTS and isinstance(value, yaml.ScalarNode) and not value.style and "," in value.value:
            mistakes.append((line, f"{name} holds a comma; put [brackets] round a list, or quotes round one entry"))
        lines[*place, name] = line
        if value.value != "":
            fields[name] = _plain(value, (*place, name), lines, mistakes)
    return fields


def _line_of(place: Sequence[str | int], lines: dict[Place, int]) -> int:
    return next(filter(None, (lines.get(tuple(place[:size])) for size in range(len(place), 0, -1))), 1)


def _explain(fault: ErrorDetails, model: type[Typed]) -> str:
    place = fault["loc"]
    setting = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    if fault["type"] == "extra_forbidden":
        for part in (part for part in place[:-1] if isinstance(part, str)):
            held: Any = model.model_fields[part].annotation
            model = (get_args(held) or [held])[0]
        known = model.model_fields
        close = get_close_matches(setting, known, 1)
        return f"{setting} is not a setting; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(known)}")
    problem = _PLAINER.get(fault["type"]) or fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return problem if fault["type"] == "value_error" else f"{setting} {problem}"
