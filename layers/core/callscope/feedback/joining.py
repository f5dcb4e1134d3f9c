"""Stores surveys and reviews, and joins them to their calls, whichever comes first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from callscope.feedback.rows import Feedback
from callscope.intake.ledger import Ledger, merged_review
from callscope.intake.records import StoredFacts
from callscope.intake.sources import SourceFile, fingerprint
from callscope.results import Review, SafeFacts, Survey
from callscope.stores.store import Store


@dataclass
class Joined:
    calls: int = 0
    unmatched: list[Feedback] = field(default_factory=list)
    """Kept, and joined if the call arrives later."""
    ambiguous: list[Feedback] = field(default_factory=list)
    """Several calls have the name, so none was given the row."""


def by_call(rows: Iterable[Feedback]) -> list[list[Feedback]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.call].append(row)
    return list(groups.values())


def join(groups: Iterable[list[Feedback]], file: SourceFile, store: Store) -> Joined:
    """Where two rows or two files disagree, the later stands."""
    joined, ledger = Joined(), Ledger(store)
    for group in groups:
        surveys = [row.content for row in group if isinstance(row.content, Survey)]
        name = group[0].call
        ledger.record_facts(
            StoredFacts(
                name=name,
                sender=fingerprint("surveys" if surveys else "reviews", file.location),
                folder="",
                version=file.version,
                updated_at=file.arrived_at,
                facts=SafeFacts(),
                survey=surveys[-1] if surveys else None,
                review=merged_review([row.content for row in group if isinstance(row.content, Review)]),
            )
        )
        matches = len(ledger.calls_called(name))
        joined.calls += matches == 1
        joined.unmatched += group * (matches == 0)
        joined.ambiguous += group * (matches > 1)
    return joined
