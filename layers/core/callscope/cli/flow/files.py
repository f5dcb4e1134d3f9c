"""The options and files of `callscope flow`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from callscope import limits
from callscope.errors import CallscopeError, InputError, describe
from callscope.flows import Flow, FlowSettings, Table, build_flow, connect_flow, flow_svg, read_table
from callscope.readers.files import naming, read_small_file


def pairs(option: str, given: Sequence[str] | None) -> dict[str, str]:
    split = [text.partition("=") for text in given or ()]
    for name, _, value in split:
        if not name.strip() or not value.strip():
            raise CallscopeError(f"{option} takes NAME=VALUE, and {name!r} has no such pair")
    return {name.strip(): value.strip() for name, _, value in split}


def flow_settings(
    budget: float | None,
    max_choices: int | None,
    fallback: str | None,
    priorities: Sequence[str] | None,
    known: Sequence[str] | None,
) -> FlowSettings:
    numbers = pairs("--priority", priorities)
    if not all(number.removeprefix("-").isdecimal() for number in numbers.values()):
        raise CallscopeError("--priority takes a question and an integer, such as service=1")
    given = {
        "budget_seconds": budget,
        "max_choices": max_choices,
        "fallback": fallback,
        "priorities": numbers or None,
        "known": pairs("--known", [text for text in known or () if "=" in text]) or None,
        "looked_up": [text for text in known or () if "=" not in text] or None,
    }
    try:
        return FlowSettings.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise CallscopeError(describe(error)) from None


def built_flow(path: Path, settings: FlowSettings, weigh: Callable[[Table], Table] | None = None) -> Flow:
    with naming(path.name):
        table = read_table(path)
        return build_flow(weigh(table) if weigh else table, settings)


def opened_flow(path: Path, settings: FlowSettings) -> Flow:
    """A stored flow, or one built now from a table."""
    with naming(path.name):
        data = read_small_file(path, limits.SHEET_BYTES)
        if path.suffix.lower() == ".json" or re.match(rb'\s*\{\s*"', data):
            if settings.model_fields_set:
                raise InputError("a saved flow keeps the settings it was built with; give answers with --answer")
            return Flow.from_json(data)
    return built_flow(path, settings)


def write_exports(
    flow: Flow, table: Path, out: Path | None, diagram: Path | None, connect: Path | None, targets: Mapping[str, str]
) -> list[Path]:
    """Nothing is written unless every export can be made."""
    paths = [path for path in (out, diagram, connect) if path]
    if len({path.resolve() for path in (table, *paths)}) <= len(paths):
        raise CallscopeError("the table and each export need a file of their own")
    if targets and not connect:
        raise CallscopeError("--target goes with --connect")
    if diagram and diagram.suffix.lower() != ".svg":
        raise CallscopeError("the diagram is an SVG picture; end its name with .svg")
    texts = {}
    if out:
        texts[out] = flow.to_json()
    if diagram:
        texts[diagram] = flow_svg(flow)
    if connect:
        texts[connect] = connect_flow(flow, targets)
    for path, text in texts.items():
        with writing(path):
            path.write_text(text + "\n", encoding="utf-8")
    return paths


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise CallscopeError(f"{path} cannot be written: {error.strerror}; give another name") from None
