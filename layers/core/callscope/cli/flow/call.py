"""`callscope flow try`."""

import json
import sys
from collections.abc import Mapping

import typer

from callscope.cli.terminal import console, plain
from callscope.flows import Flow, next_step
from callscope.flows.prompts import shown_answer


def play(flow: Flow, answers: Mapping[str, str], words: str, *, as_json: bool) -> None:
    step = next_step(flow, answers, words)
    if as_json:
        typer.echo(json.dumps(step.model_dump() | {"choices": [choice._asdict() for choice in step.choices]}))
        return
    while True:
        for name, answer in step.filled.items():
            console.print(plain(f"  {name} = {shown_answer(answer)}", "dim"), soft_wrap=True)
        if step.destination is not None:
            console.print(plain(f"Destination: {step.destination}{' (fallback)' * step.is_fallback}", "bold green"))
            return
        console.print(plain(step.prompt or ""), soft_wrap=True)
        try:
            words = console.input("> ")
        except EOFError:
            console.print("\nThe caller hung up.")
            return
        if not sys.stdin.isatty():
            console.print(plain(words), soft_wrap=True)
        step = next_step(flow, step.answers, words, asked=step.question, misses=step.misses)
