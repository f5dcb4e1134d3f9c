"""A flow as an Amazon Connect contact flow, for the keypad."""

import re
from collections.abc import Iterator, Mapping

from callscope.errors import InputError
from callscope.flows.exports.connect_actions import ENTERED, Actions, Condition
from callscope.flows.flow import Flow, Node
from callscope.flows.prompts import MOST_TRIES, SORRY, as_text, keypad, prompt_for
from callscope.flows.table import OTHER, Question, Table, folded
from callscope.flows.tables.numbers import shown


def attribute_names(table: Table) -> dict[str, str]:
    """For each question, a name that Amazon Connect takes for a contact attribute."""
    names: dict[str, str] = {}
    for place, question in enumerate(table.questions, 1):
        name = "_".join(re.findall(r"[a-z0-9]+", question.name.casefold())) or "question"
        while name in (*names.values(), "destination", "fallback"):
            name += f"_{place}"
        names[question.name] = name
    return names


def connect_flow(flow: Flow, targets: Mapping[str, str] | None = None) -> str:
    """`targets` gives destinations the ARN of a queue or a contact flow; the key `*` serves all the others."""
    arns = {folded(destination): arn for destination, arn in (targets or {}).items()}
    destinations = {OTHER, folded(flow.settings.fallback), *(folded(row.destination) for row in flow.table.rows)}
    if unknown := arns.keys() - destinations:
        raise InputError(f"a target is given for {min(unknown)!r}, which is not a destination")
    actions, names = Actions(), attribute_names(flow.table)

    def arrive(destination: str, **more: str) -> str:
        arn = arns.get(folded(destination), arns.get(OTHER))
        then = actions.transfer(arn) if arn else actions.say_and_end("Your call is for $.Attributes.destination")
        return actions.remember({"destination": as_text(destination), **more}, then)

    fallback = arrive(flow.settings.fallback, fallback="true")
    starts: list[str] = []
    for node in flow.nodes:
        if node.question is None:
            starts.append(fallback if node.destination is None else arrive(node.destination))
        else:
            question = flow.table.questions[node.question]
            onward = [starts[edge.to] for edge in node.edges]
            starts.append(_ask(actions, question, names[question.name], node, onward, fallback))
    return actions.document(starts[-1])


def without_target(flow: Flow, targets: Mapping[str, str]) -> list[str]:
    """The destinations at which the contact flow ends the call."""
    served = set(map(folded, targets))
    reached = [node.destination for node in flow.nodes if node.destination is not None] + [flow.settings.fallback]
    return [] if OTHER in served else [name for name in dict.fromkeys(reached) if folded(name) not in served]


def _ask(actions: Actions, question: Question, name: str, node: Node, onward: list[str], fallback: str) -> str:
    to = {answer: start for edge, start in zip(node.edges, onward, strict=True) for answer in edge.answers}
    wildcards = (start for edge, start in zip(node.edges, onward, strict=True) if edge.label == OTHER)
    other = next(wildcards, fallback)
    if question.looked_up:
        equal = [Condition("Equals", as_text(question.answers[answer]), start) for answer, start in to.items()]
        conditions = list(_ranges(question, to, other)) if question.kind == "number" else equal
        return actions.compare(f"$.Attributes.{name}", conditions, other)
    if question.kind == "text":
        raise InputError(f"a keypad cannot collect the text for {question.name!r}; make it <digits> or <number>")

    choices = keypad(question, [edge.label for edge in node.edges])
    if choices:
        conditions = [Condition("Equals", choice.key, start) for choice, start in zip(choices, onward, strict=True)]
    else:
        conditions = [
            one._replace(to=actions.remember({name: ENTERED}, one.to)) if question.is_collected else one
            for one in _ranges(question, to, other)
        ]
    # A menu takes one key; anything longer is entered and then compared.
    ask = actions.menu if choices and all(len(choice.key) == 1 for choice in choices) else actions.entry
    prompt, start = prompt_for(question, choices), fallback
    for tries_before in reversed(range(MOST_TRIES)):
        start = ask(f"{SORRY} " * bool(tries_before) + prompt, conditions, start)
    return start


def _ranges(question: Question, to: Mapping[int, str], other: str) -> Iterator[Condition]:
    """The first condition that holds is taken, so each needs only its upper end."""
    reached: tuple[float | None, bool] = (None, False)
    for answer, (low, high, has_low, has_high) in enumerate(question.intervals):
        if low is not None and reached != (low, not has_low):
            yield Condition("NumberLessThan" if has_low else "NumberLessOrEqualTo", shown(low), other)
        if high is None:
            yield Condition("NumberGreaterOrEqualTo", shown(low or 0), to.get(answer, other))
            return
        yield Condition("NumberLessOrEqualTo" if has_high else "NumberLessThan", shown(high), to.get(answer, other))
        reached = (high, has_high)
    yield Condition("NumberGreaterOrEqualTo", shown(reached[0] or 0), other)
