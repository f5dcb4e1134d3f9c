"""Checks a local store and the models that it uses."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from callscope import limits
from callscope.calls import Call
from callscope.errors import CallscopeError
from callscope.operations.findings import Finding, Verdict, judge_files, judge_sample, sample_call
from callscope.pipeline import Pipeline
from callscope.settings import Settings
from callscope.stores.local.store import DATABASE_FILE, LocalStore
from callscope.stores.store import customisation_of, promoted_model

_LEAST_FREE_BYTES = 200 * limits.MIB


def examine_local(folder: Path) -> Iterator[Finding]:
    """Nothing is stored, and a store that is not there is not made."""
    checks: dict[str, Callable[[Path], Verdict]] = {"Store": _store, "Disk": _disk, "Sample call": _sample}
    for name, check in (checks | ({"Files": _files} if _exists(folder) else {})).items():
        try:
            status, detail = check(folder)
        except CallscopeError as error:
            status, detail = "problem", str(error)
        yield Finding(check=name, status=status, detail=detail)


def _exists(folder: Path) -> bool:
    return (folder / DATABASE_FILE).exists()


def _store(folder: Path) -> Verdict:
    if not _exists(folder):
        return "ok", f"none yet; `callscope analyze` makes it in {folder}"
    with LocalStore(folder) as store:
        if store.is_sound():
            return "ok", f"{folder} opens and is whole"
    return "problem", f"{folder / DATABASE_FILE} is damaged; restore it, or analyse the transcripts into a new store"


def _disk(folder: Path) -> Verdict:
    free = shutil.disk_usage(next(filter(Path.exists, (folder.absolute(), *folder.absolute().parents)))).free
    return "ok" if free > _LEAST_FREE_BYTES else "problem", f"{free // limits.MIB:,} MiB free"


def _sample(folder: Path) -> Verdict:
    if _exists(folder):
        with LocalStore(folder) as store:
            held = customisation_of(store)
            pipeline = Pipeline(Settings(model=promoted_model(store, held)), held)
    else:
        pipeline = Pipeline()
    return judge_sample(pipeline.analyze(Call.model_validate(sample_call("sample"))))


def _files(folder: Path) -> Verdict:
    with LocalStore(folder) as store:
        return judge_files(store.outcomes())
