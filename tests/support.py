"""Calls and helpers that several test files share. The calls are model-written."""

import json
from pathlib import Path

import pytest

from callscope import Call, NotAnalyzed, Settings
from callscope.intake.reading import read_file
from callscope.intake.sources import local_file
from callscope.results import RedactedTurn
from callscope.text import is_backchannel

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SAMPLE_CALLS = ROOT / "docs/sample-calls"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="needs the vendor samples and corpora in ../shared")

BILLING = [
    ("agent", "thank you for calling northgate mobile how can i help"),
    ("customer", "hi i was charged twice for my phone bill this month"),
    ("agent", "can i have your card number please"),
    ("customer", "it's 4111 1111 1111 1111"),
    ("agent", "i can see the duplicate charge so i've refunded forty dollars"),
    ("agent", "the money will be back in your account on friday"),
    ("customer", "great thank you"),
    ("agent", "is there anything else i can help you with"),
]
DELIVERY = [
    ("agent", "larch furniture good afternoon what can i do for you"),
    ("customer", "my sofa was meant to come on tuesday and nobody turned up"),
    ("agent", "the van broke down so we've rebooked it for saturday morning"),
    ("customer", "okay saturday works"),
]


def native(lines, **facts):
    return facts | {"turns": [dict(zip(("speaker", "text", "start", "end"), line, strict=False)) for line in lines]}


def call(lines, **facts):
    return Call.model_validate(native(lines, **facts))


def turns(lines):
    return [RedactedTurn(**turn, backchannel=is_backchannel(turn["text"])) for turn in native(lines)["turns"]]


def json_lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def read(path, **settings):
    """Everything in a file: calls, contact records, and reasons."""
    entries = read_file(local_file(path), Settings(**settings))
    return [entry if isinstance(entry, NotAnalyzed) else entry.content for _, entry in entries]


def read_one(path, **settings):
    (only,) = read(path, **settings)
    assert not isinstance(only, NotAnalyzed), only.reason
    return only


def spoken(call):
    return [(turn.speaker, turn.text, turn.start, turn.end) for turn in call.turns]
