"""`callscope redrive`."""

from collections import Counter
from pathlib import Path

from callscope.cli.analyze import outcomes_of
from callscope.cli.stores import reaching
from callscope.intake.sources import fingerprint, local_file
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.local.store import LocalStore


def redrive_stack(stack: str, *, dry_run: bool) -> dict[str, int]:
    with reaching(stack):
        from callscope.operations.dead_letters import redrive

        return {str(kind): count for kind, count in redrive(stack, dry_run=dry_run).items()}


def redrive_local(folder: Path, settings: Settings, *, dry_run: bool) -> dict[str, int]:
    with LocalStore(folder, create=False) as store:
        rejected = {Path(one.source): one.file for one in store.outcomes() if one.rejected}
    # A source is as it was typed, so from another folder it could name another file.
    paths = [
        path for path, file in rejected.items() if path.is_file() and fingerprint(local_file(path).location) == file
    ]
    outcomes = outcomes_of(paths, folder, settings, None) if paths and not dry_run else ()
    again = {one.source for one in outcomes if isinstance(one, NotAnalyzed) and one.status == "rejected"}
    return +Counter({"files": len(paths), "rejected again": len(again), "no longer there": len(rejected) - len(paths)})
