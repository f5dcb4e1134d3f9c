import csv
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope.calls import ContactRecord
from callscope.dates import parse_moment
from tests.support import read, read_one, spoken

FIRST, SECOND = "Café Zoë, how can I help?", "One thing: it’s £5 too much."
TIMED = [("agent", FIRST, 1.0, 3.5), ("customer", SECOND, 4.0, 65.0)]
UNTIMED = [(speaker, text, None, None) for speaker, text, _, _ in TIMED]
TABLE = f'speaker,start,end,text\nagent,1,3.5,"{FIRST}"\ncustomer,4,65,{SECOND}\n'

TABLES = {
    "clean": TABLE,
    "semicolons and decimal commas": f"Speaker;Start;End;Text\nAgent;1;3,5;{FIRST}\nCUSTOMER;4;65;{SECOND}",
    "tabs and milliseconds": f"start\tend\trole\tutterance\n1000\t3500\tagent\t{FIRST}\n4000\t65000\tcustomer\t{SECOND}",
    "units in the header": f"Speaker|Start (ms)|End (ms)|Text\nagent|1000|3500|{FIRST}\ncustomer|4000|65000|{SECOND}",
    "clock offsets": TABLE.replace("1,3.5", "00:00:01,00:00:03.500").replace("4,65", "0:04,1:05"),
    "a title, empty rows and a footer": "Call export,,,\n,,,\n" + TABLE.replace("\nc", "\n,,,\n\nc") + "2 rows,,,\n",
    "a row of units and a total": TABLE.replace("text\n", "text\n,s,s,\n") + ",5,68.5,\n",
    "exponents and no-break spaces": TABLE.replace(",65,", ",6.5E+01,").replace(" too", "\xa0too"),
    "a separator hint": "sep=,\r\n" + TABLE.replace("\n", "\r\n"),
    "spaces after commas": f'speaker, start, end, text\nagent, 1, 3.5, "{FIRST}"\ncustomer, 4, 65, {SECOND}',
    "text typed without quotes": TABLE.replace('"', ""),
    "a row number called id": f'id,speaker,start,end,text\n1,agent,1,3.5,"{FIRST}"\n2,customer,4,65,{SECOND}',
    "byte-order mark": TABLE.encode("utf-8-sig"),
    "windows-1252": TABLE.encode("cp1252"),
    "utf-16": TABLE.encode("utf-16"),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_tables_as_people_save_them(write, content):
    assert spoken(read_one(write("call.csv", content))) == TIMED


def test_interleaved_calls_and_ids_given_once(write):
    table = "call id,speaker,text\na,agent,one\nb,agent,two\n,customer,three\na,customer,four\n"
    calls = {call.id: [turn.text for turn in call.turns] for call in read(write("calls.csv", table))}
    assert calls == {"a": ["one", "four"], "b": ["two", "three"]}


def test_a_bad_cell_costs_only_its_own_call(write):
    bad, good = read(write("calls.csv", "call_id,start,speaker,text\na,my pin is 4921,agent,one\nb,1,agent,two\n"))
    assert "start column of line 2" in bad.reason
    assert "4921" not in bad.reason
    assert good.id == "b"


def test_a_stray_quotation_mark_swallows_no_rows(write):
    call = read_one(write("call.csv", 'speaker,text\nagent,"Hello\ncustomer,"Fine," he said\nagent,Bye\n'))
    assert [turn.text for turn in call.turns] == ['"Hello', '"Fine," he said', "Bye"]


def test_whole_transcripts_in_cells(write):
    (call,) = read(write("calls.csv", f'id,agent,transcript\n7,dana,"Agent: {FIRST}\nCustomer: {SECOND}"\n'))
    assert (call.id, call.agent, spoken(call)) == ("7", "dana", UNTIMED)


def test_timestamps_become_the_start_and_offsets(write):
    call = read_one(
        write("a.csv", "timestamp,speaker,text\n2026-03-02 14:05:00,agent,a\n2026-03-02 14:05:09,customer,b")
    )
    assert (call.started_at, [turn.start for turn in call.turns]) == (datetime(2026, 3, 2, 14, 5), [0, 9])


def test_a_table_without_speech_holds_contact_records(write):
    (record,) = read(write("a.csv", "Contact ID,Date,Time,Agent Name,Comment\nc1,2026-03-02,2:05 PM,dana,called twice"))
    assert record == ContactRecord(id="c1", started_at=datetime(2026, 3, 2, 14, 5), agent="dana")


def test_an_ambiguous_date_is_settled_by_the_column_or_the_setting_and_never_guessed(write):
    table = "call_id,date,speaker,text\na,03/04/2026,agent,hi\n"
    assert "day-first or month-first" in read(write("a.csv", table))[0].reason
    assert read(write("a.csv", table), date_order="mdy")[0].started_at == datetime(2026, 3, 4)
    assert read(write("a.csv", table + "b,25/04/2026,agent,hi\n"))[0].started_at == datetime(2026, 4, 3)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-25 14:05",
        "25/03/2026 14:05",
        "3/25/26 2:05 PM",
        "25.03.2026 14:05:00",
        "25 Mar 2026 14:05",
        "March 25, 2026 2:05pm",
        "2026/03/25 14:05",
        "20260325T140500",
        "46106.586805556",
    ],
)
def test_date_spellings(text):
    assert parse_moment(text) == datetime(2026, 3, 25, 14, 5)


