"""One right result per call, in both stores, whatever arrives and in whatever order."""

import itertools
import json
import os
from datetime import UTC, datetime

import pytest

from callscope import LocalStore, Pipeline, Settings
from callscope.intake.batch import analyze_files
from callscope.intake.sources import local_file
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.support import BILLING, DELIVERY, json_lines, native

CONTACT = "0a1b2c3d-0000-4000-8000-123456789abc"


@pytest.fixture(params=["local", "cloud"])
def arrive(request, tmp_path, pipeline):
    """Analyse files one at a time into a new store; returns what it then holds."""
    numbers = itertools.count()

    def arrive(*paths, pipeline=pipeline):
        number = next(numbers)
        store = LocalStore(tmp_path / f"store{number}") if request.param == "local" else mocked_store(f"store{number}")
        done = [one for path in paths for one in analyze_files([local_file(path)], pipeline, store, 1, lambda: None)]
        ids = sorted({one.result.id for one in done if hasattr(one, "result")})
        return [store.get_call(call_id).result for call_id in ids]

    with mocked_aws():
        yield arrive


def transcribe(lines):
    segments = [
        {
            "speaker_label": f"spk_{int(role == 'agent')}",
            "transcript": text,
            "start_time": 5 * at,
            "end_time": 5 * at + 4,
        }
        for at, (role, text) in enumerate(lines)
    ]
    return {"jobName": "job", "status": "COMPLETED", "results": {"transcripts": [], "audio_segments": segments}}


def contact_lens(lines):
    return {
        "CustomerMetadata": {"ContactId": CONTACT},
        "Transcript": [
            {
                "ParticipantId": role,
                "Content": text,
                "BeginOffsetMillis": 5000 * at,
                "EndOffsetMillis": 5000 * at + 4000,
            }
            for at, (role, text) in enumerate(lines)
        ],
    }


def contact_record(updated, agent):
    return json.dumps(
        {
            "AWSContactTraceRecordFormatVersion": "2017-03-10",
            "ContactId": CONTACT,
            "InitiationMethod": "OUTBOUND",
            "InitiationTimestamp": "2026-03-02T14:00:00Z",
            "LastUpdateTimestamp": updated,
            "Agent": {"Username": agent},
            "Queue": None,
            "CustomerEndpoint": {"Address": "+15555550123"},
        }
    )


@pytest.mark.parametrize("facts", [{}, {"id": "1"}])
def test_different_calls_with_one_name_never_overwrite_each_other(arrive, write, facts):
    paths = [write("monday/call.json", native(BILLING, **facts)), write("tuesday/call.json", native(DELIVERY, **facts))]
    assert sorted(len(result.turns) for result in arrive(*paths, *paths)) == [4, 8]


def test_an_id_repeated_in_one_file_loses_no_call(arrive, write):
    path = write("calls.jsonl", json_lines(*(native(lines, id="1") for lines in (BILLING, DELIVERY, BILLING[:2]))))
    assert sorted(len(result.turns) for result in arrive(path, path)) == [2, 4, 8]


@pytest.mark.parametrize("key_pattern", [None, "in/{id}.json"])
def test_raw_redacted_and_subtitle_copies_count_once_in_any_order(arrive, write, key_pattern):
    pipeline = Pipeline(Settings(key_pattern=key_pattern))
    redacted = [(role, text.replace("4111 1111 1111 1111", "[PII]")) for role, text in BILLING]
    cues = "".join(f"{at}\n00:00:{at:02},000 --> 00:00:{at:02},900\n{text}\n\n" for at, (_, text) in enumerate(BILLING))
    paths = [
        write("job.json", transcribe(BILLING)),
        write("redacted-job.json", transcribe(redacted)),
        write("job.srt", cues),
    ]
    (first,), *others = (arrive(*order, pipeline=pipeline) for order in itertools.permutations(paths))
    assert (first.id == "job") == bool(key_pattern)
    assert first.source.endswith("redacted-job.json")
    assert all(other == [first] for other in others)


def test_what_only_the_other_copy_knew_survives_a_second_run(arrive, write):
    masked = [(role, text.replace("4111 1111 1111 1111", "[PII]")) for role, text in BILLING]
    paths = [write("raw/call.json", native(BILLING, agent="dana")), write("redacted/call.json", native(masked))]
    (result,) = arrive(*paths, *paths)
    assert (result.agent, result.source) == ("dana", str(paths[1]))


def test_contact_records_join_before_or_after_and_the_newest_wins(arrive, write):
    paths = [
        write(f"Voice/{CONTACT}_analysis_2026-03-02T14:05:00Z.json", contact_lens(BILLING)),
        write("records/old", contact_record("2026-03-02T15:00:00Z", "early") * 2),
        write("records/new", contact_record("2026-03-04T09:00:00Z", "dana")),
    ]
    (first,), *others = (arrive(*order) for order in itertools.permutations(paths))
    assert (first.id, first.agent, first.direction) == (CONTACT, "dana", "outbound")
    assert (first.started_at, first.started_at_is_arrival) == (datetime(2026, 3, 2, 14, tzinfo=UTC), False)
    assert "5550123" not in first.model_dump_json()
    assert all(other == [first] for other in others)


def test_a_csv_of_facts_finds_the_call_in_its_own_folder(arrive, write):
    paths = []
    for day, lines in (("monday", BILLING), ("tuesday", DELIVERY)):
        paths += [write(f"{day}/call.json", native(lines)), write(f"{day}/facts.csv", f"File,Agent\ncall.wav,{day}")]
    for order in (paths, paths[::-1]):
        assert {result.agent: len(result.turns) for result in arrive(*order)} == {"monday": 8, "tuesday": 4}


def test_facts_from_the_path_in_the_centres_time_zone(arrive, write):
    pattern = "{queue}/{date}/{time}_{agent}_{customer}.json"
    pipeline = Pipeline(Settings(key_pattern=pattern, time_zone="America/New_York", customer_key="key"))
    (result,) = arrive(write("billing/2026/07/01/0930_dana_5555550123.json", native(BILLING)), pipeline=pipeline)
    assert (result.queue, result.agent, result.started_at) == (
        "billing",
        "dana",
        datetime(2026, 7, 1, 13, 30, tzinfo=UTC),
    )
    assert result.customer
    assert "5555550123" not in result.model_dump_json()


def test_a_start_that_falls_back_to_arrival_is_marked(arrive, write):
    os.utime(path := write("call.json", native(BILLING)), (0, 1_767_225_600))
    (result,) = arrive(path)
    assert (result.started_at, result.started_at_is_arrival) == (datetime(2026, 1, 1, tzinfo=UTC), True)
