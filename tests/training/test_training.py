import json
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from callscope.models.bundle import load_folder
from callscope_training import fit as fitting
from callscope_training.augment import augment
from callscope_training.cli import app
from callscope_training.corpus import Corpus, LabelledCall
from callscope_training.examples import make_example
from callscope_training.export import export
from callscope_training.heads.conduct import ConductHead
from callscope_training.heads.feeling import FeelingTask
from callscope_training.heads.meaning import MeaningHead
from callscope_training.heads.purpose import PurposeHead
from callscope_training.heads.redaction import RedactionHead
from callscope_training.heads.roles import RolesHead
from callscope_training.heads.salience import SalienceHead
from callscope_training.hyperparameters import Hyperparameters
from callscope_training.network import TurnEncoder
from callscope_training.rebalance import CLASS_SHARES, Balance, line_class
from tests.support import BILLING, json_lines, native

WANTS = [
    "i need a new router",
    "i'd like to cancel my order",
    "my card is not working",
    "i'm calling about a late parcel",
]


@pytest.fixture(scope="module")
def examples(written_calls):
    corpus = Corpus("written", [LabelledCall.model_validate(call) for call in written_calls])
    return [make_example(*pair) for pair in corpus.prepared]


def all_heads(width, examples):
    before = {line.said: torch.ones(width) for example in examples for line in example.lines} | dict.fromkeys(
        WANTS, torch.ones(width)
    )
    meaning = MeaningHead(width, before, {"shop/a": WANTS[:2], "shop/b": WANTS[2:]})
    return [
        PurposeHead(width, Balance(examples)),
        meaning,
        *(kind(width) for kind in (RolesHead, RedactionHead, SalienceHead, ConductHead)),
    ]


def simple_calls(count, labelled):
    chance = random.Random(count)
    for _ in range(count):
        lines = [
            BILLING[0],
            *[("customer", "one moment please")] * chance.randint(0, 2),
            ("customer", chance.choice(WANTS)),
        ]
        yield native(lines + BILLING[2:], **({"labels": {"purpose_turns": [len(lines) - 1]}} if labelled else {}))


def train_command(*arguments):
    return CliRunner().invoke(app, ["purpose", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_a_model_bootstrapped_from_unlabelled_calls_learns_and_is_used(miniatures, write, cli, tmp_path, family):
    calls, out = write("calls.jsonl", json_lines(*simple_calls(60, labelled=False))), tmp_path / "model"
    dev = write("dev.jsonl", json_lines(*simple_calls(10, labelled=True)))
    answer = train_command(
        calls, "--dev", dev, "--out", out, "--encoder", miniatures[family], "--epochs", 12, "--learning-rate", 3e-3
    )
    assert answer.exit_code == 0
    assert json.loads((out / "manifest.json").read_text())["heads"]["purpose"]["metrics"]["in/dev.jsonl: f1"] >= 0.9
    assert "f1 of the shipped model" in (out / "MODEL_CARD.md").read_text()

    own, shipped = (cli("analyze", dev, "--json", *option).lines[0] for option in (["--model", out], []))
    assert own["purpose"]["text"] in WANTS
    assert {name for name in shipped["models"] if own["models"][name] != shipped["models"][name]} == {"purpose"}
    assert "already holds a model" in train_command(calls, "--out", out).stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (native(BILLING), "only 1 calls have a purpose"),
        (native(BILLING, labels={"purpose_turns": [9]}), "names turn 9"),
    ],
)
def test_unusable_training_data_is_explained(write, tmp_path, call, message):
    answer = train_command(write("calls.json", call), "--out", tmp_path / "model")
    assert answer.exit_code == 2
    assert message in answer.stderr


@pytest.mark.parametrize("family", ["bert", "distilbert", "electra"])
def test_onnx_matches_torch_at_any_length(miniatures, examples, tmp_path, family):
    """ELECTRA is traced, and takes `ids` alone, as every encoder in a model folder of version 1 or 2 does."""
    encoder = TurnEncoder(str(miniatures[family])).eval()
    with torch.no_grad():  # Untrained weights are so small that attention would hardly show.
        for weight in encoder.parameters():
            weight += 0.15 * torch.randn_like(weight)
    heads = all_heads(encoder.width, examples)
    export(encoder, heads, tmp_path, {}, [line.text for example in examples for line in example.lines])
    loaded = load_folder(tmp_path)
    with torch.no_grad():
        in_torch = encoder.encode(["hi", "why is that", "my bill is wrong " * 20])
        for (text, encoded), exported in zip(in_torch.items(), loaded["roles"].encoder.many(in_torch), strict=True):
            assert np.array_equal(exported.vector, loaded["roles"].encoder(text).vector)
            assert torch.cosine_similarity(torch.tensor(exported.token_vectors), encoded.token_vectors).min() > 0.99
            assert torch.cosine_similarity(torch.tensor(exported.vector), encoded.vector, dim=0) > 0.99
            assert exported.token_starts == encoded.token_starts
        for head, turns in ((head, turns) for head in heads for turns in (1, 40)):
            inputs = head.sample_inputs(turns)
            expected = head(**inputs)
            scores = loaded[head.name].graph(**{name: value.numpy() for name, value in inputs.items()})[0]
            assert np.allclose(scores, expected[0] if isinstance(expected, tuple) else expected, atol=3e-3)


def test_an_interrupted_run_resumes_to_the_same_weights(miniatures, examples, tmp_path, monkeypatch):
    def run(checkpoint):
        torch.manual_seed(0)
        encoder = TurnEncoder(str(miniatures["bert"]))
        heads = [*all_heads(encoder.width, examples), FeelingTask(encoder.width)]
        fitting.fit(encoder, heads, [fitting.Pool(examples, 8)], Hyperparameters(epochs=2), checkpoint)
        return torch.cat([weight.flatten() for part in (encoder, *heads) for weight in part.parameters()])

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fitting.log, "info", interrupt)
        with pytest.raises(KeyboardInterrupt):
            run(tmp_path / "resumed")
    assert torch.allclose(run(tmp_path / "resumed"), run(tmp_path / "unbroken"), atol=1e-5)


def test_rebalancing_moves_the_classes_towards_the_papers_shares(examples):
    balance, totals = Balance(examples), np.zeros(3)
    for example in examples:
        for line in example.lines:
            totals[line_class(line)] += balance.weight(example, line) * line.redacted.is_speech
    assert np.allclose(totals / totals.sum(), [CLASS_SHARES[name] for name in range(3)], atol=0.12)


@given(st.integers(0, 10_000))
def test_augmentation_keeps_labels_on_their_words(examples, seed):
    example = (chance := random.Random(seed)).choice(examples)
    varied = augment(example, examples, chance)
    assert any(line.is_purpose for line in varied.lines) == any(line.is_purpose for line in example.lines)
    assert all(line.text[span.start : span.end] in word.text for line in varied.lines for span, word in line.secrets)
