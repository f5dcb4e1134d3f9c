"""`callscope flow` and its options."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from callscope.cli.shell import Deployed, Json, Stack, input_file, make_app, reporting_errors

app = make_app("Turn a business table into the call flow that asks the fewest questions.")

Budget = Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="How long to search. Default: 10.")]
MaxChoices = Annotated[
    int | None, typer.Option(min=2, metavar="N", help="The most choices in one prompt. Default: no cap.")
]
Fallback = Annotated[
    str | None, typer.Option(metavar="DESTINATION", help="Where answers that fit no row go. Default: agent.")
]
Priorities = Annotated[
    list[str] | None,
    typer.Option("--priority", metavar="QUESTION=N", help="Lower numbers are asked first. Repeatable."),
]
Known = Annotated[
    list[str] | None,
    typer.Option(
        metavar="QUESTION[=ANSWER]",
        help="An answer known before the first prompt; without one, a question that a back end answers. Repeatable.",
    ),
]


def _file(help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(dir_okay=False, metavar="FILE", help=help_text)
    return option


@app.command()
@reporting_errors
def build(
    context: typer.Context,
    table: Annotated[Path, input_file("A business table, as CSV or xlsx.")],
    as_json: Json = False,
    budget: Budget = None,
    max_choices: MaxChoices = None,
    priorities: Priorities = None,
    known: Known = None,
    fallback: Fallback = None,
    from_calls: Annotated[
        bool, typer.Option("--from-calls", help="Weigh the rows that give topics or examples by the stored calls.")
    ] = False,
    stack: Stack = None,
    calls_per_month: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Your call volume, for the time saved.")
    ] = None,
    seconds_per_question: Annotated[
        float, typer.Option(min=0, max=600, metavar="SECONDS", help="How long a prompt and its answer take.")
    ] = 10,
    out: Annotated[Path | None, _file("Save the flow as JSON, for `flow try` and for live calls.")] = None,
    diagram: Annotated[Path | None, _file("Save a diagram with traffic shares, as SVG.")] = None,
    connect: Annotated[Path | None, _file("Save an Amazon Connect contact flow.")] = None,
    targets: Annotated[
        list[str] | None,
        typer.Option(
            "--target",
            metavar="DESTINATION=ARN",
            help="With --connect: the queue or flow for a destination, or for * (all others). Repeatable.",
        ),
    ] = None,
) -> None:
    """Build the call flow for a table, and compare it with asking in a fixed order."""
    from callscope.cli.flow.files import built_flow, flow_settings, pairs, write_exports
    from callscope.cli.flow.report import Volume, print_json, print_report, warn_of_dead_ends
    from callscope.cli.flow.traffic import weighed_by_calls

    weigh = partial(weighed_by_calls, folder=context.obj, stack=stack) if from_calls or stack else None
    flow = built_flow(table, flow_settings(budget, max_choices, fallback, priorities, known), weigh)
    arns = pairs("--target", targets)
    written = write_exports(flow, table, out, diagram, connect, arns)
    volume = Volume(calls_per_month, seconds_per_question)
    if as_json:
        print_json(flow, volume)
    else:
        print_report(flow, volume, written)
    if connect:
        warn_of_dead_ends(flow, arns)


@app.command("try")
@reporting_errors
def try_flow(
    source: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, metavar="TABLE_OR_FLOW", help="A table, or a flow saved by --out."),
    ],
    words: Annotated[str, typer.Argument(help="What the caller says first.")] = "",
    answers: Annotated[
        list[str] | None,
        typer.Option("--answer", metavar="QUESTION=ANSWER", help="An answer given so far, or its key. Repeatable."),
    ] = None,
    as_json: Json = False,
    budget: Budget = None,
    max_choices: MaxChoices = None,
    priorities: Priorities = None,
    known: Known = None,
    fallback: Fallback = None,
) -> None:
    """Play the caller: answer with keys or in your own words. With --json, print the next step and stop."""
    from callscope.cli.flow.call import play
    from callscope.cli.flow.files import flow_settings, opened_flow, pairs

    flow = opened_flow(source, flow_settings(budget, max_choices, fallback, priorities, known))
    play(flow, pairs("--answer", answers), words, as_json=as_json)


@app.command()
@reporting_errors
def draft(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(dir_okay=False, help="The CSV file to write.")],
    stack: Stack = None,
) -> None:
    """Write a first business table from the stored calls' topics."""
    from callscope.cli.flow.traffic import write_draft

    write_draft(table, context.obj, stack)
    typer.echo(f"Wrote {table}. Set each row's destination, add columns for further questions, then `flow build` it.")


@app.command("list")
@reporting_errors
def list_flows(stack: Deployed = "Callscope", as_json: Json = False) -> None:
    """List a deployed stack's flows, with the version in force and any that awaits approval."""
    from callscope.cli.stores import reaching
    from callscope.cli.terminal import print_table

    with reaching(stack):
        from callscope.stores.cloud.flows import FlowShelf

        flows = FlowShelf.of_stack(stack).publications().values()
    if as_json:
        for flow in flows:
            typer.echo(flow.model_dump_json(exclude={"revision"}))
    elif flows:
        rows = [(flow.name, flow.current, flow.proposed, flow.reason) for flow in flows]
        print_table(("Flow", "In force", "Awaiting approval", "Latest change"), rows)
    else:
        typer.echo("No flow yet. Upload a table to flows/ in the stack's SetupBucket.")


@app.command()
@reporting_errors
def approve(
    name: Annotated[str, typer.Argument(help="A name from `callscope flow list`.")], stack: Deployed = "Callscope"
) -> None:
    """Put in force the version of a flow that awaits approval."""
    from callscope.cli.stores import reaching

    with reaching(stack):
        from callscope.stores.cloud.flows import FlowShelf

        typer.echo(f"Version {FlowShelf.of_stack(stack).approve(name)} is in force for new callers.")
