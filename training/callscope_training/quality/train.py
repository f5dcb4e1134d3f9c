"""A whole similarity run: fit the 2DTUnet, export it, and set it beside the plain U-Net and cosine similarity."""

import logging
from dataclasses import replace
from pathlib import Path

import torch

from callscope_training.hyperparameters import SimilaritySettings
from callscope_training.model_folder import ModelFolder
from callscope_training.quality.fitting import fit_similarity
from callscope_training.quality.material import Material
from callscope_training.quality.matrices import Matrices
from callscope_training.quality.measuring import WEIGHING, by_cosine, by_network, figures, threshold_for
from callscope_training.quality.network import SUMMARY_WIDTH

log = logging.getLogger(__name__)

# Small, so that what a centre's own pairs and reviews teach prevails.
_PLAIN_WEIGHT = 6.0


def add_similarity(
    folder: ModelFolder,
    train: Material,
    dev: Material,
    test: Material,
    matrices: Matrices,
    settings: SimilaritySettings,
    checkpoints: Path | None,
    plain_weight: float = _PLAIN_WEIGHT,
) -> dict[str, dict[str, float]]:
    """Returns each method's figures on `test`."""
    log.info("Training the 2DTUnet on %d pairs and %d items", len(train.pairs), len(train.groups))
    network = fit_similarity(train, dev, matrices, settings, plain_weight, checkpoints)
    log.info("Training the plain U-Net, to compare")
    plain = fit_similarity(train, dev, matrices, replace(settings, transformer=False), plain_weight, checkpoints)
    methods = {
        "2DTUnet": by_network(network, matrices),
        "U-Net": by_network(plain, matrices),
        "Cosine": by_cosine(matrices),
    }
    table = {name: figures(method, test) for name, method in methods.items()}
    threshold = threshold_for(methods["2DTUnet"], dev)

    rows, mean = matrices(train.texts[:1])
    inputs = {"rows": rows, "mean": mean, "others": torch.zeros(3, SUMMARY_WIDTH + network.width)}
    entry = folder.add("similarity", network, inputs, ["likeness", "summary"], matrices.encoder)
    entry.settings = {"threshold": threshold} | WEIGHING._asdict()
    entry.metrics = {f"{name}, {method}": round(value, 3) for method in table for name, value in table[method].items()}
    folder.save()
    return table
