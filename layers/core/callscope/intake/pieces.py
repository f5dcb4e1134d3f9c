"""Divides a file of many calls so that no piece outlasts a Lambda invocation."""

from collections.abc import Sequence

from callscope import limits
from callscope.intake.sources import SourceFile
from callscope.readers.files import file_entries
from callscope.settings import Settings

# Storing a call takes about as long as analysing this many bytes of it.
_BYTES_PER_ENTRY = 10_000
_PIECE_BYTES = limits.MIB
# Each piece reads the file again to find its entries, so their number is bounded.
MOST_PIECES = 256


def plan_pieces(file: SourceFile, settings: Settings) -> list[slice]:
    """The same file always divides the same way, so a retry repeats no call under another piece."""
    try:
        sizes = [entry.size for entry in file_entries(file.path, file.location, settings.date_order)]
    except Exception:
        sizes = []  # Reading it as one piece will record the reason.
    return divide(sizes)


def divide(sizes: Sequence[int]) -> list[slice]:
    full = max(_PIECE_BYTES, (sum(sizes) + _BYTES_PER_ENTRY * len(sizes)) / MOST_PIECES)
    starts, load = [0], 0
    for at, size in enumerate(sizes):
        if load >= full:
            starts.append(at)
            load = 0
        load += size + _BYTES_PER_ENTRY
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], None], strict=True)]
