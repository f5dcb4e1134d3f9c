import json

import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import (
    BertConfig,
    BertModel,
    DistilBertConfig,
    DistilBertModel,
    ElectraConfig,
    ElectraModel,
    PreTrainedTokenizerFast,
)

from tests.support import ROOT


@pytest.fixture(scope="session")
def written_calls():
    return [json.loads(line) for line in (ROOT / "training/data/train.jsonl").read_text().splitlines()[:1400:25]]


@pytest.fixture(scope="session")
def miniatures(tmp_path_factory, written_calls):
    """Untrained encoders of three families, as folders."""
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(
        vocab_size=1500, special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]"], show_progress=False
    )
    tokenizer.train_from_iterator((turn["text"] for call in written_calls for turn in call["turns"]), trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    encoders = {
        "bert": BertModel(BertConfig(vocab_size=1500, **sizes)),
        "distilbert": DistilBertModel(DistilBertConfig(vocab_size=1500, dim=32, n_layers=1, n_heads=2, hidden_dim=64)),
        "electra": ElectraModel(ElectraConfig(vocab_size=1500, **sizes)),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in encoders}
    for name, encoder in encoders.items():
        encoder.save_pretrained(folders[name])
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]").save_pretrained(folders[name])
    return folders
