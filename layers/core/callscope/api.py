"""The two functions that most programs need."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from callscope.calls import Call
from callscope.errors import InputError, describe
from callscope.intake.naming import shown_source
from callscope.intake.reading import read_file
from callscope.intake.records import StoredCall
from callscope.intake.sources import local_file
from callscope.intake.submissions import submit
from callscope.pipeline import Pipeline
from callscope.readers.entries import as_call
from callscope.results import NotAnalyzed, Result
from callscope.settings import Settings

_pipeline_for = lru_cache(maxsize=4)(Pipeline)


def analyze(call: Call | Mapping[str, Any], settings: Settings | None = None) -> Result:
    """Analyse one call in the native format. Raises `InputError` or `NothingToAnalyzeError`."""
    pipeline = _pipeline_for(settings)
    try:
        return pipeline.analyze(call if isinstance(call, Call) else as_call(dict(call), pipeline.settings.date_order))
    except ValidationError as error:
        raise InputError(describe(error)) from None


def analyze_file(path: str | PathLike[str], settings: Settings | None = None) -> Iterator[Result | NotAnalyzed]:
    """A result for each call in a file of any format, and a reason for whatever gave none. Stores nothing."""
    pipeline, file = _pipeline_for(settings), local_file(Path(path))
    for place, reading in read_file(file, pipeline.settings):
        submission = submit(file, place, reading, pipeline)
        if isinstance(submission, StoredCall):
            yield submission.result
        elif isinstance(submission, NotAnalyzed):
            yield submission
        else:
            source = shown_source(file, pipeline.settings)
            yield NotAnalyzed(source=source, status="skipped", reason="a contact record, which only a store can join")
