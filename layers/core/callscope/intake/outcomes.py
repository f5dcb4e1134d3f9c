"""Accounts for every file."""

from collections import Counter
from collections.abc import Iterable, Iterator

from callscope.intake.ledger import Ledger, Recorded
from callscope.intake.naming import shown_source
from callscope.intake.records import FileOutcome, StoredCall, StoredFacts
from callscope.intake.sources import SourceFile, fingerprint
from callscope.intake.submissions import Submission
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.store import Store

_MOST_REASONS = 50


def blank_outcome(file: SourceFile, settings: Settings, piece: int = 0, pieces: int = 1) -> FileOutcome:
    return FileOutcome(
        file=fingerprint(file.location),
        source=shown_source(file, settings),
        version=file.version,
        arrived_at=file.arrived_at,
        piece=piece,
        pieces=pieces,
    )


def record_file(
    submissions: Iterable[Submission], outcome: FileOutcome, ledger: Ledger, store: Store
) -> Iterator[Recorded | NotAnalyzed]:
    """Store a file's submissions as they come, and then its outcome."""
    counts: Counter[str] = Counter()
    reasons = []
    for submission in submissions:
        if isinstance(submission, StoredCall):
            counts["analyzed"] += 1
            yield ledger.record_call(submission)
        elif isinstance(submission, StoredFacts):
            counts["contact_records"] += 1
            ledger.record_facts(submission)
        else:
            counts[submission.status] += 1
            if counts[submission.status] <= _MOST_REASONS:
                reasons.append(submission.reason)
            yield submission
    if records := counts["contact_records"]:
        reasons.append(f"no speech, but facts for {records:,} call{'s' * (records > 1)}, joined by id")
        yield NotAnalyzed(source=outcome.source, status="skipped", reason=reasons[-1])
    store.put_outcome(outcome.model_copy(update={**counts, "reasons": reasons}))
