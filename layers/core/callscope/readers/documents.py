"""JSON files: one document, an array, one per line, or several back to back."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, NoReturn, Protocol

from pydantic import ValidationError

from callscope import limits
from callscope.calls import ContactRecord
from callscope.dates import DateOrder
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.readers.entries import Document, Entry, Reading, as_call
from callscope.readers.vendors import (
    assemblyai,
    azure,
    call_analytics,
    connect_chat,
    contact_record,
    deepgram,
    embedded_text,
    genesys,
    google_insights,
    google_speech,
    native,
    post_call_analytics,
    transcribe,
    twilio,
    voci,
    whisper,
)


class Format(Protocol):
    NAME: str

    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> Document: ...


FORMATS: tuple[Format, ...] = (
    native, transcribe, connect_chat, call_analytics, contact_record, post_call_analytics, genesys, deepgram,
    assemblyai, azure, google_speech, google_insights, twilio, voci, whisper, embedded_text,
)  # fmt: skip
_WITH_CONTACT_IDS = (connect_chat, call_analytics)

_DECODER = json.JSONDecoder(strict=False)
_NEXT_VALUE = re.compile(r"[^\s\x1a]")
_NEXT_DOCUMENT = re.compile(r"(?<=[\n}])\{")
_UNKNOWN = "JSON of no format that Callscope reads; a native call needs a `turns` list"


def line_entries(stream: IO[bytes], date_order: DateOrder | None) -> Iterator[Entry]:
    for number, line in enumerate(iter(partial(stream.readline, limits.DOCUMENT_BYTES), b""), 1):
        if line.strip():
            yield Entry(f"line {number}", len(line), partial(_read_line, line, date_order))


def document_entries(data: bytes, date_order: DateOrder | None) -> Iterator[Entry]:
    values = list(_values(_as_text(data)))
    if len(values) == 1:
        if isinstance(values[0], InputError):
            raise values[0]
        values = _unpack(values[0])
        if not any(_find_format(value) for value in values):
            raise NothingToAnalyzeError(f"not a transcript: {_UNKNOWN}")
    for number, value in enumerate(values, 1):
        place = f"item {number}" if len(values) > 1 else None
        yield Entry(place, len(data) // len(values), partial(_read_value, value, date_order))


def _as_text(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start:,} is not Unicode text; save JSON as UTF-8") from None


def _values(text: str) -> Iterator[Any]:
    """Each top-level value, or the error that stands in its place."""
    position, is_first = 0, True
    while found := _NEXT_VALUE.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, found.start())
        except (ValueError, RecursionError) as error:
            yield InputError(_explain(error))
            if is_first or not (following := _NEXT_DOCUMENT.search(text, found.end())):
                return
            position = following.start()
        else:
            yield value
        is_first = False


def _explain(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    if error.msg.startswith("Unterminated") or not _NEXT_VALUE.search(error.doc, error.pos):
        return "not valid JSON: it ends early, as if cut off"
    line = f"line {error.lineno}, " if error.lineno > 1 else ""
    return f"not valid JSON at {line}column {error.colno}: {error.msg.removesuffix(' at')}"


def _unpack(value: Any) -> list[Any]:
    """The calls in an array, or in an object that merely holds one."""
    if isinstance(value, dict) and not _find_format(value):
        lists = (item for item in value.values() if isinstance(item, list))
        return next((items for items in lists if any(_is_call(item) for item in items[:10])), [value])
    if isinstance(value, list) and value and all(map(native.is_turn, value)):
        return [{"turns": value}]
    return value if isinstance(value, list) else [value]


def _is_call(value: Any) -> bool:
    found = _find_format(value)
    return found is not None and found[0] is not whisper


def _find_format(value: Any) -> tuple[Format, Document] | None:
    if not isinstance(value, dict):
        return None
    # A saved Google operation and a vCon wrap the recogniser's response.
    analyses = value["analysis"] if isinstance(value.get("analysis"), list) else []
    bodies = [analysis.get("body") for analysis in analyses if isinstance(analysis, dict)]
    for document in (value, value.get("response"), *bodies):
        if isinstance(document, dict) and (found := next((f for f in FORMATS if f.recognises(document)), None)):
            return found, document
    return None


def _read_line(line: bytes, date_order: DateOrder | None) -> Reading:
    values = list(_values(_as_text(line).strip().removesuffix(",")))
    if len(values) != 1:
        raise InputError("not valid JSON Lines: a line must hold exactly one object")
    return _read_value(values[0], date_order)


def _read_value(value: Any, date_order: DateOrder | None) -> Reading:
    if isinstance(value, InputError):
        raise value
    if not (found := _find_format(value)):
        raise InputError(_UNKNOWN)
    reader, document = found
    try:
        fields = reader.read(document)
        if document is not value:
            fields = _vcon_facts(value) | {name: fact for name, fact in fields.items() if fact is not None}
    except (InputError, ValidationError):
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, OSError) as error:
        _refuse(reader, error)
    if reader is contact_record:
        return Reading(ContactRecord.model_validate(fields), has_vendor_id=True)
    return Reading(
        as_call(fields, date_order),
        has_vendor_id=reader in _WITH_CONTACT_IDS and fields["id"] is not None,
        fidelity=2 if "ConversationCharacteristics" in document else 1,
    )


def _vcon_facts(wrapper: Document) -> Document:
    return {"id": wrapper.get("uuid"), "started_at": (wrapper.get("dialog") or [{}])[0].get("start")}


def _refuse(reader: Format, error: Exception) -> NoReturn:
    # Only a missing key is safe to quote: other messages hold the file's own values.
    cause = f"the field {error} is missing" if type(error) is KeyError else "a field has the wrong type or value"
    raise InputError(f"damaged {reader.NAME} file: {cause}") from None
