import csv
import io
import tempfile
from datetime import datetime, time
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope.errors import InputError
from callscope.readers.files import holds_contact_records
from callscope.readers.sheets import read_sheet
from tests.support import read


def fit(names):
    return sum(name.lower() in ("id", "score") for name in names)


def workbook(*sheets, merged=(), hidden=()):
    book = openpyxl.Workbook()
    for place, rows in enumerate(sheets):
        sheet = book.create_sheet()
        sheet.sheet_state = "hidden" if place in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[-1].merge_cells(cells)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@given(
    st.lists(
        st.lists(st.text('ab é,;|"', min_size=1).map(lambda text: f"x{text}x"), min_size=2, max_size=2), max_size=5
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_saves_is_read_back(rows, separator, encoding):
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows([["Survey"], [], ["id", "score"], *rows])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.csv").write_bytes(saved.getvalue().encode(encoding))
        sheet = read_sheet(Path(folder, "t.csv"), fit)
    assert (sheet.names, sheet.rows) == (["id", "score"], list(enumerate(rows, 4)))


def test_short_rows_are_padded_and_a_repeated_header_is_dropped(write):
    sheet = read_sheet(write("t.csv", "id;score;;\n a \n;;\nid;score\nb;2"), fit)
    assert sheet.rows == [(2, ["a", ""]), (5, ["b", "2"])]


def test_no_header_gives_none(write):
    assert read_sheet(write("t.csv", "a,b\n1,2"), fit) is None


def test_the_visible_worksheet_that_fits_is_read_as_it_is_shown(write):
    rows = [["Title"], [], ["id", "score"], [7.0, 0.1 + 0.2], [True, datetime(2026, 3, 2)]]
    sheet = read_sheet(write("t.xlsx", workbook([["id"]], [["id", "score"], [1, 1]], rows, hidden=[1])), fit)
    assert sheet.rows == [(4, ["7", "0.3"]), (5, ["TRUE", "2026-03-02"])]


def test_a_cell_merged_down_is_repeated(write):
    rows = [["Title"], ["id", "score"], [], ["a", 1], [None, 2], [None, 3], [None, 4]]
    sheet = read_sheet(write("t.xlsx", workbook(rows, merged=["A1:B1", "A2:A3", "B2:B3", "A4:A6"])), fit)
    assert sheet.rows == [(4, ["a", "1"]), (5, ["a", "2"]), (6, ["a", "3"]), (7, ["", "4"])]
    assert sheet.merged_into == {(5, 0): 4, (6, 0): 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0rest", "old or password-protected"),
        (b"PK\x03\x04cut", "not a readable"),
        (b"id\n1\n2\n3", "2 rows"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_sheet(write("t.xlsx", content), fit, most_rows=2)


def test_percentages_and_leading_zeros_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "score"], [42, 0.875], [7, 1]):
        book.active.append(row)
    for place, style in {"A2": "00000", "B2": "0.0%", "B3": "0%"}.items():
        book.active[place].number_format = style
    book.save(tmp_path / "t.xlsx")
    assert read_sheet(tmp_path / "t.xlsx", fit).rows == [(2, ["00042", "87.5%"]), (3, ["7", "100%"])]


TURNS = [
    ["Call export"],
    [],
    ["Call ID", "Date", "Start", "Speaker", "Text"],
    [1001, datetime(2026, 3, 4, 9, 30), time(0, 0, 1), "Agent", "How can I help?"],
    [None, None, time(0, 1, 5), "Customer", "My café's line is down"],
    [1002, datetime(2026, 3, 5), 2.5, "Agent", "Hello"],
]


def test_transcripts_in_a_workbook_read_as_they_do_in_csv(write):
    csv.writer(saved := io.StringIO()).writerows(TURNS)
    calls = read(write("calls.xlsx", workbook([["Prepared by the night shift"]], TURNS)))
    assert [call.id for call in calls] == ["1001", "1002"]
    assert calls == read(write("calls.csv", saved.getvalue()))


def test_every_worksheet_is_read_and_a_mistake_names_its_own(write):
    later = [TURNS[2], [1003, "soon", 0, "Agent", "Hello"]]
    *calls, mistake = read(write("calls.xlsx", workbook(TURNS, [["Call ID", "CSAT"], [1001, 4]], later)))
    assert len(calls) == 2
    assert "sheet 4: the Date column of line 2" in mistake.reason  # A new workbook begins with an empty sheet.


def test_a_workbook_of_facts_is_read_before_the_calls(write):
    facts = write("facts.xlsx", workbook([["Call ID", "Date", "Agent", "CSAT"], [1001, "2026-03-04", "dana", 4]]))
    assert read(facts)[0].agent == "dana"
    assert holds_contact_records(facts)
    assert not holds_contact_records(write("calls.xlsx", workbook(TURNS)))
