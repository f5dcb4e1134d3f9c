"""Fetches a file from the setup bucket, and accounts for it. One that is refused raises an alert."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from callscope import limits
from callscope.errors import InputError, NothingToAnalyzeError
from callscope.intake.outcomes import blank_outcome
from callscope.intake.sources import SourceFile
from callscope.intake.work import Work
from callscope.stores.cloud.arrivals import Arrivals, file_for
from callscope.stores.store import Store
from callscope_functions.environment import StoreVariables
from callscope_functions.telemetry import alert

Changes = dict[str, Any]


def receive(work: Work, variables: StoreVariables, store: Store, use: Callable[[SourceFile, str], Changes]) -> None:
    """`use` is given the file and its ETag, and says what to record of it."""
    if work.key.endswith("/"):  # The console's stand-in for a folder.
        return
    with tempfile.TemporaryDirectory() as folder:
        file = file_for(work, Path(folder, "object"))
        outcome = blank_outcome(file, variables.settings(), work.piece)
        try:
            if (fetched := Arrivals().fetch(work, file, limits.SHEET_BYTES)) is None:
                return
            changes = use(*fetched)
        except NothingToAnalyzeError as error:
            changes = {"skipped": 1, "reasons": [str(error)]}
        except InputError as error:
            changes = {"rejected": 1, "reasons": str(error).split("\n")}
            alert(variables.stack_name, "Upload rejected", source=outcome.source, reasons=changes["reasons"])
        store.put_outcome(outcome.model_copy(update=changes))
