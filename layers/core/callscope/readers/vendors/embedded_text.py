"""`Agent: ...` text inside a JSON string, with facts in the fields beside it."""

from callscope.readers.columns import FACTS, find_columns
from callscope.readers.entries import Document
from callscope.readers.plain_text import is_dialogue, read_dialogue

NAME = "text in JSON"


def recognises(document: Document) -> bool:
    return _text(document) is not None


def read(document: Document) -> Document:
    fields = {key: value for key, value in document.items() if isinstance(value, str | int)}
    values, columns = list(fields.values()), find_columns(list(fields))
    facts = {name: values[columns[name]] for name in FACTS if name in columns}
    if "start" in columns and "started_at" not in facts and isinstance(values[columns["start"]], str):
        facts["started_at"] = values[columns["start"]]
    return read_dialogue(_text(document) or "") | facts


def _text(document: Document) -> str | None:
    return next((value for value in document.values() if isinstance(value, str) and is_dialogue(value)), None)
