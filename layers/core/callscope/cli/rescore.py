"""`callscope rescore`."""

from functools import partial
from pathlib import Path

import typer

from callscope.cli.stores import open_pipeline, open_store
from callscope.cli.terminal import status_line, tracked
from callscope.intake.ledger import revise
from callscope.intake.workers import work_through
from callscope.pipeline import Pipeline
from callscope.results import Result
from callscope.stores.store import Store
from callscope.wording import counted


def rescore_here(
    folder: Path, stack: str | None, model: Path | None, workers: int | None, *, only_waiting: bool
) -> None:
    with open_pipeline(folder, stack, model) as (store, pipeline):
        ids = _ids(store, only_waiting)
        held = (call.result for call in map(store.get_call, ids) if call)
        for before, after in tracked(
            work_through(held, _score, lambda one: 1 + len(one.turns), pipeline, workers), len(ids)
        ):
            revise(store, before.id, partial(_unless_changed, before, after, pipeline))
    typer.echo(f"Scored {counted(len(ids), 'call')} again.")


def rescore_in_stack(folder: Path, stack: str, *, only_waiting: bool, waits: bool) -> bool:
    """The stack does the work, with its own model, and behind any new calls. False if some is known to have failed."""
    with open_store(folder, stack) as store, status_line() as say:
        from callscope.operations.background import Background

        queue, ids = Background(stack), _ids(store, only_waiting)
        say(f"Queueing {counted(len(ids), 'call')}")
        messages = queue.rescore(ids)
        for left in queue.draining() if waits and messages else ():
            say(f"About {min(left / messages, 1):.0%} of {counted(len(ids), 'call')} to go")
        if queue.has_failures():
            typer.echo(f"Some calls were not scored. Fix the cause, and run `callscope redrive --stack {stack}`.")
            return False
    typer.echo(f"{'Scored' if waits else 'The stack will score'} {counted(len(ids), 'call')} again.")
    return True


def _score(result: Result, pipeline: Pipeline) -> Result:
    return pipeline.score(result)


def _unless_changed(before: Result, after: Result, pipeline: Pipeline, held: Result) -> Result:
    """A review may have come while the call was with a worker."""
    return after if held == before else pipeline.score(held)


def _ids(store: Store, only_waiting: bool) -> list[str]:
    return [result.id for result in store.results(with_turns=False) if result.is_waiting or not only_waiting]
