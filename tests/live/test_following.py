import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callscope import InputError, LocalStore
from callscope.intake.records import LiveRecord
from callscope.live.following import LiveCall
from callscope.live.updates import read_update
from callscope.stores.local import live
from callscope.stores.store import in_progress
from tests.live.support import PLANTED, SECRETS, segment, voice_event
from tests.support import BILLING, DELIVERY, call, json_lines, native

SEGMENTS = [segment(at, *line) for at, line in enumerate(PLANTED)]


def follow(pipeline, *messages):
    """The record after each message. Each is taken as a function that has just started would take it."""
    records = [LiveRecord(id="c")]
    for message in messages:
        (fresh := LiveCall(pipeline, records[-1])).take(read_update(message))
        records.append(LiveRecord.model_validate_json(fresh.record.model_dump_json()))
    return records[1:]


@pytest.mark.parametrize("lines", [BILLING, DELIVERY])
@pytest.mark.parametrize("labels", [{}, {"agent": "spk_0", "customer": "spk_1"}])
def test_a_live_call_has_its_final_purpose_as_soon_as_it_is_said(pipeline, lines, labels):
    lines = [(labels.get(speaker, speaker), text) for speaker, text in lines]
    final = pipeline.analyze(call(lines)).purpose.text
    records = follow(pipeline, *(native([line], id="c") for line in lines))
    assert [one.purpose and one.purpose.text for one in records] == [None] + [final] * (len(lines) - 1)


@settings(max_examples=15)
@given(st.permutations([*SEGMENTS, *SEGMENTS[1:4]]))
def test_any_order_and_any_repeats_give_the_purpose_and_never_hold_a_secret(pipeline, segments):
    records = follow(pipeline, *(voice_event("c", one) for one in segments))
    assert [one.turn.start for one in records[-1].turns] == [5 * at for at in range(len(PLANTED))]
    assert (records[-1].purpose.turn, "trampoline" in records[-1].purpose.text) == (1, True)
    assert [secret for secret in SECRETS if secret in " ".join(one.model_dump_json() for one in records)] == []


def test_an_echo_and_swapped_labels_are_judged_as_in_the_finished_call(pipeline):
    swapped = {"agent": "customer", "customer": "agent"}
    lines = [(swapped[speaker], text, 5 * at, 5 * at + 4) for at, (speaker, text) in enumerate(BILLING)]
    lines.insert(4, ("agent", BILLING[4][1], 19.9, 24))
    final, (*_, record) = pipeline.analyze(call(lines)), follow(pipeline, *(native([line], id="c") for line in lines))
    assert (final.roles, sum(turn.echo for turn in final.turns)) == ("corrected", 1)
    assert [(one.turn.speaker, one.turn.echo) for one in record.turns] == [
        (turn.speaker, turn.echo) for turn in final.turns
    ]
    assert record.purpose.text == final.purpose.text


def test_early_pieces_give_a_purpose_and_then_yield_to_their_whole_turn(pipeline):
    whole = segment(1, *BILLING[1])
    piece = whole["Transcript"] | {
        "Id": "u1",
        "TranscriptId": "t1",
        "Content": None,
        "PartialContent": "hi i was charged twice",
    }
    events = [segment(0, *BILLING[0]), {"Utterance": piece}, whole, {"Utterance": piece}, {"Categories": {}}]
    records = follow(pipeline, *(voice_event("c", one) for one in events))
    assert [one.purpose.text for one in records[1:3]] == [
        "i was charged twice",
        "i was charged twice for my phone bill this month",
    ]
    assert records[2] == records[3] == records[4]


def test_a_chat_is_ordered_by_its_clock_and_hides_its_customers_name(pipeline):
    lines = [
        ("CUSTOM_BOT", "Welcome"),
        ("AGENT", "Thanks Hope, how can I help?"),
        ("CUSTOMER", "My parcel has not arrived."),
    ]
    segments = [
        {
            "Transcript": {
                "Id": role,
                "ParticipantRole": role,
                "DisplayName": "Hope",
                "Content": text,
                "Time": {"AbsoluteTime": f"2026-03-02T14:05:0{at}.000Z"},
            }
        }
        for at, (role, text) in enumerate(lines)
    ]
    event = {"ContactId": "c", "StreamingEventType": "SEGMENTS", "StreamingSettings": {"LanguageCode": "en-GB"}}
    *_, record = follow(pipeline, *(event | {"Segments": [one]} for one in segments[::-1]))
    assert [one.turn.speaker for one in record.turns] == ["system", "agent", "customer"]
    assert (record.purpose.turn, "Hope" in record.model_dump_json()) == (2, False)


@pytest.mark.parametrize("language", ["es-US", None])
def test_nothing_is_kept_of_a_language_whose_names_cannot_be_masked(pipeline, language):
    said = segment(
        0, "customer", "buenos días llamo de parte de Ximena porque el pedido que hizo la semana pasada no ha llegado"
    )
    (record,) = follow(pipeline, voice_event("c", said, language=language))
    assert (record.purpose, "Ximena" in record.model_dump_json()) == (None, False)


def test_a_record_stops_growing_once_the_opening_is_over(pipeline):
    lines = [*BILLING[:2], *[("agent", f"let me check the next thing on the list {'again ' * 400}")] * 200]
    (record,) = follow(pipeline, voice_event("c", *(segment(at, *line) for at, line in enumerate(lines))))
    assert (len(record.turns), len(record.model_dump_json()) < 50_000) == (30, True)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("[]", "an object"),
        ({"turns": []}, "id: Field required"),
        ({"id": "c", "turns": [{"text": "secret " * 3000}]}, "over the limit"),
        (voice_event("c", {"Transcript": {"Content": "secret"}}), "Contact Lens"),
    ],
)
def test_a_bad_message_is_refused_without_being_quoted(message, reason):
    with pytest.raises(InputError, match=reason) as caught:
        read_update(message)
    assert "secret" not in str(caught.value)


def test_the_command_follows_calls_until_they_end_are_replaced_or_are_abandoned(cli, write, tmp_path, monkeypatch):
    def listed():
        with LocalStore(tmp_path / "store") as store:
            return sorted(one.id for one in in_progress(store.live))

    opening = [native(BILLING[:2], id=name, queue="billing") for name in ("ended", "replaced", "abandoned")]
    answer = cli(
        "live", "--json", stdin=json_lines(*opening, *opening) + "\n{bad\n" + json.dumps({"id": "ended", "ended": True})
    )
    assert [(line["call"], line["purpose"]["turn"]) for line in answer.lines] == [(one["id"], 1) for one in opening]
    assert (answer.exit_code, "line 8" in answer.stderr, listed()) == (1, True, ["abandoned", "replaced"])

    cli("analyze", write("replaced.json", native(BILLING)))
    assert cli("live", "--json", stdin=json.dumps(native(DELIVERY, id="replaced"))).lines == []
    assert listed() == ["abandoned"]
    monkeypatch.setattr("callscope.stores.store.LIVE_FOR", timedelta(0))
    assert listed() == []
    monkeypatch.setattr(live.time, "time", lambda: 2**40)
    cli("analyze", write("another.json", native(DELIVERY)))
    with LocalStore(tmp_path / "store") as store:
        assert store.live.summaries() == []
