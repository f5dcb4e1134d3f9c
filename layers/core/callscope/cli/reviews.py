"""`callscope reviews`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import Json, Limit, Model, Scale, Stack, input_file, make_app, reporting_errors

app = make_app("Send close calls to reviewers, and learn from what they decide.")


@app.command("list")
@reporting_errors
def list_unsure(context: typer.Context, limit: Limit = 50, as_json: Json = False, stack: Stack = None) -> None:
    """List the unsure items that await a reviewer: those that could fail a call first."""
    from callscope.cli.stores import open_store
    from callscope.cli.terminal import console, print_table, shortened
    from callscope.wording import counted

    with open_store(context.obj, stack) as store:
        waiting = [
            (result.id, item)
            for result in store.results(with_turns=False)
            for item in (result.quality.items if result.quality else ())
            if item.result == "unsure"
        ]
    waiting.sort(key=lambda pair: (not pair[1].auto_fail, -pair[1].weight, pair[1].confidence))
    if as_json:
        for call_id, item in waiting[:limit]:
            typer.echo(json.dumps({"call": call_id} | item.model_dump(mode="json")))
        return
    rows = [(call_id, item.id, item.turn, shortened(item.text or "", 120)) for call_id, item in waiting[:limit]]
    print_table(("Call", "Item", "Turn", "Nearest words"), rows)
    console.print(
        f"{counted(len(waiting), 'item')} to review" + f"; the first {limit} are shown" * (len(waiting) > limit) + "."
    )


@app.command("import")
@reporting_errors
def import_reviews(
    context: typer.Context,
    file: Annotated[Path, input_file("Reviews, as CSV or xlsx.")],
    scale: Scale = None,
    as_json: Json = False,
    stack: Stack = None,
) -> None:
    """Read reviewers' scores and verdicts from a CSV or xlsx file."""
    from callscope.cli.feedback import import_feedback
    from callscope.feedback.reviews import read_reviews
    from callscope.feedback.rows import FeedbackFile, parse_scale
    from callscope.stores.store import Store, customisation_of

    def read(store: Store) -> FeedbackFile:
        return read_reviews(file, customisation_of(store).scorecards, parse_scale(scale) if scale else None)

    import_feedback(file, read, "review", context.obj, stack, as_json=as_json)


@app.command()
@reporting_errors
def calibrate(
    context: typer.Context,
    tune: Annotated[bool, typer.Option("--tune", help="Put the better thresholds in force.")] = False,
    as_json: Json = False,
    stack: Stack = None,
    model: Model = None,
) -> None:
    """Compare the model with the reviewers, and tune its thresholds."""
    from callscope.cli.stores import open_pipeline
    from callscope.cli.terminal import console, print_table
    from callscope.errors import CallscopeError
    from callscope.feedback.deviation import deviation, item_agreements
    from callscope.feedback.scorecards import put_thresholds_in_force
    from callscope.wording import counted

    with open_pipeline(context.obj, stack, model) as (store, pipeline):
        reviewed = [result for result in store.results(with_turns=False) if result.review and result.quality]
        if not reviewed:
            raise CallscopeError("no scored call has a review; run `callscope reviews import` first")
        rate, items = deviation(reviewed), item_agreements(reviewed, pipeline)
        better = {one.key: one.threshold for one in items if one.key and one.threshold}
        if tune:
            put_thresholds_in_force(better, store)
    if as_json:
        fields = [one.model_dump(exclude={"key"}) for one in items]
        typer.echo(
            json.dumps({"deviation": rate and rate.model_dump(), "items": fields, "tuned": tune and bool(better)})
        )
        return
    if rate:
        spread = f"minimum {rate.minimum:.3f}, mean {rate.mean:.3f}, maximum {rate.maximum:.3f}"
        console.print(f"Deviation rate over {counted(rate.calls, 'call')}: {spread}\n")
        print_table(("Deviation", "Calls"), rate.distribution.items())
    rows = [(one.scorecard, one.item, one.verdicts, one.agreement, one.tuned_agreement, one.threshold) for one in items]
    print_table(("Scorecard", "Item", "Verdicts", "Agreement", "If tuned", "Better threshold"), rows)
    next_step = "now in force; `callscope rescore` updates stored calls" if tune else "found; --tune applies"
    console.print(f"{counted(len(better), 'better threshold')}" + f" {next_step}" * bool(better) + ".")
