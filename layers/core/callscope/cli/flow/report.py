"""What `callscope flow build` prints."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import typer
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from callscope.cli.terminal import console, plain
from callscope.flows import Flow, flow_summary
from callscope.flows.evaluation import hours_saved, longest_path
from callscope.flows.exports.connect import without_target
from callscope.flows.exports.outline import Box, outline
from callscope.flows.prompts import printable
from callscope.wording import counted

_MOST_LINES = 40
_COLOURS = {"question": "bold", "destination": "green", "fallback": "yellow"}


class Volume(NamedTuple):
    calls_per_month: int | None
    seconds_per_question: float


def _baselines(flow: Flow) -> dict[str, float | None]:
    return {
        "every_question": flow.askable_questions,
        "fixed_order": flow.fixed_order_questions,
        "paper": flow.paper_questions,
    }


def print_json(flow: Flow, volume: Volume) -> None:
    summary = flow_summary(flow)
    if volume.calls_per_month:
        summary["hours_saved_per_month"] = {
            name: round(hours_saved(flow, questions, volume.calls_per_month, volume.seconds_per_question), 2)
            for name, questions in _baselines(flow).items()
            if questions is not None
        }
    typer.echo(json.dumps(summary))


def print_report(flow: Flow, volume: Volume, written: Sequence[Path]) -> None:
    table = flow.table
    sizes = (len(table.rows), "row"), (len(table.questions), "question")
    destinations = counted(len({row.destination for row in table.rows}), "destination")
    console.print(f"{', '.join(counted(*size) for size in sizes)}, {destinations}.\n")
    console.print(_tree(outline(flow, _MOST_LINES)))
    console.print(plain(f"Answers that fit no row go to {flow.settings.fallback}."), end="\n\n")
    console.print(_comparison(flow, volume))
    proof = "No flow asks fewer: this one is proven optimal."
    if not flow.optimal:
        proof = f"Best found in {flow.settings.budget_seconds:g} seconds, not proven optimal; --budget allows more."
    console.print(f"\n{proof} The longest path has {counted(longest_path(flow), 'question')}.", soft_wrap=True)
    advice = "" if volume.calls_per_month else " Give your volume with --calls-per-month."
    console.print(f"Time saved assumes {volume.seconds_per_question:g} seconds per question.{advice}", soft_wrap=True)
    for note in table.notes:
        console.print(plain(f"Note: {note}.", "yellow"), soft_wrap=True)
    for path in written:
        console.print(plain(f"Wrote {path}"), soft_wrap=True)


def warn_of_dead_ends(flow: Flow, targets: Mapping[str, str]) -> None:
    if names := without_target(flow, targets):
        listed = printable(", ".join(names[:5])) + f" and {len(names) - 5:,} more" * (len(names) > 5)
        advice = "give --target DESTINATION=ARN or --target '*=ARN' before going live"
        typer.echo(f"Warning: the contact flow ends the call at {listed}; {advice}.", err=True)


def _comparison(flow: Flow, volume: Volume) -> Table:
    calls = volume.calls_per_month or 10_000
    table = Table("", box=None, pad_edge=False)
    table.add_column("Questions per call", justify="right")
    table.add_column(f"Hours saved per {'month' if volume.calls_per_month else f'{calls:,} calls'}", justify="right")
    table.add_row("This flow", f"{flow.expected_questions:.4f}", "", style="bold")
    names = {"paper": "Information gain (paper)", "fixed_order": "Fixed order", "every_question": "Every question"}
    for key, name in names.items():
        if (questions := _baselines(flow)[key]) is None:
            table.add_row(name, "out of time", "")
        else:
            table.add_row(
                name, f"{questions:.4f}", f"{hours_saved(flow, questions, calls, volume.seconds_per_question):,.1f}"
            )
    return table


def _tree(box: Box) -> Tree:
    way = plain(box.answer) + plain(f" {box.percent}", "dim") + plain(" → ") if box.answer else Text()
    tree = Tree(way + plain(box.caption, _COLOURS[box.kind]))
    tree.children = [_tree(child) for child in box.children]
    return tree
