import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from callscope import Pipeline, analyze_file
from callscope.customisation import calibration_key
from callscope.errors import ModelError
from callscope.models.bundle import SHIPPED, load_folder
from callscope.models.manifest import ENCODER_FILE, Manifest, digest
from tests.support import SAMPLE_CALLS

DECISIONS = """
import json, sys, callscope
print(json.dumps([one.model_dump(mode="json") for one in callscope.analyze_file(sys.argv[1])]))
"""
IN_COMPANY = """
from callscope.models.bundle import load_models
encoder = load_models()["roles"].encoder
texts = ["", "yes", "i was charged twice for my order", "4111 1111!!", "my bill is wrong " * 4, "why not " * 14]
for text, together in zip(texts, encoder.many(texts), strict=True):
    alone = encoder(text)
    assert (alone.vector == together.vector).all() and (alone.token_vectors == together.token_vectors).all(), text
"""
WITHOUT_VNNI = ["valgrind", "-q", "--tool=none"]
needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind stands in for a CPU without VNNI")


def decisions(result):
    return result["turns"], (result["purpose"] or {}).get("turn"), result["key_sentences"]


@needs_valgrind
def test_decisions_are_the_same_on_a_cpu_without_vnni():
    path = SAMPLE_CALLS / "native.jsonl"
    printed = subprocess.check_output([*WITHOUT_VNNI, sys.executable, "-c", DECISIONS, path])
    here = [result.model_dump(mode="json") for result in analyze_file(path)]
    assert list(map(decisions, json.loads(printed))) == list(map(decisions, here))


def test_matrix_weights_have_seven_bits_so_that_avx2_cannot_overflow():
    graph = onnx.load(SHIPPED / "encoder.onnx").graph
    used = {node.input[1] for node in graph.node if node.op_type.startswith("MatMulInteger")}
    weights = [onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if tensor.name in used]
    assert max(np.abs(matrix.astype(int)).max() for matrix in weights) <= 64


@pytest.mark.parametrize("cpu", [[], pytest.param(WITHOUT_VNNI, marks=needs_valgrind)], ids=["this CPU", "AVX2"])
def test_a_text_is_encoded_the_same_alone_and_in_company(cpu):
    subprocess.run([*cpu, sys.executable, "-c", IN_COMPANY], check=True)


def test_many_texts_keep_their_order_and_a_vector_per_token():
    encoder = load_folder(SHIPPED)["roles"].encoder
    texts = [f"order {number} " + "is late " * (number % 5) for number in range(90)] + ["and so on " * 120]
    for text, encoded in zip(texts, encoder.many(texts), strict=True):
        assert np.array_equal(encoded.vector, encoder(text).vector)
        assert len(encoded.token_vectors) == len(encoded.token_starts)
    assert len(encoded.window_vectors) == 3


def test_exporting_the_encoder_again_keeps_what_is_tuned_for_its_heads(tmp_path):
    """Calibrations, thresholds and topics are stored by these versions."""
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    manifest, model = Manifest.read(folder), onnx.load(folder / ENCODER_FILE)
    model.doc_string = "the same weights in another file"
    onnx.save(model, folder / ENCODER_FILE)
    manifest.first_export = manifest.encoder_of("roles")
    manifest.files[ENCODER_FILE] = digest(folder / ENCODER_FILE)
    manifest.write(folder)
    before, after = load_folder(SHIPPED), load_folder(folder)
    assert [head.version for head in after.values()] == [head.version for head in before.values()]
    assert after["roles"].encoder is not before["roles"].encoder


def test_calibrations_made_with_release_0_2_stay_in_force():
    assert calibration_key(Pipeline().versions) == "f04f191ef910-a1c8cc7ed274"


def test_the_models_fit_their_budget():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 30_000_000


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("roles.onnx", lambda data: data[:-1], "does not match its manifest"),
        ("manifest.json", lambda data: data.replace(b'"format_version": ', b'"format_version": 9'), "newer Callscope"),
        ("manifest.json", lambda data: data.replace(b'"encoder": "', b'"encoder": "0'), "another encoder"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, file, change, message):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_folder(folder)
