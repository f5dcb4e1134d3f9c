"""`callscope scorecard`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import SOME_REJECTED, Json, Model, Stack, input_file, make_app, reporting_errors

app = make_app("Write, try and use quality scorecards.")

Card = Annotated[Path, input_file("A scorecard, as YAML.")]


@app.command()
@reporting_errors
def check(file: Card) -> None:
    """Explain any mistakes in a scorecard, by line."""
    from callscope.cli.terminal import console, plain
    from callscope.errors import InputError
    from callscope.readers.scorecards import read_scorecard
    from callscope.wording import counted

    try:
        card = read_scorecard(file)
    except InputError as error:
        for line in str(error).split("\n"):
            console.print(plain(line), soft_wrap=True)
        raise typer.Exit(SOME_REJECTED) from None
    for item in card.items:
        if 0 < len(item.examples) < 3 and not (item.built_in or item.exact or item.words):
            console.print(plain(f"{item.id} has {counted(len(item.examples), 'example')}; five or so match better."))
    console.print(plain(f"{card.name} is sound: {counted(len(card.items), 'item')}, for {_queues(card.queues)}."))


@app.command("try")
@reporting_errors
def try_card(
    context: typer.Context,
    file: Card,
    item: Annotated[
        str | None, typer.Option(metavar="ID", help="Show only this item, with more of its matches.")
    ] = None,
    calls: Annotated[int, typer.Option(min=1, metavar="N", help="How many stored calls to try.")] = 500,
    as_json: Json = False,
    stack: Stack = None,
    model: Model = None,
) -> None:
    """Show what a scorecard's items match in stored calls. Nothing is changed."""
    from callscope.cli.stores import open_pipeline
    from callscope.cli.trial import print_trial, try_on
    from callscope.readers.scorecards import read_scorecard

    card = read_scorecard(file)
    with open_pipeline(context.obj, stack, model) as (store, pipeline):
        judged = try_on(store.results(), card, item, calls, pipeline)
    if not as_json:
        print_trial(judged)
        return
    for call_id, one in (pair for pairs in judged.values() for pair in pairs):
        typer.echo(json.dumps({"call": call_id} | one.model_dump(mode="json")))


@app.command()
@reporting_errors
def use(context: typer.Context, file: Card, stack: Stack = None) -> None:
    """Put a scorecard in force, in place of any with the same name."""
    from callscope.cli.stores import open_store
    from callscope.cli.terminal import console, plain
    from callscope.feedback.scorecards import put_in_force
    from callscope.readers.scorecards import read_scorecard

    card = read_scorecard(file)
    with open_store(context.obj, stack, create=True) as store:
        put_in_force(card, store)
    console.print(plain(f"{card.name} (version {card.version}) now scores new calls in {_queues(card.queues)}."))
    console.print("`callscope rescore` applies it to the stored ones.", style="dim")


@app.command("list")
@reporting_errors
def list_cards(context: typer.Context, as_json: Json = False, stack: Stack = None) -> None:
    """List the scorecards in force."""
    from callscope.analyses.quality.scorecard import BUILT_IN
    from callscope.cli.stores import open_store
    from callscope.cli.terminal import print_table
    from callscope.stores.store import customisation_of

    with open_store(context.obj, stack) as store:
        cards = customisation_of(store).scorecards
    cards = cards + [BUILT_IN] * all(card.queues for card in cards)
    if as_json:
        for card in cards:
            typer.echo(json.dumps({"version": card.version} | card.model_dump(mode="json")))
    else:
        rows = [(card.name, card.version, len(card.items), _queues(card.queues)) for card in cards]
        print_table(("Scorecard", "Version", "Items", "For"), rows)


@app.command()
@reporting_errors
def remove(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A name from `callscope scorecard list`.")],
    stack: Stack = None,
) -> None:
    """Take a scorecard out of force. Stored results keep their scores."""
    from callscope.cli.stores import open_store
    from callscope.feedback.scorecards import withdraw

    with open_store(context.obj, stack) as store:
        withdraw(name, store)
    typer.echo("Removed. `callscope rescore` updates the stored calls.")


def _queues(queues: tuple[str, ...]) -> str:
    return (
        f"the queue{'s' * (len(queues) > 1)} {', '.join(queues)}" if queues else "every queue without a card of its own"
    )
