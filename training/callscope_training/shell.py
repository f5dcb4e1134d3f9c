"""The options that training commands share, and the switch that sends a command to SageMaker."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from callscope import extras
from callscope.errors import CallscopeError

Out = Annotated[Path, typer.Option("--out", "-o", file_okay=False, help="A new folder for the model.")]
Input = Annotated[
    Literal["encoder", "words"],
    typer.Option("--input", help="The shared encoder, or word vectors learnt from the calls."),
]
Checkpoints = Annotated[
    Path | None, typer.Option(file_okay=False, help="Where an interrupted run resumes from. Default: beside --out.")
]
OnSageMaker = Annotated[
    bool, typer.Option("--sagemaker", help="Train on SageMaker, through --stack (default: Callscope).")
]
InstanceType = Annotated[str | None, typer.Option(help="For --sagemaker. Default: the stack's training_instance.")]

_EXTRAS = {"train": ("torch", "transformers", "onnx", "faker", "gensim", "sklearn"), "sagemaker": ("sagemaker",)}


def files(description: str) -> Any:
    return typer.Option(exists=True, help=description)


def need_extra(extra: str) -> None:
    extras.need_extra(extra, _EXTRAS[extra], "this")


def here_or_on_sagemaker(command: Callable[..., None]) -> Callable[..., None]:
    """A job runs the very same function, with the same options."""

    @wraps(command)
    def run(**options: Any) -> None:
        if options.pop("sagemaker", False):
            need_extra("sagemaker")
            from callscope_training.sagemaker.submit import submit

            submit(command.__name__, options)
        elif options.get("instance_type"):
            raise CallscopeError("--instance-type goes with --sagemaker")
        else:
            need_extra("train")
            command(**options)

    return run
