import json
import random
from itertools import product

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from callscope import LocalStore
from callscope.analyses.quality.similarity import MATRIX_ROWS
from callscope.models.bundle import load_folder, load_models
from callscope.models.word_vectors import WordVectors
from callscope_training.cli import app
from callscope_training.model_folder import ModelFolder
from callscope_training.quality.command import from_store
from callscope_training.quality.network import SUMMARY_WIDTH, PlainCosine, SimilarityNetwork
from tests.support import ROOT, json_lines, native

# Model-written: what an agent may say, as an opening and an ending that combine freely.
CHINESE = {
    "refund": (
        ["我会为您", "我们马上给您", "现在就帮您", "这边给您"],
        ["办理退款", "退还费用", "把钱退回", "安排退费"],
    ),
    "repair": (
        ["明天上午", "今天下午", "周末", "稍后"],
        ["师傅上门维修", "工程师来修理", "派人检修线路", "技术员到家检查"],
    ),
    "survey": (
        ["请您稍后", "麻烦您", "欢迎您", "希望您"],
        ["对服务进行评价", "给我打分", "填写满意度调查", "留下宝贵意见"],
    ),
    "hours": (["营业厅", "门店", "网点", "柜台"], ["九点开门", "五点下班", "周日休息", "全天开放"]),
}
THINGS = "fee charge deposit postage fare ticket order repair booking premium".split()
CARD = """
name: 售后
items:
  - id: 退款
    examples: [我会为您办理退款, 现在就帮您退还费用, 这边给您把钱退回]
    weight: 3
  - id: 评价
    examples: [请您稍后对服务进行评价, 麻烦您给我打分, 欢迎您填写满意度调查]
  - id: 禁语
    words: [不关我的事]
    forbidden: yes
    auto_fail: yes
"""


def train(*arguments):
    return CliRunner().invoke(app, ["quality", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("transformer", [True, False])
def test_onnx_matches_torch_for_any_number_of_examples(tmp_path, transformer):
    plain = PlainCosine(6.0, torch.randn(8) / 8)
    network = SimilarityNetwork(torch.randn(SUMMARY_WIDTH, 8), torch.zeros(8), plain, transformer=transformer).eval()

    def sample(others):
        return {
            "rows": torch.randn(1, MATRIX_ROWS, 8),
            "mean": torch.randn(1, 8),
            "others": torch.randn(others, SUMMARY_WIDTH + 8) / 14,
        }

    with ModelFolder.building(tmp_path, "zh", with_encoder=False) as folder:
        folder.add("similarity", network, sample(3), ["likeness", "summary"], WordVectors(["一"], np.ones((1, 8))))
    for inputs in map(sample, (1, 40)):
        likeness, _ = load_folder(tmp_path)["similarity"].graph(**{name: one.numpy() for name, one in inputs.items()})
        assert np.allclose(likeness, network(**inputs)[0].detach(), atol=2e-3)


def test_a_chinese_scorecard_is_scored_end_to_end(cli, write, tmp_path):
    chance = random.Random(0)
    said = [(kind, "".join(parts)) for kind, halves in CHINESE.items() for parts in product(*halves)]
    pairs = [
        {"a": a, "b": b, "similarity": int(one == other)}
        for (one, a), (other, b) in chance.sample(list(product(said, said)), 900)
    ]
    answer = train(
        "--pairs",
        write("pairs.jsonl", json_lines(*pairs)),
        "--language",
        "zh-CN",
        "--steps",
        100,
        "--out",
        tmp_path / "zh",
    )
    assert [line.split("|")[1].strip() for line in answer.stdout.splitlines()[2:5]] == ["2DTUnet", "U-Net", "Cosine"]

    def scored(*lines):
        call = write(
            "call.json", native([("customer", "我的宽带坏了，麻烦您给我打分"), *(("agent", line) for line in lines)])
        )
        (result,) = cli(
            "analyze", call, "--model", tmp_path / "zh", "--scorecard", write("card.yaml", CARD), "--json"
        ).lines
        return result["quality"]["score"], [item["turn"] for item in result["quality"]["items"] if item["found"]]

    assert scored("营业厅九点开门，我们马上给您安排退费。", "希望您留下宝贵意见。") == (100, [1, 2])
    assert scored("我们马上给您安排退费。", "周末师傅上门维修。") == (80, [1])
    assert scored("我们不能给您办理退款。", "这不关我的事。") == (0, [2])


def test_training_from_labelled_calls_keeps_the_other_heads_of_the_model_in_use(write, tmp_path):
    calls = write("calls.jsonl", "\n".join((ROOT / "training/data/train.jsonl").read_text().splitlines()[::18]))
    with ModelFolder.building(base := tmp_path / "base", "en") as folder:
        folder.add("meaning", torch.nn.Linear(384, 4), {"input": torch.ones(2, 384)}, ["scores"], folder.encoder)
    answer = train(
        calls, ROOT / "docs/sample-scorecards/billing.yaml", "--steps", 10, "--model", base, "--out", tmp_path / "new"
    )
    assert "Average precision on items" in answer.stdout
    models, shipped = load_models(tmp_path / "new"), load_models()
    assert {name for name in models if models[name].version != shipped[name].version} == {"similarity", "meaning"}


def test_reviews_become_examples_and_counter_examples_and_decide_whether_the_model_is_kept(cli, write, tmp_path):
    card = "items: [{id: offer, examples: [i can offer you a refund, we will send you a voucher]}]"
    cli("scorecard", "use", write("card.yaml", card))
    said = {"pass": "i can offer you a refund of the {}", "fail": "we will send you a voucher for the {}"}
    rows = [(f"c{at}", verdict, thing) for at, (thing, verdict) in enumerate([*product(THINGS, said)] * 5)]
    calls = (
        native([("customer", "hello"), ("agent", said[verdict].format(thing))], id=name)
        for name, verdict, thing in rows
    )
    cli("analyze", write("calls.jsonl", json_lines(*calls)), "--workers", 1)
    options = ("--store", tmp_path / "store", "--out", tmp_path / "model", "--steps", 10)
    assert "0 English calls have a reviewer's verdict" in train(*options).stderr
    cli(
        "reviews",
        "import",
        write("r.csv", "call,offer\n" + "".join(f"{name},{verdict}\n" for name, verdict, _ in rows)),
    )

    with LocalStore(tmp_path / "store") as store:
        data = from_store(store, seed=0)
    own = data.train.groups[0]
    assert (len(data.reviewed), own.id) == (20, "offer")
    assert (
        {"refund" in text for text in own.examples[2:]}
        == {"voucher" in text for text in own.counter_examples}
        == {True}
    )
    printed = train(*options).stdout
    assert "on 20 held-out calls" in printed
    assert (tmp_path / "model").exists() == ("is better" in printed)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.jsonl", json.dumps({"a": "x", "b": "y", "similarity": 4}), "line 1: similarity"),
        ("p.csv", "A;B;Similarity\nx;y;0,5\n", "too little to train"),
        ("p.csv", "x,y,1\n", "holds no pairs"),
    ],
)
def test_unusable_pairs_are_explained(write, tmp_path, name, text, message):
    assert message in train("--pairs", write(name, text), "--out", tmp_path / "model").stderr
