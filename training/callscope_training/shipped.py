"""The recipe for the models in the package."""

import json
import random
import tempfile
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from callscope.analyses.key_sentences.features import PRIOR
from callscope.analyses.purpose.selection import Thresholds, selector_for
from callscope.models.bundle import load_folder
from callscope.models.manifest import Manifest
from callscope_training.card import write_card
from callscope_training.corpus import Corpus, load_corpus
from callscope_training.evaluate import purpose_figures
from callscope_training.hyperparameters import Hyperparameters, SatisfactionSettings, SimilaritySettings
from callscope_training.model_folder import ModelFolder
from callscope_training.quality.conduct import calibrate_conduct
from callscope_training.quality.material import Material, background_in, general_groups, read_pairs
from callscope_training.quality.matrices import Matrices
from callscope_training.quality.train import add_similarity
from callscope_training.ranking_weights import RankedCall, agreement, describe_call, fit_speech_weights, fit_weights
from callscope_training.satisfaction.fitting import Lessons, TurnVectors
from callscope_training.satisfaction.rated import rated_in
from callscope_training.satisfaction.train import add_satisfaction, measure
from callscope_training.thresholds import score_call
from callscope_training.topics.material import Requests, read_patterns
from callscope_training.topics.train import SCHEDULE, add_attention
from callscope_training.train import train

SETTINGS = Hyperparameters(epochs=6, learning_rate=2e-4)
SATISFACTION, SIMILARITY = SatisfactionSettings(epochs=6), SimilaritySettings()
# More than in a centre's own model, since every item that this one meets is new to it.
_PLAIN_WEIGHT = 24.0


