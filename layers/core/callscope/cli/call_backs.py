"""`callscope call-backs`."""

import heapq
from collections.abc import Iterable
from datetime import datetime

from callscope.cli.terminal import console, print_table, shortened
from callscope.reports.datasets import UNHAPPY_BELOW
from callscope.results import Output, Result
from callscope.stores.store import Store


class CallBack(Output):
    id: str
    started_at: datetime | None
    predicted: float | None
    surveyed: float | None
    purpose: str | None
    went_wrong_at: int | None
    said: str | None


def unhappiest(store: Store, since: datetime | None, limit: int) -> list[CallBack]:
    """A customer's own answer outranks a prediction, so one who said they were happy is never listed."""
    recent = (one for one in store.results(with_turns=False) if not since or (one.started_at or since) >= since)
    lowest = heapq.nsmallest(limit, ((score, one.id) for one in recent if (score := _best_known(one)) < UNHAPPY_BELOW))
    return [_call_back(held.result) for _, call_id in lowest if (held := store.get_call(call_id))]


def print_call_backs(calls: Iterable[CallBack]) -> None:
    rows = [
        (one.id, one.predicted, one.surveyed, shortened(one.purpose or "", 80), shortened(one.said or "", 80))
        for one in calls
    ]
    print_table(("Call", "Predicted", "Surveyed", "Purpose", "Where it went wrong"), rows)
    if rows:
        console.print("Scores run from 1 to 10, whatever the survey's scale. `callscope show ID` prints a call.")
    else:
        console.print(f"None of these calls scores under {UNHAPPY_BELOW} of 10.")


def _best_known(result: Result) -> float:
    known = result.survey or result.satisfaction
    return known.score if known else 10


def _call_back(result: Result) -> CallBack:
    turn = result.satisfaction.went_wrong_at if result.satisfaction else None
    return CallBack(
        id=result.id,
        started_at=result.started_at,
        predicted=result.satisfaction.score if result.satisfaction else None,
        surveyed=result.survey.score if result.survey else None,
        purpose=result.purpose.text if result.purpose else None,
        went_wrong_at=turn,
        said=result.turns[turn].text if turn is not None and result.turns else None,
    )
