"""The model card, written by the run that made the model."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from callscope.models.manifest import Manifest
from callscope_training.hyperparameters import Hyperparameters

CARD_FILE = "MODEL_CARD.md"


def write_card(manifest: Manifest, settings: Hyperparameters, folder: Path) -> None:
    metrics = {
        f"{name}, {what}": value for name, head in manifest.heads.items() for what, value in head.metrics.items()
    }
    sections = [
        "# Model card",
        f"`{manifest.base_encoder}`, fine-tuned and quantised to int8, with these heads: "
        f"{', '.join(manifest.heads)}. It reads English contact-centre calls. "
        "Use it to understand and coach, not to judge a person automatically.",
        "## Training calls",
        _table("Source", "Calls", manifest.data),
        "Calls without purpose labels were labelled by the rule model."
        + (" Start times were simulated from word counts." if "times" in manifest.simulated_inputs else ""),
        "## Figures on development calls",
        "These calls were not trained on, but they chose the thresholds, so expect a little less on new ones."
        if metrics
        else "None: no labelled calls were held out. The default thresholds apply.",
        _table("Figure", "Value", metrics) if metrics else "",
        "## Settings",
        _table("Setting", "Value", asdict(settings) | {"encoder": manifest.base_encoder}),
    ]
    (folder / CARD_FILE).write_text("\n\n".join(filter(None, sections)) + "\n")


def _table(left: str, right: str, rows: Mapping[str, object]) -> str:
    return "\n".join([f"| {left} | {right} |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())])
