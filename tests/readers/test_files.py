import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope import NotAnalyzed, limits
from tests.support import BILLING, DELIVERY, json_lines, native, read, read_one

ONE, TWO = native(BILLING, id="one"), native(DELIVERY, id="two")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json_lines(ONE, TWO)),
        ("a.json", json_lines(ONE, TWO).replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.jsonl", json_lines(ONE, TWO).encode("utf-16")),
        ("a.jsonl.gz", gzip.compress(json_lines(ONE, TWO).encode())),
        ("gzip-without-a-suffix", gzip.compress(json_lines(ONE, TWO).encode())),
        ("a.json", [ONE, TWO]),
        ("a.jsonl", json.dumps([ONE, TWO], indent=2)),
        ("a.json", {"calls": [ONE, TWO]}),
        ("firehose", json.dumps(ONE) + json.dumps(TWO)),
    ],
    ids=range(9),
)
def test_several_calls_in_a_file(write, name, content):
    assert [call.id for call in read(write(name, content))] == ["one", "two"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("bad", [b'{"turns": [', b'{"turns": 3}', b"{}", b"\xff\xfa", b'{"a":' * 12_000], ids=range(5))
@pytest.mark.parametrize("place", [0, 1])
def test_one_bad_line_costs_no_other_call(write, name, bad, place):
    lines = [json.dumps(ONE).encode(), json.dumps(TWO).encode()]
    lines.insert(place, bad)
    entries = read(write(name, b"\n".join(lines)))
    assert f"{name}: line {place + 1}" in entries.pop(place).reason
    assert [call.id for call in entries] == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("a.wav", b"RIFF", "skipped", "audio"),
        (".write_access_check_file.temp", b"x", "skipped", "permission check"),
        ("a.json", b" \n", "skipped", "empty"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "skipped", "not a transcript"),
        ("package.json", {"name": "x"}, "skipped", "not a transcript"),
        ("notes.txt", "Owner: finance\nStatus: draft\nExports go in this folder.", "skipped", "not a transcript"),
        ("a.csv", "colour,size\nred,4", "skipped", "not a transcript"),
        ("a.csv", "agent,Hello how can I help\n", "rejected", "header row"),
        ("a.csv", "call_id,agent,speaker,blurb\n1,dana,agent,hi", "rejected", "no column named text"),
        ("a.xlsx", b"PK", "rejected", "save it as xlsx or CSV"),
        ("a.xls", b"x", "rejected", "save it as xlsx or CSV"),
        ("~$a.xlsx", b"\x05admin", "skipped", "helper file"),
        ("._a.json", b"\0\5\x16\7", "skipped", "helper file"),
        ("a.csv", "ID,Name,Date,CSAT,Comment\n1,Al,2026-03-09,4,It took far too long.", "skipped", "surveys import"),
        ("a.json", json.dumps(ONE)[:-30], "rejected", "cut off"),
        ("a.json", "{'turns': []}", "rejected", "not valid JSON at column 2"),
        ("a.json", "[" * 100_000, "rejected", "nested too deeply"),
        ("a.json.gz", gzip.compress(json.dumps(ONE).encode())[:-20], "rejected", "gzip"),
        ("a.json", {"turns": [{"speaker": "4111 1111 1111 1111"}]}, "rejected", "turns[0].text: Field required"),
        ("a.json", {"turns": [{"text": "a", "start": float("nan")}]}, "rejected", "turns[0].start"),
        ("a.json", {"turns": [], "started_at": "4111 1111 1111 1111"}, "rejected", "started_at"),
        ("a.json", {"turns": [{"text": "a " * limits.CALL_CHARACTERS}]}, "rejected", "limit of 1,500,000 characters"),
    ],
    ids=range(22),
)
def test_the_reason_names_the_file_and_the_cause_and_quotes_nothing(write, name, content, status, cause):
    (outcome,) = read(write(name, content))
    assert outcome.status == status
    assert outcome.reason.startswith(f"{name}: ")
    assert cause in outcome.reason
    assert "4111" not in outcome.reason


@pytest.mark.parametrize(
    ("name", "limit", "cause"),
    [
        ("a.json.gz", "DOCUMENT_BYTES", "MiB"),
        ("a.jsonl.gz", "JSON_LINES_BYTES", "MiB"),
        ("a.jsonl.gz", "FILE_LINES", "lines"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_any_of_it_is_analysed(write, monkeypatch, name, limit, cause):
    monkeypatch.setattr(limits, limit, 1000)
    (outcome,) = read(write(name, gzip.compress(json.dumps(ONE).encode() + b"\n" * 2000)))
    assert outcome.status == "rejected"
    assert cause in outcome.reason


def test_half_an_emoji_does_not_cost_the_call(write):
    assert read_one(write("a.json", '{"turns": [{"text": "hi \\ud83d"}]}')).turns[0].text == "hi ?"


KEYS = "turns text results transcripts items Transcript segments entries phrases utterances status audio_url analysis"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)


@given(
    JSON.map(json.dumps) | st.binary(max_size=60) | st.text('Agent:text,speaker"\n\t0123->[] ', max_size=80),
    st.sampled_from(["a.json", "a.jsonl", "a.csv", "a.txt", "a.vtt"]),
)
def test_any_content_gives_a_call_or_a_foreseen_reason(write, content, name):
    entries = read(write(name, content))
    assert entries
    assert not any("please report" in entry.reason for entry in entries if isinstance(entry, NotAnalyzed))
