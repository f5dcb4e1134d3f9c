"""`callscope topics`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from callscope.cli.shell import (
    SOME_REJECTED,
    DateOrder,
    Json,
    KeyPattern,
    Model,
    Stack,
    TimeZone,
    Workers,
    input_file,
    make_app,
    reporting_errors,
)

if TYPE_CHECKING:
    from callscope.feedback.topics import TopicSummary

app = make_app("Find why people call.")


@app.command()
@reporting_errors
def discover(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(exists=True, readable=False, help="Transcripts to analyse and add first.")
    ] = None,
    as_json: Json = False,
    stack: Stack = None,
    time_zone: TimeZone = "UTC",
    date_order: DateOrder = None,
    key_pattern: KeyPattern = None,
    model: Model = None,
    workers: Workers = None,
) -> None:
    """Find the topics of the stored calls, and give each call its own."""
    from callscope.cli.analyze import outcomes_of, settings_from
    from callscope.cli.stores import open_pipeline
    from callscope.errors import CallscopeError
    from callscope.feedback.topics import rediscover, retag, summarise
    from callscope.results import NotAnalyzed
    from callscope.stores.store import stored_reasons

    if paths and stack:
        raise CallscopeError("a stack takes transcripts through its bucket; leave out the paths or --stack")
    settings = settings_from(time_zone=time_zone, date_order=date_order, key_pattern=key_pattern, model=model)
    given, is_whole = [], True
    for outcome in outcomes_of(paths, context.obj, settings, workers) if paths else ():
        if isinstance(outcome, NotAnalyzed):
            is_whole &= outcome.status != "rejected"
            typer.echo(f"{outcome.status}: {outcome.reason}", err=True)
        else:
            given.append(outcome.result.id)
    with open_pipeline(context.obj, stack, model) as (store, pipeline):
        reasons = list(stored_reasons(store))
        rediscover(reasons, pipeline, store)
        reasons = list(retag(reasons, pipeline, store))
    if as_json:
        topics = {reason.id: reason.topic for reason in reasons}
        for call_id in dict.fromkeys(given) or topics:
            topic = topics.get(call_id)
            typer.echo(json.dumps({"id": call_id, "topic": topic and topic.id, "name": topic and topic.name}))
    else:
        _print(summarise(reasons, pipeline), len(reasons))
    if not is_whole:
        raise typer.Exit(SOME_REJECTED)


@app.command("list")
@reporting_errors
def list_topics(context: typer.Context, as_json: Json = False, stack: Stack = None, model: Model = None) -> None:
    """List the topics, with those that are new or spiking."""
    from callscope.analyses.topics.reasons import Reason
    from callscope.cli.stores import open_pipeline
    from callscope.feedback.topics import summarise

    with open_pipeline(context.obj, stack, model) as (store, pipeline):
        reasons = [Reason.of(result) for result in store.results(with_turns=False)]
    summaries = summarise(reasons, pipeline)
    if as_json:
        for summary in summaries:
            typer.echo(summary.model_dump_json().encode())
    else:
        _print(summaries, len(reasons))


@app.command()
@reporting_errors
def use(
    context: typer.Context,
    file: Annotated[Path, input_file("Your topics, as YAML.")],
    stack: Stack = None,
    model: Model = None,
) -> None:
    """Rename, merge or define topics as a YAML file says."""
    from callscope.cli.stores import open_pipeline
    from callscope.feedback.topics import put_rules_in_force, retag, summarise
    from callscope.stores.store import customisation_of, stored_reasons

    with open_pipeline(context.obj, stack, model, create=True) as (store, pipeline):
        put_rules_in_force(file, store)
        pipeline.customise(customisation_of(store))
        reasons = list(retag(list(stored_reasons(store)), pipeline, store))
    _print(summarise(reasons, pipeline), len(reasons))


def _print(summaries: Sequence["TopicSummary"], calls: int) -> None:
    from callscope.cli.terminal import console, print_table, shortened
    from callscope.wording import counted

    rows = [
        (
            one.name + " (new)" * one.is_new + " (spiking)" * one.is_spiking,
            one.id,
            one.calls,
            shortened(one.examples[0], 90) if one.examples else "",
        )
        for one in summaries
    ]
    print_table(("Topic", "Id", "Calls", "For example"), rows)
    without = calls - sum(one.calls for one in summaries)
    advice = "" if summaries else " `callscope topics discover` looks for reasons that recur."
    console.print(f"{counted(len(summaries), 'topic')} in {counted(calls, 'call')}; {without:,} fit none.{advice}")