class Recipe:
    """`corpora` holds the public and `spoken` sets; `data` holds this project's own calls and labels."""

    def __init__(self, corpora: Path, data: Path) -> None:
        self._corpora, self._data = corpora, data
        self._labels: dict[str, dict[str, Any]] = defaultdict(dict)
        for labels in map(json.loads, (data / "labels.jsonl").read_text().splitlines()):
            self._labels[labels.pop("id")] |= labels

    def train(self, folder: Path, checkpoints: Path) -> None:
        corpora, dev = [self._load("spoken/train"), *self._others()], self._dev("spoken/dev")
        manifest = train(corpora, dev, SETTINGS, folder, checkpoints, all_heads=True, requests=self._requests())
        self.fit_ranking(manifest, folder)
        self.fit_scorers(ModelFolder(folder), checkpoints)

    def fit_scorers(self, folder: ModelFolder, checkpoints: Path) -> None:
        """What is learnt or calibrated on the finished, quantised encoder."""
        train, dev = (
            [replace(self._load(name), model=folder.path) for name in names]
            for names in (("spoken/train", "written/train", "abcd/train"), ("spoken/dev", "written/dev", "abcd/dev"))
        )
        train[-1] = replace(train[-1], calls=[call for call in train[-1].calls if call.labels.checks])
        calibrate_conduct(folder, dev)

        train_calls, dev_calls = ([call for corpus in split for call in rated_in(corpus)] for split in (train, dev))
        lessons = Lessons(train_calls, dev_calls, TurnVectors(), checkpoints)
        add_satisfaction(folder, lessons, folder.encoder, SATISFACTION)
        models = load_folder(folder.path)
        folder.manifest.heads["graph"].metrics = {
            f"{corpus.name}: {name} of the blend": round(value, 3)
            for corpus in dev[:2]
            for name, value in measure(models, rated_in(corpus), lessons.vectors).items()
        }

        self.fit_comparers(folder, train[:2], dev[:2], checkpoints)

    def fit_comparers(self, folder: ModelFolder, train: list[Corpus], dev: list[Corpus], checkpoints: Path) -> None:
        """The heads that compare one text with another. They come last, so the model card is written here."""
        reasons = self._requests() | read_patterns(self._data / "request_patterns.jsonl", random.Random(0))
        requests = Requests.gather(reasons, (call for corpus in train for call in corpus.calls))
        add_attention(folder, requests, SCHEDULE, checkpoints)
        folder.save({"written and banking77: reasons for calling": len(reasons)})

        learnt, held = self.similarity_material(train, dev)
        add_similarity(folder, learnt, held, held, Matrices(folder.encoder), SIMILARITY, checkpoints, _PLAIN_WEIGHT)
        folder.save({"written/behaviours": len(learnt.groups), "pairs-en/train": len(learnt.pairs)})
        parts = {"encoder": asdict(SETTINGS), "satisfaction": asdict(SATISFACTION), "similarity": asdict(SIMILARITY)}
        parts["meaning"] = SCHEDULE._asdict()
        settings = {f"{part}: {name}": value for part, one in parts.items() for name, value in one.items()}
        write_card(folder.manifest, settings, folder.path)

    def similarity_material(self, train: list[Corpus], dev: list[Corpus]) -> list[Material]:
        """None of the built-in items is in it, so they remain a fair test of a new item."""
        groups = dict(zip(("train", "dev"), general_groups(), strict=True))
        return [
            Material(
                read_pairs(self._corpora / f"pairs-en/{split}.jsonl.gz") if split == "train" else [],
                groups[split],
                background_in((call for corpus in corpora for call in corpus.prepared), random.Random(0)),
            )
            for split, corpora in (("train", train), ("dev", dev))
        ]

    def fit_ranking(self, manifest: Manifest, folder: Path) -> None:
        """Salience is weighed on calls that it has not seen, or it would be trusted too far."""
        models = load_folder(folder)

        def described(name: str) -> list[RankedCall]:
            calls = []
            for call, prepared in replace(self._load(name), model=folder).prepared:
                if (pickers := call.labels.key_turns) and all(pickers):
                    purpose = selector_for(models["purpose"], call.direction).follow(prepared.turns).purpose
                    calls.append(describe_call(prepared.turns, purpose, pickers, models["salience"]))
            return calls

        text = fit_weights(described("tweetsumm/train"), ("textrank", *PRIOR))
        phone_calls = described("spoken/dev") + described("written/dev")
        speech = fit_speech_weights(phone_calls, text)
        entry = manifest.heads["salience"]
        entry.settings = text | speech
        entry.metrics = {
            "tweetsumm/dev: key sentence f1": round(agreement(described("tweetsumm/dev"), text), 3),
            "spoken/dev and written/dev: key sentence f1": round(agreement(phone_calls, text, speech), 3),
            "the same without salience": round(agreement(phone_calls, text), 3),
        }
        manifest.write(folder)

    def cross_validate(self, folds: int, epochs: int) -> dict[str, float]:
        """Purpose figures over all of `spoken` train and dev, each call scored by a model that never saw it."""
        calls = [*self._load("spoken/train").calls, *self._load("spoken/dev").calls]
        random.Random(0).shuffle(calls)
        calls.sort(key=lambda call: bool(call.labels.purpose_turns))
        others, dev = self._others(), self._dev()
        right, found = [], []
        for fold in range(folds):
            rest = Corpus("spoken", [call for at, call in enumerate(calls) if at % folds != fold])
            with tempfile.TemporaryDirectory() as folder:
                train([rest, *others], dev, replace(SETTINGS, epochs=epochs), Path(folder), Path(folder))
                head = load_folder(Path(folder))["purpose"]
            for call, prepared in Corpus("fold", calls[fold::folds]).prepared:
                scored = score_call(prepared.turns, call.direction, call.labels.purpose_turns or [], head)
                right.append(scored.right)
                found.append(scored.choose(Thresholds(**head.manifest.settings)))
        return purpose_figures(right, found)

    def _others(self) -> list[Corpus]:
        chats = self._load("abcd/train")
        return [
            self._load("written/train"),
            replace(chats, calls=[c for c in chats.calls if c.labels.purpose_turns is not None], calls_per_epoch=330),
            self._load("multidogo/train", most=3000, per_epoch=350),
            self._load("star/train", most=800, per_epoch=80),
        ]

    def _requests(self) -> dict[str, list[str]]:
        groups = map(json.loads, (self._data / "requests.jsonl").read_text().splitlines())
        requests = defaultdict(list, {group["reason"]: group["texts"] for group in groups})
        for call in self._load("banking77/train", most=3000).calls:
            requests[f"banking77/{call.labels.topic}"].append(call.turns[0].text)
        return requests

    def _dev(self, *more: str) -> list[Corpus]:
        return [self._load(name, most=500) for name in (*more, "written/dev", "abcd/dev", "multidogo/dev")]

    def _load(self, name: str, most: int | None = None, per_epoch: int | None = None) -> Corpus:
        corpus, split = name.split("/")
        path = self._data / f"{split}.jsonl" if corpus == "written" else self._corpora / f"{name}.jsonl.gz"
        calls = load_corpus(path, self._labels).calls
        return Corpus(name, random.Random(0).sample(calls, most) if most and most < len(calls) else calls, per_epoch)
