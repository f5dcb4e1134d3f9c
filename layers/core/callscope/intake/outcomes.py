"""Accounts for every file."""

from collections import Counter
from collections.abc import Iterable, Iterator

from callscope.errors import NothingToAnalyzeError
from callscope.intake.ledger import Ledger, Recorded
from callscope.intake.naming import shown_source
from callscope.intake.reading import placed_reason
from callscope.intake.records import FileOutcome, StoredCall, StoredFacts
from callscope.intake.sources import SourceFile, fingerprint
from callscope.intake.submissions import Submission
from callscope.intake.tombstones import ERASED, nameless
from callscope.intake.work import Piece
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.store import Store

_MOST_REASONS = 50


def blank_outcome(file: SourceFile, settings: Settings, piece: Piece | None = None) -> FileOutcome:
    return FileOutcome(
        file=fingerprint(file.location),
        source=shown_source(file, settings),
        version=file.version,
        arrived_at=file.arrived_at,
        piece=piece.number if piece else 0,
        pieces=piece.of if piece else 1,
    )


def record_file(
    submissions: Iterable[Submission], outcome: FileOutcome, ledger: Ledger, store: Store
) -> Iterator[Recorded | NotAnalyzed]:
    """Store a file's submissions as they come, and then its outcome."""
    counts: Counter[str] = Counter()
    reasons = []
    for offered in submissions:
        submission = _recorded(offered, ledger) if isinstance(offered, StoredCall) else offered
        if isinstance(submission, Recorded):
            counts["analyzed"] += 1
            yield submission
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
    done = outcome.model_copy(update={**counts, "reasons": reasons})
    store.put_outcome(
        nameless(done) if counts.total() == 1 and reasons == [placed_reason(done.source, None, ERASED)] else done
    )


def _recorded(call: StoredCall, ledger: Ledger) -> Recorded | NotAnalyzed:
    try:
        return ledger.record_call(call)
    except NothingToAnalyzeError as error:
        source = call.result.source or ""
        return NotAnalyzed(source=source, status="skipped", reason=placed_reason(source, call.origin.place, str(error)))
