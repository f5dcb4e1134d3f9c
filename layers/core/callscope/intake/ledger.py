"""Keeps one right result per call, whatever arrives and in whatever order."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from callscope.analyses.quality.verdicts import with_review
from callscope.errors import NothingToAnalyzeError
from callscope.facts import fill_gaps
from callscope.intake.naming import join_name, names_meant
from callscope.intake.records import IdOrigin, StoredCall, StoredFacts
from callscope.intake.sources import fingerprint
from callscope.intake.tombstones import ERASED, call_key, was_erased
from callscope.results import Result, Review, SafeFacts
from callscope.stores.store import Store
from callscope.text import unmasked_words

# How much of their wording two files with one id must share to be one call. A platform's id
# settles it alone; a typed id such as "1" is no evidence at all.
_SHARED_WORDING: dict[IdOrigin, float] = {"platform": 0.0, "location": 0.6, "declared": 0.9}


class Recorded(NamedTuple):
    result: Result
    is_copy: bool
    """Another file, or another line, already gave this call."""


class Ledger:
    def __init__(
        self,
        store: Store,
        rescore: Callable[[Result], Result] = lambda result: result,
        retention_days: int | None = None,
    ) -> None:
        """Surveys and reviews hold no facts, so they need no `rescore`, and no model."""
        self._store, self._rescore, self._retention_days = store, rescore, retention_days

    def record_call(self, call: StoredCall) -> Recorded:
        """Store the call unless a better copy is held. Returns it under the id it was given.

        Raises `NothingToAnalyzeError` for one that was erased, or is too old to keep.
        """
        while True:
            call_id, held = self._find_slot(call)
            offered = call.model_copy(update={"result": call.result.model_copy(update={"id": call_id})})
            facts = self._facts_for(call_id)
            kept = self._with_facts(self._revised(*_better(offered, held)), facts)
            if held is None:  # Looked at only now, because a tombstone is written before its call is deleted.
                self._admit(kept.result)
            if _write(self._store, kept, held):
                break
        # A record that was written meanwhile could not yet see this call.
        if self._facts_for(call_id) != facts:
            self._refresh(call_id)
        shown = kept if kept.origin == offered.origin else self._with_facts(offered, facts)
        return Recorded(shown.result, is_copy=held is not None and not _is_resave(offered, held))

    def record_facts(self, facts: StoredFacts) -> None:
        if self._store.tombstones(call_key(facts.name)) and not self.calls_called(facts.name):
            return
        self._store.put_facts(facts)
        for call_id in {facts.name, *self._store.ids_named(facts.name)}:
            self._refresh(call_id)

    def calls_called(self, name: str) -> list[str]:
        """The calls that a survey or review of this name could be about."""
        return [name] if self._store.get_call(name) else self._store.ids_named(name)

    def calls_meant(self, typed: str) -> list[str]:
        return next(filter(None, map(self.calls_called, names_meant(typed))), [])

    def _admit(self, result: Result) -> None:
        if was_erased(result, self._store):
            raise NothingToAnalyzeError(ERASED)
        if (days := self._retention_days) and is_older(result.started_at, days):
            raise NothingToAnalyzeError(f"the call is older than the {days:,} days for which calls are kept")
        self._store.live.close(join_name(result.id))

    def _find_slot(self, call: StoredCall) -> tuple[str, StoredCall | None]:
        """The call's own id or, where a different call has that, one marked with its file."""
        own, origin = call.result.id, call.origin
        marks = (fingerprint(own, origin.file), fingerprint(own, origin.file, origin.place))
        for call_id in (own, *(f"{join_name(own)}~{mark[:10]}" for mark in marks)):
            held = self._store.get_call(call_id)
            if held is None or _is_resave(call, held) or _is_same_conversation(call, held):
                break
        return call_id, held

    def _refresh(self, call_id: str) -> None:
        while held := self._store.get_call(call_id):
            if _write(self._store, self._with_facts(held, self._facts_for(call_id)), held):
                return

    def _facts_for(self, call_id: str) -> list[StoredFacts]:
        return [facts for name in sorted({call_id, join_name(call_id)}) for facts in self._store.facts_named(name)]

    def _with_facts(self, call: StoredCall, records: list[StoredFacts]) -> StoredCall:
        """Later records win, and above all one from the call's own folder: names can repeat."""
        result = call.result
        for record in sorted(records, key=lambda one: (one.folder == call.origin.folder, one.updated_at, one.sender)):
            known = {name: value for name, value in record.facts if value is not None}
            result = result.model_copy(
                update=known | ({"started_at_is_arrival": False} if "started_at" in known else {})
            )
        return self._revised(call, self._with_feedback(result, records))

    def _with_feedback(self, result: Result, records: list[StoredFacts]) -> Result:
        given = sorted(
            (one for one in records if one.survey or one.review), key=lambda one: (one.updated_at, one.sender)
        )
        name = join_name(result.id)
        # Facts may fit every call of a name, but an opinion is about just one.
        if name != result.id and given and set(self.calls_called(name)) - {result.id}:
            given = [one for one in given if one.name == result.id]
        surveys = [None, *(one.survey for one in given if one.survey)]
        review = merged_review([one.review for one in given if one.review])
        quality = result.quality if review == result.review else with_review(result.quality, review)
        return result.model_copy(update={"survey": surveys[-1], "review": review, "quality": quality})

    def _revised(self, call: StoredCall, result: Result) -> StoredCall:
        # The only facts that the models and scorecards read.
        is_stale = (result.direction, result.queue) != (call.result.direction, call.result.queue)
        return call.model_copy(update={"result": self._rescore(result) if is_stale else result})


