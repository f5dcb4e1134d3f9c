"""Callscope's own format."""

from typing import Any

from callscope.readers.entries import Document

NAME = "Callscope"


def recognises(document: Document) -> bool:
    return any(key.strip().lower() == "turns" for key in document)


def read(document: Document) -> Document:
    fields: Document = _in_lower_case(document)
    if isinstance(fields["turns"], list):
        fields["turns"] = [_in_lower_case(turn) for turn in fields["turns"]]
    return fields


def is_turn(value: Any) -> bool:
    return isinstance(value, dict) and {"speaker", "text"} <= _in_lower_case(value).keys()


def _in_lower_case(value: Any) -> Any:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else value
