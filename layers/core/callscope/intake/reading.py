"""Reads a file so that every failure becomes a reason, and one entry's failure costs no other."""

from collections.abc import Iterator
from itertools import islice

from pydantic import ValidationError

from callscope.errors import InputError, NothingToAnalyzeError, describe
from callscope.intake.naming import shown_source
from callscope.intake.sources import SourceFile
from callscope.readers.entries import Reading
from callscope.readers.files import file_entries
from callscope.results import NotAnalyzed
from callscope.settings import Settings

EVERYTHING = slice(0, None)


def read_file(
    file: SourceFile, settings: Settings, part: slice = EVERYTHING
) -> Iterator[tuple[str | None, Reading | NotAnalyzed]]:
    """Each entry in `part`, with its place in the file. There is always at least one."""
    is_empty = True
    try:
        for entry in islice(file_entries(file.path, file.location, settings.date_order), part.start, part.stop):
            is_empty = False
            try:
                reading: Reading | NotAnalyzed = entry.read()
            except Exception as error:
                reading = not_analyzed(error, file, entry.place, settings)
            yield entry.place, reading
        if is_empty:
            raise NothingToAnalyzeError("the file holds no calls")
    except Exception as error:
        yield None, not_analyzed(error, file, None, settings)


def not_analyzed(error: Exception, file: SourceFile, place: str | None, settings: Settings) -> NotAnalyzed:
    if isinstance(error, ValidationError):
        cause = describe(error)
    elif isinstance(error, InputError | NothingToAnalyzeError):
        cause = str(error)
    else:
        # Trying again would fail again, and an unforeseen message might quote the call.
        cause = f"Callscope failed on this input ({type(error).__name__}); please report it"
    source = shown_source(file, settings)
    return NotAnalyzed(
        source=source,
        status="skipped" if isinstance(error, NothingToAnalyzeError) else "rejected",
        reason=placed_reason(source, place, cause),
    )


def placed_reason(source: str, place: str | None, cause: str) -> str:
    return ": ".join(filter(None, (source.rpartition("/")[2], place, cause)))