def revise(store: Store, call_id: str, change: Callable[[Result], Result]) -> None:
    """Applies `change` to the stored result, and again if another writer got there first."""
    while held := store.get_call(call_id):
        if _write(store, held.model_copy(update={"result": change(held.result)}), held):
            return


def is_older(moment: datetime | None, days: int) -> bool:
    return moment is not None and moment < datetime.now(UTC) - timedelta(days)


def merged_review(reviews: Sequence[Review]) -> Review | None:
    """The last score given, and the last verdict on each item."""
    scores = [None, *(review.score for review in reviews if review.score is not None)]
    verdicts = {item: verdict for review in reviews for item, verdict in review.verdicts.items()}
    return Review(score=scores[-1], verdicts=verdicts) if reviews else None


def _write(store: Store, call: StoredCall, held: StoredCall | None) -> bool:
    if held and (call.result, call.origin) == (held.result, held.origin):
        return True
    return store.put_call(call.model_copy(update={"revision": held.revision + 1 if held else 1}))


def _is_resave(call: StoredCall, held: StoredCall) -> bool:
    new, old = call.origin, held.origin
    return new.file == old.file and (new.version != old.version or new.place == old.place)


def _is_same_conversation(call: StoredCall, held: StoredCall) -> bool:
    needed = min(_SHARED_WORDING[one.origin.id_origin] for one in (call, held))
    first, second = ({word for turn in one.result.turns for word in unmasked_words(turn.text)} for one in (call, held))
    starts = {one.result.started_at for one in (call, held) if not one.result.started_at_is_arrival}
    if len(starts) > 1 and needed == _SHARED_WORDING["declared"]:
        return False
    return len(first & second) >= needed * max(len(first), len(second))


def _better(call: StoredCall, held: StoredCall | None) -> tuple[StoredCall, Result]:
    """The copy to keep, and its result with what only the other copy knew."""
    if held is None:
        return call, call.result
    if call.origin == held.origin and call.result.is_waiting and call.result.turns == held.result.turns:
        return held, held.result  # A repeated event must not take back scores that have come since.
    if call.origin.file == held.origin.file:
        loser, winner = sorted((held, call), key=lambda one: one.origin.version)
        if loser.result.turns != winner.result.turns:
            return winner, winner.result
    else:
        loser, winner = sorted(
            (held, call), key=lambda one: (one.origin.quality, one.origin.arrived_at, one.origin.file)
        )
    facts = fill_gaps(_stated_facts(winner.result), _stated_facts(loser.result))
    arrived_at = min(filter(None, (winner.result.started_at, loser.result.started_at)), default=None)
    update = dict(facts) | {"started_at": facts.started_at or arrived_at, "started_at_is_arrival": not facts.started_at}
    return winner, winner.result.model_copy(update=update)


def _stated_facts(result: Result) -> SafeFacts:
    facts = {name: getattr(result, name) for name in SafeFacts.model_fields}
    return SafeFacts(**facts | ({"started_at": None} if result.started_at_is_arrival else {}))
