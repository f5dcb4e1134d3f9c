"""Opens a file, keeps it within the limits, and hands it to the reader that its content calls for."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from charset_normalizer import from_bytes

from callscope import limits
from callscope.dates import DateOrder
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.readers.documents import document_entries, line_entries
from callscope.readers.entries import Document, Entry, Reading, as_call
from callscope.readers.plain_text import is_dialogue, read_text
from callscope.readers.subtitles import is_subtitles, read_subtitles
from callscope.readers.table_rows import Header, find_header, worksheet_header
from callscope.readers.tables import table_entries
from callscope.readers.vendors import contact_record
from callscope.readers.workbooks import worksheets

_AUDIO = frozenset(".wav .mp3 .mp4 .m4a .flac .ogg .opus .amr .webm .aac .wma .aiff .au .gsm .mov .mkv".split())
_NEEDS_CONVERTING = {
    **dict.fromkeys((".xls", ".xlsb", ".ods"), "a spreadsheet in a format that is not read; save it as xlsx or CSV"),
    **dict.fromkeys((".docx", ".doc", ".rtf"), "a word-processor document; save it as plain text"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz"), "an archive; unpack it (gzip alone is read)"),
    ".parquet": "a Parquet file; export it as JSON or CSV",
}
_WORKBOOKS = (".xlsx", ".xlsm")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb18030"]
_HEAD_BYTES = 65_536
_PADDING = rb"[\s\x00\xef\xbb\xbf\xff\xfe]*"
_OPENS_JSON = re.compile(rb"%b(?:\{|\[%b[\[{\]\"])" % (_PADDING, _PADDING))
# Inside one document, a comma or a bracket would follow the object.
_OBJECT_PER_LINE = re.compile(rb'\A[^\n]*\}\s*\n\s*[^\s,\]}]|\}\r?\n\s*\{ ?"')
_OPENS_ON_ITS_OWN_LINE = re.compile(rb"%b(?:\{\s*\n|\[)" % _PADDING)


def check_name(name: str) -> None:
    """Turn a file away by its name alone, which saves fetching it."""
    if PurePosixPath(name).name == ".write_access_check_file.temp":
        raise NothingToAnalyzeError("Amazon Transcribe's permission check, not a transcript")
    if PurePosixPath(name).name.startswith(("~$", ".~lock.", "._")):
        raise NothingToAnalyzeError("a helper file that an office program or macOS left, not a transcript")
    if _suffix(name) in _AUDIO:
        raise NothingToAnalyzeError("audio, not a transcript")
    if advice := _NEEDS_CONVERTING.get(_suffix(name)):
        raise InputError(advice)


def file_entries(path: Path, name: str, date_order: DateOrder | None) -> Iterator[Entry]:
    """The calls and records in the file at `path`, whose own name is `name`."""
    check_name(name)
    suffix = _suffix(name)
    if suffix in _WORKBOOKS:
        yield from _workbook_entries(read_small_file(path, limits.SHEET_BYTES), date_order)
        return
    with _open(path) as stream:
        head = stream.read(_HEAD_BYTES)
        is_lines = _is_json_lines(head, suffix)
        _check_size(stream, is_lines)
        stream.seek(0)
        if is_lines:
            yield from line_entries(stream, date_order)
            return
        data = stream.read()
    if not data.strip(b" \t\r\n\xef\xbb\xbf"):
        raise NothingToAnalyzeError("the file is empty")
    if _OPENS_JSON.match(head):
        yield from document_entries(data, date_order)
    else:
        yield from _text_entries(text_of(data, suffix), suffix, date_order)


def read_small_file(path: Path, most_bytes: int) -> bytes:
    with _open(path) as stream:
        data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise InputError(f"over the limit of {most_bytes // limits.MIB:,} MiB; split the file")
    return data


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts a file's name before whatever is found wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def holds_contact_records(path: Path) -> bool:
    """A quick guess from the first bytes, for reading facts before the calls they describe."""
    try:
        check_name(path.name)
        if _suffix(path.name) in _WORKBOOKS:
            headers = _worksheet_headers(read_small_file(path, limits.SHEET_BYTES))
            return not any(header.has_speech for header in headers.values())
        with _open(path) as stream:
            head = stream.read(8192)
    except (InputError, NothingToAnalyzeError):
        return False
    if _OPENS_JSON.match(head):
        return contact_record.MARKER.encode() in head or b'"InitiationMethod"' in head
    header = find_header(head.replace(b"\0", b"").decode(errors="ignore"), is_table_file=False)
    return header is not None and not header.has_speech


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            raise InputError("a pipe or device, not a file; save its content to a file")
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip data is damaged or cut off") from None
    except OSError as error:
        raise InputError(f"cannot be opened: {error.strerror}") from None


def _is_json_lines(head: bytes, suffix: str) -> bool:
    if b"\0" in head[:4] or _OPENS_ON_ITS_OWN_LINE.match(head) or (b"\n" not in head and b"\r" in head):
        return False
    return suffix in (".jsonl", ".ndjson") or bool(
        (suffix == ".json" or _OPENS_JSON.match(head)) and _OBJECT_PER_LINE.search(head)
    )


def _check_size(stream: IO[bytes], is_lines: bool) -> None:
    most = limits.JSON_LINES_BYTES if is_lines else limits.DOCUMENT_BYTES
    size = 0 if isinstance(stream, gzip.GzipFile) else stream.seek(0, 2)
    if size <= most and (is_lines or not size):
        stream.seek(0)
        size = lines = 0
        while size <= most and (block := stream.read(limits.MIB)):
            size += len(block)
            if is_lines and (lines := lines + block.count(b"\n")) > limits.FILE_LINES:
                raise InputError(f"over the limit of {limits.FILE_LINES:,} lines; split the file")
    refuse_over(size, most)


def refuse_over(size: int, most: int) -> None:
    if size > most:
        advice = "split the file or use JSON Lines" if most == limits.DOCUMENT_BYTES else "split the file"
        raise InputError(f"over the limit of {most // limits.MIB:,} MiB, uncompressed; {advice}")


def text_of(data: bytes, suffix: str) -> str:
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # Left to itself, the library takes a few accents for Chinese.
    text = str(min(readings, key=lambda one: (one.encoding != "utf_8", one.chaos, one.multi_byte_usage), default="\0"))
    if "\0" not in text[:_HEAD_BYTES]:
        return text
    if suffix in (".json", ".jsonl", ".csv", ".tsv", ".txt", ".vtt", ".srt"):
        raise InputError("the content is not text; save it as UTF-8")
    raise NothingToAnalyzeError("not a transcript: the content is not text")


def _worksheet_headers(data: bytes) -> dict[int, Header]:
    """By the worksheet's number, since its name may be a customer's."""
    numbered = enumerate(worksheets(data), 1)
    return {number: header for number, sheet in numbered if (header := worksheet_header(sheet.records))}


def _workbook_entries(data: bytes, date_order: DateOrder | None) -> Iterator[Entry]:
    if not (headers := _worksheet_headers(data)):
        raise InputError("no worksheet has a header row that names the columns; add one such as call_id, speaker, text")
    # A sheet of scores beside the transcripts must not cost the rest of the workbook.
    headers = {number: header for number, header in headers.items() if not header.is_feedback} or headers
    for number, header in headers.items():
        for entry in table_entries(header, date_order):
            place = ", ".join(filter(None, (f"sheet {number}", entry.place)))
            yield entry._replace(place=place) if len(headers) > 1 else entry


def _text_entries(text: str, suffix: str, date_order: DateOrder | None) -> Iterator[Entry]:
    def call(fields: Document, fidelity: int = 1) -> Reading:
        return Reading(as_call(fields, date_order), fidelity=fidelity)

    is_table_file = suffix in (".csv", ".tsv")
    if not is_subtitles(text) and (header := find_header(text, is_table_file=is_table_file)):
        yield from table_entries(header, date_order)
        return
    if len(text) > 10 * limits.CALL_CHARACTERS:
        raise InputError(f"one call is limited to {limits.CALL_CHARACTERS:,} characters, and this is no table of calls")
    if is_subtitles(text):
        yield Entry(None, len(text), partial(call, read_subtitles(text), fidelity=0))
    elif is_table_file and not is_dialogue(text):
        if re.search(r"(?:\w+ ){4}\w+[.?!]|^.{0,60}\b(?:agent|customer)\b", text[:3000], re.IGNORECASE | re.MULTILINE):
            raise InputError("no header row names the columns; add one such as call_id,speaker,text")
        raise NothingToAnalyzeError("not a transcript: a table without a text column")
    elif suffix in (".json", ".jsonl") and not is_dialogue(text):
        raise InputError("not valid JSON: it does not begin with an object")
    else:
        yield Entry(None, len(text), partial(call, read_text(text, is_text_file=suffix in (".txt", ""))))
