"""The purpose paper's scoring step: DistilBERT in torch, one candidate turn at a time."""

import torch
from transformers import AutoModel, AutoTokenizer, logging

from benchmarks.calls import Document
from benchmarks.speed.measuring import timed
from callscope_training.network import ENCODERS

NAME, REVISION = ENCODERS["distilbert"]


class PapersStep:
    def __init__(self) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained(NAME, revision=REVISION)
        self._model = AutoModel.from_pretrained(NAME, revision=REVISION).eval()

    def time(self, call: Document) -> dict[int, float]:
        """Milliseconds by turn. Candidates lie within 30 utterances and 180 seconds, and have 4 to 150 words."""
        return {
            index: timed(self._score, turn["text"])
            for index, turn in enumerate(call["turns"][:30])
            if 4 <= len(turn["text"].split()) <= 150 and (turn.get("start") or 0) <= 180
        }

    @torch.inference_mode()
    def _score(self, text: str) -> None:
        self._model(self._tokenizer(text, truncation=True, max_length=150, return_tensors="pt").input_ids)
