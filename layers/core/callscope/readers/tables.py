"""CSV, TSV and worksheets: a row per turn, a whole transcript per row, or a row of facts per call."""

from collections.abc import Iterator
from functools import partial

from callscope.calls import ContactRecord
from callscope.dates import DateOrder, evident_order
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.readers.columns import FACTS, plain_name
from callscope.readers.entries import Document, Entry, Reading, as_call
from callscope.readers.plain_text import is_dialogue, read_dialogue
from callscope.readers.table_rows import Header, Row, rows
from callscope.readers.table_times import Times, read_times

_LONGEST_FACT_WORDS = 8


def table_entries(header: Header, date_order: DateOrder | None) -> Iterator[Entry]:
    """Two passes, so that a call is let go at its last row even where calls are interleaved."""
    if not header.has_speech and any(plain_name(name).startswith("speaker") for name in header.names):
        raise InputError("the table has speakers but no column named text, transcript or utterance")
    if header.is_feedback:
        raise NothingToAnalyzeError(
            "scores, not a transcript; read them with `callscope surveys import` or `callscope reviews import`"
        )
    last_lines: dict[str, int] = {}
    count, evident = 0, None
    for key, row in _keyed_rows(header):
        last_lines[key] = row.line
        count += 1
        evident = evident or evident_order(f"{row.cells.get('started_at', '')} {row.cells.get('start', '')}")
    # A bare "id" that never repeats numbers the turns of one call.
    numbers_turns = (
        {"id", "speaker"} <= header.columns.keys()
        and plain_name(header.names[header.columns["id"]]) == "id"
        and len(last_lines) == count > 1
    )
    read = partial(_read_call if header.has_speech else _read_record, header=header, date_order=evident or date_order)
    if numbers_turns and header.has_speech:
        whole = [Row(row.line, row.cells | {"id": ""}, row.overflows) for row in rows(header)]
        yield Entry(None, _size(whole), partial(read, whole))
        return
    open_calls: dict[str, list[Row]] = {}
    for key, row in _keyed_rows(header):
        open_calls.setdefault(key, []).append(row)
        if row.line == last_lines[key]:
            group = open_calls.pop(key)
            place = f"line {group[0].line}" if len(last_lines) > 1 else None
            yield Entry(place, _size(group), partial(read, group))


def _size(group: list[Row]) -> int:
    return sum(len(row.cells.get("text", "")) + 20 for row in group)


def _keyed_rows(header: Header) -> Iterator[tuple[str, Row]]:
    key = ""
    for row in rows(header):
        if _is_aside(row):
            continue
        if not header.has_speech or _is_whole_transcript(row):
            yield f"\n{row.line}", row
        else:
            # Spreadsheets often give the id on a call's first row only.
            yield (key := row.cells.get("id") or key), row


def _is_aside(row: Row) -> bool:
    """A footer, a total or a row of units."""
    if row.cells.get("text"):
        return False
    if "speaker" in row.cells:
        return not row.cells["speaker"]
    return sum(map(bool, row.cells.values())) <= 1 or row.cells.get("id", "").lower() in ("", "total")


def _is_whole_transcript(row: Row) -> bool:
    return not row.cells.get("speaker") and "\n" in row.cells["text"] and is_dialogue(row.cells["text"])


def _read_call(group: list[Row], header: Header, date_order: DateOrder | None) -> Reading:
    if _is_whole_transcript(group[0]):
        facts = _facts(group, read_times(group, header, date_order, are_turns=False))
        return Reading(as_call(read_dialogue(group[0].cells["text"]) | facts, date_order))
    if all(row.cells.get("order", "").isdecimal() for row in group):
        group = sorted(group, key=lambda row: float(row.cells["order"]))
    times = read_times(group, header, date_order, are_turns=True)
    turns: list[Document] = []
    speaker = None
    for row, (start, end) in zip(group, times.spans, strict=True):
        speaker = row.cells.get("speaker", "").lower() or speaker
        if said := " ".join(row.cells["text"].split()):
            turns.append({"speaker": speaker, "text": said, "start": start, "end": end})
    if "order" not in header.columns and all(turn["start"] is not None for turn in turns):
        turns.sort(key=lambda turn: turn["start"])
    return Reading(as_call(_facts(group, times) | {"turns": turns}, date_order))


def _read_record(group: list[Row], header: Header, date_order: DateOrder | None) -> Reading:
    return Reading(ContactRecord.model_validate(_facts(group, read_times(group, header, date_order, are_turns=False))))


def _facts(group: list[Row], times: Times) -> Document:
    if shifted := next((row for row in group if row.overflows), None):
        raise InputError(f"line {shifted.line} has more cells than the header; put text with separators in quotes")
    facts: Document = {name: row.cells[name] for row in reversed(group) for name in FACTS if row.cells.get(name)}
    # Facts are stored unredacted, so speech must never pass for one.
    for name in ("id", "agent", "queue"):
        if facts.get(name, "").count(" ") >= _LONGEST_FACT_WORDS:
            raise InputError(f"the {name} column holds sentences; speech belongs in a column named text")
    return facts | ({"started_at": times.started_at} if times.started_at else {})
