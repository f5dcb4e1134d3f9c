"""A file to be analysed, wherever it came from."""

import hashlib
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path


def fingerprint(*parts: str | None) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def as_version(number: int) -> str:
    """Versions are compared as text."""
    return f"{number:040x}"


@dataclass(frozen=True)
class SourceFile:
    path: Path
    """Where its bytes are on this machine."""
    location: str
    """Its absolute path or S3 URI. This may name a customer, so only its fingerprint is stored."""
    source: str
    """The name that the user knows it by."""
    version: str
    """Greater for a later save of the same location."""
    arrived_at: datetime
    metadata: Mapping[str, str] = field(default_factory=dict)


def local_file(path: Path) -> SourceFile:
    try:
        modified = path.stat().st_mtime
    except OSError:
        modified = 0  # Opening it will say what is wrong.
    return SourceFile(
        path=path,
        location=Path(os.path.realpath(path)).as_posix(),
        source=os.fsencode(path).decode(errors="replace"),
        version=as_version(time.time_ns()),
        arrived_at=datetime.fromtimestamp(int(modified), UTC),
    )


def find_files(paths: Iterable[Path], leave_out: Collection[Path] = ()) -> Iterator[SourceFile]:
    """Each file once, in name order. Hidden folders and the paths in `leave_out` are passed over."""
    seen = {os.path.realpath(path) for path in leave_out}
    # A folder's own files come in name order, so its latest stands for all before it and `seen` stays small.
    latest_in: dict[str, str] = {}
    pending: list[tuple[str | None, Iterator[Path]]] = [(None, iter(paths))]
    while pending:
        listed_in, rest = pending[-1]
        if (path := next(rest, None)) is None:
            pending.pop()
        elif (real := os.path.realpath(path)) in seen:
            continue
        elif (inside := _inside(path)) is not None:
            seen.add(real)
            pending.append((real, inside))
        else:
            folder, name = os.path.split(real)
            if (folder, name) == (listed_in, path.name):
                latest_in[folder] = name
            elif folder in latest_in and name <= latest_in[folder] and os.path.lexists(real):
                continue
            else:
                seen.add(real)
            yield local_file(path)


def _inside(folder: Path) -> Iterator[Path] | None:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - a Path for each would take several times the memory.
    except OSError:  # A file, or a folder that may not be read: opening it will tell.
        return None
    return (folder / name for name in names if not (name.startswith(".") and (folder / name).is_dir()))
