"""Adds, promotes and rolls back the versions of a store's models."""

import math
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from callscope.analyses.meaning import meanings
from callscope.analyses.quality.similarity import Matcher
from callscope.calls import Call
from callscope.customisation import DEFAULT_MODEL, Customisation, ModelVersion
from callscope.errors import ModelError
from callscope.models.layers import copy_onto, version_of
from callscope.pipeline import Pipeline
from callscope.settings import Settings
from callscope.stores.store import Store, customisation_of

_TRIAL_LINES = ("good morning how can i help you today", "i was charged twice for my phone bill this month")
_TRIAL_CALL = Call.model_validate(
    {"language": "en", "turns": [{"speaker": f"spk_{at}", "text": text} for at, text in enumerate(_TRIAL_LINES)]}
)


def check_model(folder: Path) -> None:
    """Hashes show damage; only running every head shows one that does not fit its encoder."""
    try:
        pipeline = Pipeline(Settings(model=folder))
        satisfaction, matcher = pipeline.analyze(_TRIAL_CALL).satisfaction, Matcher(pipeline.models["similarity"])
        numbers = [
            matcher.strength(matcher.prepare(_TRIAL_LINES), matcher.head.encoder(_TRIAL_LINES[0])),
            meanings(_TRIAL_LINES, pipeline.models["meaning"]).sum(),
            *((satisfaction.raw.graph, satisfaction.raw.lstm) if satisfaction else ()),
        ]
    except ModelError:
        raise
    except Exception as error:  # onnxruntime's errors share no narrower class.
        raise ModelError(f"the model fails on a trial call: {str(error).splitlines()[0]}") from None
    if not all(map(math.isfinite, numbers)):
        raise ModelError("the model's scores for a trial call are not numbers")


def add_version(store: Store, folder: Path, base: Path | None, note: str) -> ModelVersion:
    """Heads that `folder` lacks are taken from `base`, so that one new model never undoes another."""
    with tempfile.TemporaryDirectory() as scratch:
        heads = copy_onto(folder, base, whole := Path(scratch))
        check_model(whole)
        version = ModelVersion(id=version_of(whole), added_at=datetime.now(UTC), heads=list(heads), note=note)
        store.put_model(version.id, whole)
    if known := next((one for one in customisation_of(store).model_versions if one.id == version.id), None):
        return known
    store.put_document(f"models/versions/{version.id}", Customisation(model_versions=[version]).as_document())
    return version


def promote(store: Store, version: str) -> None:
    held = customisation_of(store)
    if version not in (DEFAULT_MODEL, *(one.id for one in held.model_versions)):
        raise ModelError(f"{version} is neither a folder nor a version; `callscope models list` shows the versions")
    if version != (held.promoted or DEFAULT_MODEL):
        _put_in_use(store, [*held.promotions, version])


def roll_back(store: Store) -> str:
    """Returns the version that is in use again."""
    if not (promotions := customisation_of(store).promotions):
        raise ModelError("no promotion is left to roll back; `callscope models list` shows the version in use")
    return _put_in_use(store, promotions[:-1])


def _put_in_use(store: Store, promotions: list[str]) -> str:
    history = Customisation(promotions=promotions)
    if history.promoted:
        check_model(store.model_folder(history.promoted))  # The stored copy, as the functions will read it.
    store.put_document("models/promotions", history.as_document())
    return history.promoted or DEFAULT_MODEL
