"""`callscope-train`."""

import json
import logging
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import make_app, reporting_errors
from callscope.errors import CallscopeError
from callscope_training.hyperparameters import Hyperparameters

app = make_app("Train Callscope's models on your own calls.")

Out = Annotated[Path, typer.Option("--out", "-o", file_okay=False, help="A new folder for the model.")]
Corpora = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of public corpora.")]
Data = Annotated[Path, typer.Option(exists=True, file_okay=False, help="The project's own calls and labels.")]
_USUAL = Hyperparameters()


@app.callback()
def start() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("callscope_training").setLevel(logging.INFO)


def _need_extra() -> None:
    if missing := [name for name in ("torch", "transformers", "onnx", "faker") if not find_spec(name)]:
        raise CallscopeError(f"training needs {', '.join(missing)}: run `pip install '.[train]'` in the checkout")


@app.command()
@reporting_errors
def purpose(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Transcripts or folders, labelled or not.")],
    out: Out,
    dev: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, help="Labelled calls to calibrate and measure on. Default: 15% of the labelled calls."
        ),
    ] = None,
    encoder: Annotated[str, typer.Option(help="minilm, distilbert, a Hugging Face name or a folder.")] = _USUAL.encoder,
    epochs: Annotated[int, typer.Option(min=1)] = _USUAL.epochs,
    learning_rate: Annotated[float, typer.Option(min=0)] = _USUAL.learning_rate,
    seed: int = _USUAL.seed,
) -> None:
    """Fine-tune a purpose model. The rules label any calls that you have not."""
    _need_extra()
    from callscope_training.card import CARD_FILE
    from callscope_training.corpus import load_corpus
    from callscope_training.train import hold_out, train

    corpora = [load_corpus(path) for path in paths]
    corpora, held = (corpora, [load_corpus(path) for path in dev]) if dev else hold_out(corpora, seed)
    settings = Hyperparameters(encoder=encoder, epochs=epochs, learning_rate=learning_rate, seed=seed)
    metrics = train(corpora, held, settings, out).heads["purpose"].metrics
    for name, value in metrics.items():
        typer.echo(f"{name}: {value}")
    if not metrics:
        typer.echo("No labelled calls were held out, so this model has not been compared with the shipped one.")
    typer.echo(f"See {out / CARD_FILE}. To use the model: callscope analyze --model {out} PATH")


@app.command()
@reporting_errors
def shipped(corpora: Corpora, out: Out, data: Data = Path("training/data")) -> None:
    """Rebuild the models that come with Callscope."""
    _need_extra()
    from callscope_training.shipped import Recipe

    Recipe(corpora, data).train(out)


@app.command()
@reporting_errors
def cross_validate(
    corpora: Corpora,
    data: Data = Path("training/data"),
    folds: Annotated[int, typer.Option(min=2)] = 3,
    epochs: Annotated[int, typer.Option(min=1)] = 4,
) -> None:
    """Cross-validate the shipped recipe's purpose model on the `spoken` corpus."""
    _need_extra()
    from callscope_training.shipped import Recipe

    typer.echo(json.dumps(Recipe(corpora, data).cross_validate(folds, epochs)))
