"""A whole run: prepare the calls, fit, export, then calibrate and measure the exported files."""

import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch

from callscope.analyses.purpose.rules import purpose_by_rules
from callscope.analyses.purpose.selection import Thresholds
from callscope.errors import InputError, ModelError
from callscope.models.bundle import load_folder, load_models
from callscope.models.manifest import MANIFEST_FILE, Manifest
from callscope_training.card import write_card
from callscope_training.corpus import Corpus
from callscope_training.evaluate import purpose_figures
from callscope_training.examples import make_example
from callscope_training.export import export
from callscope_training.fit import Pool, fit
from callscope_training.heads.base import Head
from callscope_training.heads.purpose import PurposeHead
from callscope_training.heads.redaction import RedactionHead
from callscope_training.heads.roles import RolesHead
from callscope_training.heads.salience import SalienceHead
from callscope_training.hyperparameters import Hyperparameters
from callscope_training.network import TurnEncoder
from callscope_training.rebalance import Balance
from callscope_training.thresholds import choose_thresholds, figures, score_call

log = logging.getLogger(__name__)

_FEWEST_CALLS = 8
_HELD_OUT_SHARE = 0.15


def hold_out(corpora: Sequence[Corpus], seed: int) -> tuple[list[Corpus], list[Corpus]]:
    """Set aside a share of the calls with purpose labels."""
    kept, held = [], []
    for corpus in corpora:
        labelled = [call for call in corpus.calls if call.labels.purpose_turns is not None]
        aside = random.Random(seed).sample(labelled, int(_HELD_OUT_SHARE * len(labelled)))
        held += aside
        taken = set(map(id, aside))
        kept.append(replace(corpus, calls=[call for call in corpus.calls if id(call) not in taken]))
    return kept, [Corpus("held out", held)] if held else []


def train(
    corpora: Sequence[Corpus],
    dev: Sequence[Corpus],
    settings: Hyperparameters,
    folder: Path,
    *,
    all_heads: bool = False,
) -> Manifest:
    """Write a model folder. With `all_heads`, roles, redaction and salience are learnt with the purpose."""
    if (folder / MANIFEST_FILE).exists():
        raise ModelError(f"{folder} already holds a model; choose another folder")
    pools = [_pool(corpus, all_heads) for corpus in corpora]
    usual_epoch = [example for pool in pools for example in pool.examples[: pool.per_epoch]]
    if (usable := sum(example.purpose_kind is not None for example in usual_epoch)) < _FEWEST_CALLS:
        raise InputError(
            f"only {usable} calls have a purpose, labelled or found by the rules; training needs {_FEWEST_CALLS} "
            "to run and several hundred to be of use"
        )
    torch.manual_seed(settings.seed)
    encoder = TurnEncoder(settings.encoder)
    heads: list[Head] = [PurposeHead(encoder.width, Balance(usual_epoch))]
    if all_heads:
        heads += [RolesHead(encoder.width), RedactionHead(encoder.width), SalienceHead(encoder.width)]

    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    fit(encoder, heads, pools, settings, checkpoint)
    manifest = export(encoder, heads, folder, {c.name: len(p.examples) for c, p in zip(corpora, pools, strict=True)})
    if not any(line.start is not None for call in usual_epoch if not call.is_bootstrapped for line in call.lines):
        manifest.simulated_inputs = ["times"]
    if all_heads:
        dev = [replace(corpus, model=folder) for corpus in dev]
    calibrate_purpose(manifest, dev, folder, compare=not all_heads)
    manifest.write(folder)
    write_card(manifest, settings, folder)
    checkpoint.unlink()
    return manifest


def _pool(corpus: Corpus, all_heads: bool) -> Pool:
    examples = [make_example(call, prepared) for call, prepared in corpus.prepared]
    bootstrapped = sum(example.has_purpose_labels and example.is_bootstrapped for example in examples)
    labelled = sum(not example.is_bootstrapped for example in examples)
    log.info("%s: %d calls, %d labelled, %d labelled by rules", corpus.name, len(examples), labelled, bootstrapped)
    examples = [example for example in examples if all_heads or example.has_purpose_labels]
    return Pool(examples, min(corpus.calls_per_epoch or len(examples), len(examples)))


def calibrate_purpose(manifest: Manifest, dev: Sequence[Corpus], folder: Path, *, compare: bool) -> None:
    head, shipped = load_folder(folder)["purpose"], load_models()["purpose"]
    calls = {
        corpus.name: labelled
        for corpus in dev
        if (
            labelled := [
                (prepared.turns, call.direction, call.labels.purpose_turns)
                for call, prepared in corpus.prepared
                if call.labels.purpose_turns is not None
            ]
        )
    }
    scored = {name: [score_call(*call, head) for call in labelled] for name, labelled in calls.items()}
    thresholds = choose_thresholds(list(scored.values()))
    entry = manifest.heads["purpose"]
    entry.settings = asdict(thresholds)
    for name, labelled in calls.items():
        by_rules = [purpose_by_rules(turns, direction) for turns, direction, _ in labelled]
        measured = figures(scored[name], thresholds)
        measured["f1 of the rules"] = purpose_figures([right for *_, right in labelled], by_rules)["f1"]
        if compare:
            before = [score_call(*call, shipped) for call in labelled]
            measured["f1 of the shipped model"] = figures(before, Thresholds(**shipped.manifest.settings))["f1"]
        entry.metrics |= {f"{name}: {figure}": round(value, 3) for figure, value in measured.items()}
