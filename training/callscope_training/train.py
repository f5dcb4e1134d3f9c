"""A whole run: prepare the calls, fit, export, then calibrate and measure the exported files."""

import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch

from callscope.analyses.purpose.rules import purpose_by_rules
from callscope.analyses.purpose.selection import Thresholds
from callscope.errors import InputError
from callscope.models.bundle import load_folder, load_models
from callscope.models.manifest import Manifest, refuse_if_taken
from callscope_training.card import write_card
from callscope_training.corpus import Corpus
from callscope_training.evaluate import purpose_figures
from callscope_training.examples import make_example
from callscope_training.export import export
from callscope_training.fit import Pool, fit
from callscope_training.heads.base import Head, Task
from callscope_training.heads.conduct import ConductHead
from callscope_training.heads.feeling import FeelingTask
from callscope_training.heads.meaning import MeaningHead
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
    checkpoints: Path,
    *,
    all_heads: bool = False,
    requests: Mapping[str, Sequence[str]] | None = None,
) -> Manifest:
    """Write a model folder. With `all_heads`, every other task is learnt with the purpose.

    `requests` holds callers' requests by `trade/reason`, for the meaning head.
    """
    refuse_if_taken(folder)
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
    unexported: list[Task] = []
    if all_heads:
        heads += [kind(encoder.width) for kind in (RolesHead, RedactionHead, SalienceHead, ConductHead)]
        heads.append(_meaning_head(encoder, pools, requests or {}))
        unexported.append(FeelingTask(encoder.width))

    fit(encoder, [*heads, *unexported], pools, settings, checkpoints)
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {corpus.name: len(pool.examples) for corpus, pool in zip(corpora, pools, strict=True)}
    samples = [text for call in usual_epoch for line in call.lines for text in (line.text, line.said)]
    manifest = export(encoder, heads, folder, sizes, samples)
    if not any(line.start is not None for call in usual_epoch if not call.is_bootstrapped for line in call.lines):
        manifest.simulated_inputs = ["times"]
    if all_heads:
        dev = [replace(corpus, model=folder) for corpus in dev]
    calibrate_purpose(manifest, dev, folder, compare=not all_heads)
    manifest.write(folder)
    write_card(manifest, asdict(settings), folder)
    return manifest


def _pool(corpus: Corpus, all_heads: bool) -> Pool:
    examples = [make_example(call, prepared) for call, prepared in corpus.prepared]
    bootstrapped = sum(example.has_purpose_labels and example.is_bootstrapped for example in examples)
    labelled = sum(not example.is_bootstrapped for example in examples)
    log.info("%s: %d calls, %d labelled, %d labelled by rules", corpus.name, len(examples), labelled, bootstrapped)
    examples = [example for example in examples if all_heads or example.has_purpose_labels]
    return Pool(examples, min(corpus.calls_per_epoch or len(examples), len(examples)))


def _meaning_head(encoder: TurnEncoder, pools: Sequence[Pool], requests: Mapping[str, Sequence[str]]) -> MeaningHead:
    texts = {line.said for pool in pools for call in pool.examples for line in call.speech if len(line.words) > 3}
    ordered = sorted(texts.union(*requests.values()), key=lambda text: (len(text), text))
    with torch.no_grad():
        before = {
            text: encoded.vector.clone()
            for at in range(0, len(ordered), 1000)
            for text, encoded in encoder.eval().encode(ordered[at : at + 1000]).items()
        }
    return MeaningHead(encoder.width, before, requests)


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
