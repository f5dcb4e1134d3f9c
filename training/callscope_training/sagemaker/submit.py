"""`callscope-train MODEL --sagemaker`: uploads the code and the data, follows the job, and fetches the model."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import typer
from botocore.exceptions import BotoCoreError, ClientError
from sagemaker.core.resources import TrainingJob
from sagemaker.core.utils.code_injection.codec import transform
from sagemaker.core.utils.exceptions import FailedStatusError

from callscope.cli.stores import open_store, reaching
from callscope.errors import CallscopeError, InputError
from callscope.feedback.trials import FEWEST_CALLS, Subject, teaches
from callscope.intake.sources import find_files
from callscope.models.layers import copy_onto
from callscope.models.manifest import refuse_if_taken
from callscope.sagemaker.archive import write_archive
from callscope.sagemaker.jobs import FOLDER_CHANNELS, Job, TrainingSetup, copy_for_training
from callscope.stores.cloud.dynamodb import stack_outputs
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.store import Store, customisation_of, promoted_model

_LOCAL_ONLY = ("out", "stack", "store", "checkpoints", "instance_type")


def submit(command: str, options: dict[str, Any]) -> None:
    out, stack, store, _, instance_type = (options.pop(name, None) for name in _LOCAL_ONLY)
    if out is None:
        raise CallscopeError("--sagemaker needs --out")
    refuse_if_taken(out)
    with reaching(stack or "Callscope"), tempfile.TemporaryDirectory() as scratch:
        setup = TrainingSetup.model_validate_json(*stack_outputs(stack or "Callscope", "TrainingSetup"))
        setup = setup.model_copy(update={"instance_type": instance_type or setup.instance_type})
        if not options.get("paths") and not options.get("pairs"):
            with open_store(store, stack) as opened:
                options |= _stored_data(opened, "quality" if command == "quality" else "satisfaction", options, scratch)
        job, bucket = Job.new(command), Bucket(setup.bucket)
        try:
            write_archive(code := Path(scratch, "code.tar.gz"))
            bucket.upload(code, job.key(code.name))
            channels = _upload_files(options, job, bucket)
            plain = {name: value for name, value in options.items() if name not in channels and value is not None}
            _follow(job.request(setup, bucket.uri(job.key(code.name)), channels, plain))
            is_written = job.fetch_model(bucket, out)
        except (BotoCoreError, ClientError):
            # Our connection or credentials may have lapsed while the job runs on, so its files are left to expire.
            typer.echo(f"If the job finishes, its model is at {bucket.uri(job.key('output/model.tar.gz'))}", err=True)
            raise
        except (CallscopeError, KeyboardInterrupt):
            bucket.clear(job.key())
            raise
        bucket.clear(job.key())
    typer.echo(
        f"The model is in {out}. To use it: callscope models promote {out}" + f" --stack {stack}" * bool(stack)
        if is_written
        else "The job wrote no model, because the new one was not better."
    )


def _stored_data(store: Store, subject: Subject, options: dict[str, Any], scratch: str) -> dict[str, Path]:
    cards = customisation_of(store).scorecards
    ids = [result.id for result in store.results(with_turns=False) if teaches(result, subject, cards)]
    if len(ids) < FEWEST_CALLS:
        raise InputError(f"{len(ids)} stored calls have feedback to learn {subject} from; a job needs {FEWEST_CALLS}")
    data = {"store": Path(scratch, "store")}
    copy_for_training(store, filter(None, map(store.get_call, ids)), data["store"])
    if base := options["model"] or promoted_model(store):
        copy_onto(base, None, data.setdefault("model", Path(scratch, "model")))
    return data


def _upload_files(options: dict[str, Any], job: Job, bucket: Bucket) -> dict[str, str]:
    """A channel for each option that names files."""
    channels: dict[str, str] = {}
    for name, given in options.items():
        key = job.key(f"data/{name}/")
        if name in FOLDER_CHANNELS and given and (isinstance(given, Path) or Path(given).is_dir()):
            if not Path(given).is_dir():
                raise InputError(f"{given} is not a folder")
            bucket.upload(Path(given), channels.setdefault(name, key))
        for at, path in enumerate(given if isinstance(given, list) else ()):
            for file in find_files([path]):  # As a local run would: hidden folders, such as a store, stay here.
                inside = (path.resolve().name / file.path.relative_to(path)).as_posix()
                bucket.upload(file.path, f"{channels.setdefault(name, key)}{at:05}/{inside}")
        if isinstance(given, list) and given and name not in channels:
            raise InputError(f"{given[0]} holds no files")
    return channels


def _follow(request: dict[str, Any]) -> None:
    logging.getLogger("sagemaker.core.resources").setLevel(logging.INFO)
    running = TrainingJob.create(**transform(request, "CreateTrainingJobRequest"))
    typer.echo(f"Started {request['TrainingJobName']}. Ctrl-C stops it.")
    try:
        running.wait(logs=True)
    except KeyboardInterrupt:
        running.stop()
        raise
    except FailedStatusError:
        raise CallscopeError(f"the job failed: {running.failure_reason}") from None
    if running.training_job_status != "Completed":
        raise CallscopeError("the job was stopped before it had finished")
