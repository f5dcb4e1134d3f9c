"""Real vendor files, checked against a copy of their words that the readers do not use."""

import csv
import json
import re
from collections import Counter

import pytest

from callscope import analyze_file
from tests.support import SHARED, needs_shared, read_one

pytestmark = needs_shared
SAMPLES = SHARED / "samples"


def deepgram(document):
    return [
        (document["analysis"][0]["body"] if "analysis" in document else document)["results"]["channels"][0][
            "alternatives"
        ][0]["transcript"]
    ]


def subtitles(text):
    blocks = re.findall(r"-->.*\n((?:.+\n?)+)", text.replace("\r", ""))
    return [re.sub(r"<[^>]*>|^[A-Z]\w+: ", " ", block) for block in blocks]


def from_json(pick):
    return lambda text: pick(json.loads(text))


WORDS_IN = {
    "transcribe": from_json(lambda d: [d["results"]["transcripts"][0]["transcript"]]),
    "transcribe-call-analytics": from_json(lambda d: [i["Content"] for t in d["Transcript"] for i in t["Items"]]),
    "contact-lens-voice": from_json(lambda d: [t["Content"] for t in d["Transcript"]]),
    "contact-lens-chat": from_json(lambda d: [t.get("Content") or "" for t in d["Transcript"]]),
    "pca-parsed": from_json(lambda d: [s["OriginalText"] for s in d["SpeechSegments"]]),
    "genesys": from_json(lambda d: [w["word"] for t in d["transcripts"] for p in t["phrases"] for w in p["words"]]),
    "deepgram": from_json(deepgram),
    "assemblyai": from_json(lambda d: [d["text"]]),
    "whisper": from_json(lambda d: [w.get("word") or w["text"] for s in d["segments"] for w in s["words"]]),
    "azure": from_json(lambda d: [p["display"] for p in d["combinedRecognizedPhrases"]]),
    "google-stt": from_json(lambda d: [r["alternatives"][0]["transcript"] for r in d["results"]]),
    "twilio": from_json(lambda d: [w["word"] for s in d["sentences"] for w in s["words"]]),
    "plain-text": from_json(lambda d: [re.sub(r"\*\*.*?\*\*", " ", d["Content"])]),
    "csv": lambda text: [row[3] for row in list(csv.reader(text.splitlines(keepends=True)))[1:]],
    "srt": subtitles,
    "webvtt": subtitles,
}


def counted(texts):
    return Counter(re.findall(r"\w+", " ".join(texts).lower()))


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_word_is_read_once_and_times_are_seconds(path):
    call = read_one(path)
    assert counted(turn.text for turn in call.turns) == counted(WORDS_IN[path.parent.name](path.read_text()))
    if timed := [turn for turn in call.turns if turn.end is not None]:
        words_a_second = counted(turn.text for turn in timed).total() / sum(turn.end - turn.start for turn in timed)
        assert 0.5 < words_a_second < 6


def test_the_purpose_is_the_turn_that_aws_marks_as_the_issue(write):
    document = json.loads((SAMPLES / "transcribe-call-analytics/credit-union-redacted.json").read_text())
    marked = [at for at, turn in enumerate(document["Transcript"]) if turn.pop("IssuesDetected", None)]
    (result,) = analyze_file(write("unmarked.json", document))
    assert [result.purpose.turn] == marked


def test_roles_that_a_real_file_has_swapped_are_corrected():
    (result,) = analyze_file(SAMPLES / "pca-parsed/pca-testfile.json")
    assert result.roles == "corrected"
    assert result.turns[1].speaker == "agent"


def test_real_echo_is_marked():
    (result,) = analyze_file(SAMPLES / "contact-lens-voice/voicefoundry-2025-redacted.json")
    assert sum(turn.echo for turn in result.turns) >= 5
