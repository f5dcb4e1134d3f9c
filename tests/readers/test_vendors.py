"""One small model-written file per format, with that format's traps."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope.readers.assemble import Piece, turns_from_words
from tests.support import read, read_one, spoken

WORDS = [(0, "Hello", 0.5, 1.0), (0, "there", 1.0, 1.5), (1, "Hi", 2.5, 3.0)]
EPOCH = 1_767_225_600


def exchange(first, second, ends=True):
    return [(first, "Hello there", 0.5, 1.5 if ends else None), (second, "Hi", 2.5, 3.0 if ends else None)]


PHRASES = exchange(0, 1)


def item(text, start=None, end=None, **more):
    if start is None:
        return {"type": "punctuation", "alternatives": [{"content": text}], **more}
    return {
        "type": "pronunciation",
        "start_time": f"{start:.3f}",
        "end_time": str(end),
        "alternatives": [{"content": text}],
        **more,
    }


def transcribe(**results):
    return {
        "jobName": "job",
        "status": "COMPLETED",
        "results": {"transcripts": [{"transcript": "Hello there Hi"}], **results},
    }


def google_word(text, start, end, **more):
    return {
        "word": text,
        "startTime": f"{start}s",
        "endTime": {"seconds": str(int(end)), "nanos": int(end % 1 * 1e9)},
        **more,
    }


ITEMS = [item(*word[1:]) for word in WORDS]
DEEPGRAM = {
    "results": {
        "channels": [
            {
                "alternatives": [
                    {
                        "transcript": "hello there hi",
                        "words": [
                            {"word": t.lower(), "punctuated_word": t, "start": a, "end": b, "speaker": s}
                            for s, t, a, b in WORDS
                        ],
                    }
                ]
            }
        ],
        "utterances": [{"transcript": "Hello there"}],
    }
}
GOOGLE = {
    "results": [
        {"alternatives": [{"transcript": "Hello there Hi", "words": [google_word(*word[1:]) for word in WORDS]}]},
        {"alternatives": [{"words": [google_word(*word[1:], speakerTag=word[0] + 1) for word in WORDS]}]},
    ]
}

CASES = {
    "transcribe speakers by time": (
        transcribe(
            items=ITEMS,
            speaker_labels={
                "channel_label": "ch_0",
                "segments": [
                    {"speaker_label": "spk_0", "start_time": "0.500000", "end_time": "1.5", "items": [{}]},
                    {"speaker_label": "spk_2", "start_time": "0.9", "end_time": "0.9", "items": []},
                    {"speaker_label": "spk_1", "start_time": "2.5", "end_time": "3", "items": [{}]},
                ],
            },
        ),
        exchange("spk_0", "spk_1"),
    ),
    "transcribe channels": (
        transcribe(
            items=ITEMS,
            channel_labels={
                "channels": [
                    {"channel_label": "ch_1", "items": ITEMS[2:]},
                    {"channel_label": "ch_0", "items": ITEMS[:2]},
                ]
            },
        ),
        exchange("ch_0", "ch_1"),
    ),
    "transcribe audio segments": (
        transcribe(
            items=[one | {"id": n} for n, one in enumerate(ITEMS)],
            audio_segments=[
                {"speaker_label": "spk_0", "transcript": "Hello there", "start_time": "0.5", "items": [0, 1]},
                {"speaker_label": "spk_1", "transcript": "Hi", "start_time": "2.5", "items": [2]},
            ],
        ),
        exchange("spk_0", "spk_1"),
    ),
    "call analytics": (
        {
            "JobStatus": "COMPLETED",
            "Transcript": [
                {"ParticipantRole": s, "Content": t, "BeginOffsetMillis": a * 1000, "EndOffsetMillis": b * 1000}
                for s, t, a, b in exchange("AGENT", "CUSTOMER")
            ],
        },
        exchange("AGENT", "CUSTOMER"),
    ),
    "contact lens voice": (
        {
            "Participants": [
                {"ParticipantId": "b", "ParticipantRole": "CUSTOMER"},
                {"ParticipantId": "a", "ParticipantRole": "AGENT"},
            ],
            "Transcript": [
                {"ParticipantId": s, "Content": t, "BeginOffsetMillis": a * 1000, "EndOffsetMillis": b * 1000}
                for s, t, a, b in reversed(exchange("a", "b"))
            ],
        },
        exchange("AGENT", "CUSTOMER"),
    ),
    "connect chat": (
        {
            "Version": "2019-08-26",
            "ContactId": "c",
            "Transcript": [
                {"AbsoluteTime": "2026-01-01T00:00:00.000Z", "Type": "EVENT", "Content": None},
                {
                    "AbsoluteTime": "2026-01-01T00:00:00.500Z",
                    "Type": "MESSAGE",
                    "ParticipantRole": "SYSTEM",
                    "ContentType": "application/vnd.amazonaws.connect.message.interactive",
                    "Content": '{"data": {"content": {"title": "Hello there"}}}',
                },
                {
                    "AbsoluteTime": "2026-01-01T00:00:02.500Z",
                    "Type": "MESSAGE",
                    "ParticipantRole": "CUSTOMER",
                    "ContentType": "text/markdown",
                    "Content": "Hi",
                },
            ],
        },
        exchange("SYSTEM", "CUSTOMER", ends=False),
    ),
    "post call analytics": (
        {
            "ConversationAnalytics": {
                "GUID": "None",
                "SpeakerLabels": [
                    {"Speaker": "spk_0", "DisplayText": "Agent"},
                    {"Speaker": "spk_1", "DisplayText": "Customer"},
                ],
            },
            "SpeechSegments": [
                {"SegmentSpeaker": s, "DisplayText": t, "SegmentStartTime": a, "SegmentEndTime": b}
                for s, t, a, b in exchange("spk_0", "spk_1")
            ],
        },
        exchange("Agent", "Customer"),
    ),
    "genesys, where the menu speaks as internal": (
        {
            "conversationStartTime": EPOCH * 1000,
            "participants": [
                {"participantPurpose": "ivr", "startTimeMs": EPOCH * 1000, "endTimeMs": EPOCH * 1000 + 2000}
            ],
            "transcripts": [
                {
                    "phrases": [
                        {
                            "participantPurpose": s,
                            "text": t,
                            "startTimeMs": (EPOCH + a) * 1000,
                            "duration": {"milliseconds": (b - a) * 1000},
                        }
                        for s, t, a, b in exchange("internal", "external")
                    ]
                }
            ],
        },
        exchange("system", "external"),
    ),
    "deepgram": (DEEPGRAM, exchange("spk_0", "spk_1")),
    "deepgram in a vcon": ({"uuid": "u", "analysis": [{"body": DEEPGRAM}]}, exchange("spk_0", "spk_1")),
    "assemblyai without utterances": (
        {
            "status": "completed",
            "audio_url": "https://example.com/a",
            "utterances": None,
            "words": [{"speaker": "AB"[s], "text": t, "start": a * 1000, "end": b * 1000} for s, t, a, b in WORDS],
        },
        exchange("spk_A", "spk_B"),
    ),
    "whisperx": (
        {
            "segments": [
                {"speaker": s, "text": f" {t}", "start": a, "end": b}
                for s, t, a, b in exchange("SPEAKER_00", "SPEAKER_01")
            ],
            "word_segments": [{"word": "Hello"}],
        },
        exchange("SPEAKER_00", "SPEAKER_01"),
    ),
    "azure batch, grouped by channel": (
        {
            "recognizedPhrases": [
                *(
                    {"channel": s, "offsetInTicks": a * 1e7, "duration": f"PT{b - a}S", "nBest": [{"display": t}]}
                    for s, t, a, b in PHRASES[::-1]
                ),
                {"channel": 0, "offsetInTicks": 0, "nBest": [{"display": ""}]},
            ]
        },
        exchange("ch_0", "ch_1"),
    ),
    "azure fast": (
        {
            "combinedPhrases": [],
            "phrases": [
                {"speaker": s, "text": t, "offsetMilliseconds": a * 1000, "durationMilliseconds": (b - a) * 1000}
                for s, t, a, b in PHRASES
            ],
        },
        exchange("spk_0", "spk_1"),
    ),
    "google diarization": (GOOGLE, exchange("spk_1", "spk_2")),
    "google operation": ({"name": "1", "response": GOOGLE}, exchange("spk_1", "spk_2")),
    "google ccai": (
        {
            "entries": [
                {"role": "AGENT", "text": "Hello there", "start_timestamp_usec": EPOCH * 10**6},
                {"role": "END_USER", "text": "Hi", "start_timestamp_usec": (EPOCH + 2) * 10**6},
            ]
        },
        [("AGENT", "Hello there", 0, None), ("END_USER", "Hi", 2, None)],
    ),
    "twilio": (
        {
            "sentences": [
                {"media_channel": s + 1, "sentence_index": s, "transcript": t, "start_time": str(a), "end_time": str(b)}
                for s, t, a, b in PHRASES
            ],
            "meta": {"page": 0, "next_page_url": None},
        },
        exchange("ch_1", "ch_2"),
    ),
    "voci": (
        {
            "utterances": [
                {"metadata": {"channel": s}, "start": a, "end": b, "events": [{"word": w} for w in t.split()]}
                for s, t, a, b in PHRASES
            ]
        },
        exchange("ch_0", "ch_1"),
    ),
    "text in json": (
        {"Content": "**Title**\n\n**Agent:** Hello there\n\n**Customer:** Hi"},
        [("agent", "Hello there", None, None), ("customer", "Hi", None, None)],
    ),
    "a bare list of turns": (
        [{"Speaker": s, "Text": t, "start": a, "end": b} for s, t, a, b in exchange("a", "b")],
        exchange("a", "b"),
    ),
}


@pytest.mark.parametrize(("document", "expected"), CASES.values(), ids=CASES)
def test_each_format_gives_its_words_once_with_times_in_seconds(write, document, expected):
    assert spoken(read_one(write("no-extension", document))) == expected


def test_overlapping_channels_keep_their_sentences_whole(write):
    sides = {
        "ch_0": [item("I", 0, 0.4), item("lost", 0.4, 0.8), item("it", 0.8, 1.2), item(".")],
        "ch_1": [item("Oh", 0.3, 0.6), item("no", 0.6, 1.0)],
    }
    channels = [{"channel_label": label, "items": items} for label, items in sides.items()]
    call = read_one(write("a.json", transcribe(channel_labels={"channels": channels})))
    assert [turn.text for turn in call.turns] == ["I lost it.", "Oh no"]


def test_genesys_gives_the_facts_of_the_call(write):
    people = [
        {
            "participantPurpose": "customer",
            "initialDirection": "outbound",
            "ani": "tel:+15550100",
            "dnis": "tel:+15550199",
        },
        {"participantPurpose": "agent", "userId": "u1", "queueId": "q1"},
    ]
    document = {
        "conversationId": "c1",
        "conversationStartTime": EPOCH * 1000,
        "participants": people,
        "transcripts": [],
    }
    call = read_one(write("a.json", document))
    assert (call.id, call.direction, call.agent, call.queue, call.customer) == (
        "c1",
        "outbound",
        "u1",
        "q1",
        "tel:+15550199",
    )
    assert call.started_at == datetime(2026, 1, 1, tzinfo=UTC)


def test_a_processing_time_is_not_taken_for_the_start_of_the_call(write):
    header = {"ConversationTime": "2026-01-01 10:00:00", "ProcessTime": "2026-01-01 10:00:00"}
    assert read_one(write("a.json", {"ConversationAnalytics": header, "SpeechSegments": []})).started_at is None


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"jobName": "j", "status": "FAILED"}, "job failed"),
        ({"status": "error", "audio_url": "https://example.com/?signature=secret"}, "transcription failed"),
        ({"sentences": [{"media_channel": 1}], "meta": {"next_page_url": "https://example.com/2"}}, "one page"),
        (transcribe(items=[{"type": "pronunciation"}]), "damaged Amazon Transcribe file: the field 'alternatives'"),
        (transcribe(items=[item("a", 0, "secret")]), "wrong type or value"),
    ],
)
def test_unusable_vendor_files_are_rejected_with_the_cause(write, document, cause):
    (outcome,) = read(write("a.json", document))
    assert outcome.status == "rejected"
    assert cause in outcome.reason
    assert "secret" not in outcome.reason


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.floats(0, 3), st.booleans()), max_size=80), st.booleans()
)
def test_grouping_words_into_turns_loses_and_doubles_none(heard, by_channel):
    words, clock = [], 0.0
    for number, (speaker, pause, ends_sentence) in enumerate(heard):
        words.append(Piece(speaker, f"w{number}{'.' * ends_sentence}", clock := clock + pause, clock + 0.3))
    turns = turns_from_words(words, by_channel=by_channel)
    for speaker in ("a", "b", None):
        said = [word for turn in turns if turn["speaker"] == speaker for word in turn["text"].split()]
        assert said == [word.text for word in words if word.speaker == speaker]