@pytest.mark.parametrize("text", ["14:05", "March 2026", "Tuesday", "25 March", "soon"])
def test_a_partial_date_is_not_completed_from_today(text):
    with pytest.raises(ValueError, match="date"):
        parse_moment(text)


@given(
    st.lists(st.text(st.sampled_from("ab é,;\t|\"'\n:"), min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_that_a_spreadsheet_writes_is_read_back(write, texts, separator, quoting):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=quoting).writerows(
        [("text", "speaker"), *((t, "agent") for t in texts)]
    )
    assert [turn.text.split() for turn in read_one(write("a.csv", table.getvalue())).turns] == [
        t.split() for t in texts
    ]


TYPED = {
    "clean": f"Agent: {FIRST}\nCustomer: {SECOND}",
    "markdown with a title": f"# Call notes\n\n**Agent:** {FIRST}\n\n**Customer**: {SECOND}\n",
    "capitals and spacing": f"  AGENT : {FIRST}\r\n\r\ncustomer:{SECOND}\r\n",
    "brackets": f"[Agent]: {FIRST}\n[Customer] {SECOND}",
    "dashes": f"Agent - {FIRST}\nCustomer – {SECOND}",
    "labels on their own lines": f"Agent:\n{FIRST}\n\nCustomer\n{SECOND}",
    "wrapped before a colon": f"Agent: {FIRST}\nCustomer:\nOne thing: it’s £5\ntoo much.",
    "a header that names people": f"Agent: Dana\nCustomer: Jo Bloggs\nDate: 2026-03-02\n\nAgent: {FIRST}\nCustomer: {SECOND}",
}


@pytest.mark.parametrize("content", TYPED.values(), ids=TYPED)
def test_text_as_people_type_it(write, content):
    assert spoken(read_one(write("call.txt", content))) == UNTIMED


def test_header_lines_give_facts(write):
    call = read_one(write("call.txt", TYPED["a header that names people"]))
    assert (call.agent, call.customer, call.started_at) == ("Dana", "Jo Bloggs", datetime(2026, 3, 2))


@pytest.mark.parametrize("form", ["[00:00:0{}] {}: {}", "{1} (0:0{0}): {2}", "{1}  0:0{0}\n{2}"])
def test_typed_times(write, form):
    call = read_one(write("a.txt", f"{form.format(1, 'Speaker 1', FIRST)}\n{form.format(4, 'Speaker 2', SECOND)}"))
    assert spoken(call) == [("speaker 1", FIRST, 1, None), ("speaker 2", SECOND, 4, None)]


SUBTITLES = {
    "teams": f"\ufeffWEBVTT\n\nNOTE a comment\n\nx/1-0\n00:01.000 --> 00:00:03.500 align:start\n<v agent>{FIRST}</v>\n\n"
    "x/2-0\n00:00:04 --> 1:05.000\n<v customer>One thing: it&rsquo;s\n£5 too much.",
    "srt": f"0\r\n00:00:01,000 --> 00:00:03,500\r\nAgent: {FIRST}\r\n\r\n"
    f"1\r\n00:00:04,000 --> 00:01:05,000\r\n[Customer]: <i>{SECOND}</i>\r\n",
}


@pytest.mark.parametrize("content", SUBTITLES.values(), ids=SUBTITLES)
def test_subtitles(write, content):
    assert spoken(read_one(write("call.txt", content))) == TIMED


def test_a_subtitle_name_holds_until_the_next_and_a_colon_in_speech_is_none(write):
    lines = ["Ann: hello", "Listen: I paid", "Bo: when", "Ann: 42", "Bo: fine"]
    cues = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n\n" for n, line in enumerate(lines))
    assert [turn[:2] for turn in spoken(read_one(write("a.srt", cues)))][:3] == [
        ("ann", "hello"),
        ("ann", "Listen: I paid"),
        ("bo", "when"),
    ]
