import random

import pytest
import torch

from callscope.analyses.meaning import meanings
from callscope.models.bundle import SHIPPED, load_folder
from callscope_training.frozen import Schedule
from callscope_training.heads.meaning import MeaningHead
from callscope_training.model_folder import ModelFolder
from callscope_training.topics.material import Requests, read_patterns
from callscope_training.topics.network import AttentiveMeaning, projection_in
from callscope_training.topics.train import add_attention
from tests.support import ROOT

ASIDES = ["the dog is barking at the postman", "we are just back from the seaside", "my tea has gone cold"]
REQUEST = "where is my parcel"


def test_attention_learns_to_pass_over_asides_and_a_head_without_it_still_runs(tmp_path):
    reasons = read_patterns(ROOT / "training/data/request_patterns.jsonl", random.Random(0))
    few = {name: texts[:4] for name, texts in reasons.items() if name.startswith(("repairs", "travel"))}
    joint = MeaningHead(384, {}, {})
    joint.project = projection_in(SHIPPED / "meaning.onnx")

    def likeness(folder):
        plain, rambling = meanings([REQUEST, f"{ASIDES[0]} {REQUEST}"], load_folder(folder.path)["meaning"])
        return plain @ rambling

    with ModelFolder.building(tmp_path, "en") as folder:
        folder.add("meaning", joint, joint.sample_inputs(5), ["scores"], folder.encoder)
        without = likeness(folder)
        add_attention(folder, Requests(few, ["my bill is wrong"], ASIDES), Schedule(1, 8, 1e-2, 0), None)
        assert likeness(folder) > without + 0.05


def test_padding_does_not_change_a_meaning():
    network, tokens = AttentiveMeaning(torch.nn.Linear(8, 8)).requires_grad_(False), torch.randn(3, 8)
    padded = torch.cat([tokens, torch.zeros(4, 8)])
    assert network(padded).numpy() == pytest.approx(network(tokens).numpy(), abs=1e-6)
