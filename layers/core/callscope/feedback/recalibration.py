"""Moves predicted satisfaction onto a centre's own surveys. It needs only the stored raw scores."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from callscope.analyses.satisfaction.predict import on_scale
from callscope.customisation import Customisation, calibration_key
from callscope.errors import CallscopeError
from callscope.feedback.agreement import DECIDING_FIGURE, hold_out, rating_figures
from callscope.intake.ledger import revise
from callscope.models.calibration import Calibration
from callscope.results import Result, Satisfaction
from callscope.stores.store import Store, customisation_of

FEWEST_SURVEYS = 100
_HELD_OUT_SHARE = 0.3


class _Surveyed(NamedTuple):
    id: str
    started_at: datetime | None
    predicted: Satisfaction
    answered: float
    key: str


class Recalibration(NamedTuple):
    surveys: int
    held_out: int
    before: dict[str, float]
    after: dict[str, float]
    adopted: bool
    rescored: int


def recalibrate(store: Store) -> Recalibration:
    """Fits on the earlier surveys and compares on the latest. If that wins, all of them give the one kept."""
    calls = _surveyed(store.results(with_turns=False))
    earlier, latest = hold_out(calls, _HELD_OUT_SHARE)
    answers, raws = [call.answered for call in latest], [call.predicted.raw for call in latest]
    before = rating_figures([call.predicted.score for call in latest], answers)
    trial = _fit(earlier).score([raw.graph for raw in raws], [raw.lstm for raw in raws])
    after = rating_figures(trial.round(1), answers)
    if after[DECIDING_FIGURE] >= before[DECIDING_FIGURE] or _is_in_use(calibration := _fit(calls), store):
        return Recalibration(len(calls), len(latest), before, after, adopted=False, rescored=0)

    key = calls[0].key
    store.put_document(f"calibrations/{key}", Customisation(calibrations={key: calibration}).as_document())

    def rescaled(result: Result) -> Result:
        if (old := result.satisfaction) is None or calibration_key(result.models) != key:
            return result
        new = on_scale(old.raw, old.turns, calibration, result.turns)
        models = result.models | {"calibration": calibration.version}
        return result.model_copy(update={"satisfaction": new, "models": models})

    ids = [one.id for one in store.results(with_turns=False) if one.satisfaction and calibration_key(one.models) == key]
    for call_id in ids:
        revise(store, call_id, rescaled)
    return Recalibration(len(calls), len(latest), before, after, adopted=True, rescored=len(ids))


def _is_in_use(calibration: Calibration, store: Store) -> bool:
    return calibration in customisation_of(store).calibrations.values()


def _surveyed(results: Iterable[Result]) -> list[_Surveyed]:
    calls, unscored = [], 0
    for result in results:
        if result.survey and result.satisfaction:
            started_at = None if result.started_at_is_arrival else result.started_at
            key = calibration_key(result.models)
            calls.append(_Surveyed(result.id, started_at, result.satisfaction, result.survey.score, key))
        unscored += bool(result.survey) and "lstm" not in result.models and not result.is_waiting
    if unscored or len({call.key for call in calls}) > 1:
        raise CallscopeError("the surveyed calls were scored by different models; run `callscope rescore` first")
    if len(calls) < FEWEST_SURVEYS:
        raise CallscopeError(
            f"calibration needs {FEWEST_SURVEYS} calls with a survey and a prediction, and the store has {len(calls)}; "
            "add more with `callscope surveys import`"
        )
    return calls


def _fit(calls: Sequence[_Surveyed]) -> Calibration:
    raws = [call.predicted.raw for call in calls]
    return Calibration.fit([raw.graph for raw in raws], [raw.lstm for raw in raws], [call.answered for call in calls])
