"""The steps of the retraining workflow, all but the training job itself."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import BaseModel

from callscope.errors import ModelError
from callscope.feedback import model_versions
from callscope.feedback.trials import FEWEST_CALLS, Subject, split, teaches, try_out
from callscope.intake.sources import fingerprint
from callscope.models.layers import copy_onto
from callscope.pipeline import Pipeline
from callscope.sagemaker.jobs import LAST_TRAINED, Job, TrainingSetup, copy_for_training
from callscope.settings import Settings
from callscope.stores.cloud.model_files import MODELS
from callscope.stores.local.store import LocalStore
from callscope.stores.store import customisation_of, promoted_model
from callscope_functions.current import CurrentPipeline
from callscope_functions.environment import RetrainingVariables
from callscope_functions.telemetry import alert, failing_discreetly, logger, metrics

_MOST_CALLS = 20_000

Thing = TypeVar("Thing")


class Run(BaseModel):
    """The workflow's state. It holds no call text, since executions are logged."""

    model: Subject
    scheduled: bool = False
    job: Job | None = None
    request: dict[str, Any] | None = None
    is_better: bool = False
    version: str | None = None
    reason: str = ""
    error: dict[str, str | None] | None = None


class Steps:
    def __init__(self, context: LambdaContext, scratch: Path) -> None:
        self._variables, self._context, self._scratch = RetrainingVariables.read(), context, scratch
        self._store = self._variables.store()
        self._bucket = self._store.bucket

    def prepare(self, run: Run) -> None:
        """Leaves `request` empty if there is too little to train on."""
        held = customisation_of(self._store)
        scanned = self._within(0.4, self._store.results(with_turns=False))
        dated = [(str(one.started_at), one.id) for one in scanned if teaches(one, run.model, held.scorecards)]
        ids = [call_id for _, call_id in sorted(dated, reverse=True)[:_MOST_CALLS]]
        marks = list(map(fingerprint, ids))
        new = len(set(marks) - set(json.loads(self._bucket.read(LAST_TRAINED + run.model) or "[]")))
        if len(ids) < FEWEST_CALLS or (run.scheduled and new < self._variables.retrain_least_new):
            run.reason = f"too few calls have feedback to learn from: {len(ids):,}, of which {new:,} are new"
            return
        run.job = job = Job.new(run.model)
        copy_for_training(self._store, filter(None, map(self._store.get_call, self._within(0.8, ids))), self._scratch)
        channels = {"store": job.key("data/store/")} | ({"model": f"{MODELS}{held.promoted}/"} if held.promoted else {})
        self._bucket.upload(self._scratch, channels["store"])
        self._bucket.write(job.key("calls.json"), json.dumps(marks))
        setup = TrainingSetup.model_validate_json(self._variables.training_setup)
        run.request = job.request(setup, self._variables.training_code, channels, {})

    def evaluate(self, run: Run) -> None:
        """Sets the new model against the one now in use, on the calls that the job held out."""
        trained, whole, data = (self._scratch / name for name in ("trained", "whole", "data"))
        in_use = CurrentPipeline(self._variables.settings(), self._store)()
        try:
            if not run.job or not run.job.fetch_model(self._bucket, trained):
                run.reason = "the job found the new model no better"
                return
            copy_onto(trained, in_use.settings.model, whole)
            model_versions.check_model(whole)
        except ModelError as error:
            run.reason = f"the new model was refused: {error}"
            return
        self._bucket.download(run.job.key("data/store/"), data)
        with LocalStore(data) as copy:
            _, held_out = split(copy.results(), run.model, customisation_of(copy).scorecards)
        new = Pipeline(Settings(model=whole), in_use.customisation)
        trial = try_out(new, in_use, self._within(0.7, held_out[::-1]), run.model)
        run.reason, run.is_better = str(trial), trial.is_better

    def promote(self, run: Run) -> None:
        """Its other heads are taken only now, as another run may have promoted a model meanwhile."""
        if run.job:
            run.job.fetch_model(self._bucket, self._scratch)
        base = promoted_model(self._store) or self._variables.settings().model
        run.version = model_versions.add_version(self._store, self._scratch, base, f"{run.model}: {run.reason}").id
        model_versions.promote(self._store, run.version)
        self._finish(run, "Model promoted")

    def keep(self, run: Run) -> None:
        self._finish(run, "Model kept")

    def give_up(self, run: Run) -> None:
        """The calls still count as new, so the next scheduled run tries again."""
        run.reason = f"{(run.error or {}).get('Error')}; the workflow's history and the job's log say more"
        self._alert(run, "Retraining failed")
        if run.job:
            self._bucket.clear(run.job.key())

    def _finish(self, run: Run, kind: str) -> None:
        if run.job:
            if marks := self._bucket.read(run.job.key("calls.json")):
                self._bucket.write(LAST_TRAINED + run.model, marks)
            self._bucket.clear(run.job.key())
        if run.job or not run.scheduled:
            self._alert(run, kind)

    def _alert(self, run: Run, kind: str) -> None:
        detail = run.model_dump(include={"model", "version", "reason"})
        alert(self._variables.stack_name, kind, job=run.job and run.job.name, **detail)

    def _within(self, share: float, things: Iterable[Thing]) -> Iterator[Thing]:
        """As many as fit in that share of the time that is left."""
        stop_at = (1 - share) * self._context.get_remaining_time_in_millis()
        return takewhile(lambda _: self._context.get_remaining_time_in_millis() > stop_at, things)


@logger.inject_lambda_context(clear_state=True)
@metrics.log_metrics
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    with failing_discreetly(step=event["step"]), tempfile.TemporaryDirectory() as scratch:
        run = Run.model_validate(event["run"])
        getattr(Steps(context, Path(scratch)), event["step"])(run)
        return run.model_dump(exclude_none=True)
