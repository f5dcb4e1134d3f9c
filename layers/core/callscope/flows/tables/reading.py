"""Reads a business table from CSV or xlsx."""

import re
from collections import Counter
from pathlib import Path

from callscope.errors import InputError
from callscope.flows import limits
from callscope.flows.table import Question, Row, Table, folded
from callscope.flows.tables.cells import doubts, read_question
from callscope.flows.tables.checks import check_table
from callscope.flows.tables.header import Header, header_fit, read_header
from callscope.flows.tables.rows import sort_rows, with_settings
from callscope.flows.tables.weights import read_weights
from callscope.readers.sheets import Sheet, SheetRow, read_sheet


def read_table(path: Path) -> Table:
    """Raises `InputError`, with row numbers, for a table that cannot be read or contradicts itself."""
    sheet = read_sheet(path, header_fit, most_rows=limits.ROWS)
    if sheet is None:
        raise InputError(
            "no header row has a column called 'destination'; give that name to the column that says where calls go"
        )
    header = read_header(sheet)
    rules, settings, notes = sort_rows(sheet, header)
    notes += [
        f"the column {sheet.names[place]!r} is not used; end its name with ? to ask it" for place in header.unused
    ]
    destinations = [rule.cells[header.roles["destination"]] for rule in rules]

    questions: list[Question] = []
    columns = []
    for place in header.questions:
        texts = _with_variables([rule.cells[place] for rule in rules], destinations)
        lines: dict[str, int] = {}
        for text, rule in zip(texts, rules, strict=True):
            lines.setdefault(text, rule.line)
        question = read_question(" ".join(sheet.names[place].split()), lines)
        notes += doubts(question, lines)
        questions.append(with_settings(question, place, settings))
        if sum(len(one.answers) for one in questions) > limits.ANSWERS:
            raise InputError(f"over the limit of {limits.ANSWERS:,} answers in all; split the table")
        cell_places = {text: cell_place for cell_place, text in enumerate(lines)}
        columns.append([cell_places[text] for text in texts])

    weights = _weights(sheet, header, rules)
    if idle := [line for line, weight in weights.items() if not weight]:
        everywhere = len(idle) == len(rules)
        notes.append("no row has any calls, so all count alike" if everywhere else _without_calls(idle))
    spellings = {folded(destination): destination for destination in reversed(destinations)}
    rows = tuple(
        Row(
            rule.line,
            tuple(cells),
            spellings[folded(destination)],
            weights[rule.line],
            _listed(rule, header.roles.get("topic")),
            _listed(rule, header.roles.get("examples")),
        )
        for rule, destination, *cells in zip(rules, destinations, *columns, strict=True)
    )
    table = Table(questions=tuple(questions), rows=rows, notes=tuple(notes))
    check_table(table)
    return table


def _with_variables(texts: list[str], destinations: list[str]) -> list[str]:
    """The paper's way to collect a value: a lone x in some rows, whose destinations repeat it."""
    if {folded(text) for text in set(texts)} == {"", "x"} and all(
        "x" in folded(destination).split() for text, destination in zip(texts, destinations, strict=True) if text
    ):
        return [text and "<number>" for text in texts]
    return texts


def _weights(sheet: Sheet, header: Header, rules: list[SheetRow]) -> dict[int, float]:
    if not header.weight_role:
        return {rule.line: 1.0 for rule in rules}
    place = header.roles[header.weight_role]
    weights = read_weights(sheet.names[place], header.weight_role, {rule.line: rule.cells[place] for rule in rules})
    # One count in a merged cell is for all of its rows together.
    origins = {line: sheet.merged_into.get((line, place), line) for line in weights}
    sharing = Counter(origins.values())
    return {line: weight / sharing[origins[line]] for line, weight in weights.items()}


def _without_calls(lines: list[int]) -> str:
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"no calls yet, but still reachable: row{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def _listed(rule: SheetRow, place: int | None) -> tuple[str, ...]:
    return () if place is None else tuple(filter(None, map(str.strip, re.split(r"[|;\r\n]", rule.cells[place]))))
