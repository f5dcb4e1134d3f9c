"""`callscope show`."""

from rich.table import Column, Table

from callscope.cli.terminal import console, counted, plain
from callscope.errors import CallscopeError
from callscope.intake.naming import call_name
from callscope.results import RedactedTurn, Result, SideTalk
from callscope.stores.store import Store

_COLOURS = {"agent": "blue", "customer": "green"}


def find_call(store: Store, wanted: str) -> Result:
    if found := store.get_call(wanted):
        return found.result
    name = call_name(wanted)
    ids = store.ids_named(wanted) or store.ids_named(name) or [name]
    if len(ids) > 1:
        raise CallscopeError(f"{len(ids)} calls are named {wanted}; give one of {', '.join(ids[:10])}")
    if not (found := store.get_call(ids[0])):
        raise CallscopeError(f"no call has the id {wanted}; `callscope analyze` prints the ids")
    return found.result


def print_call(result: Result) -> None:
    heading = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in _heading(result):
        if value:
            heading.add_row(name, plain(value))
    console.print(heading)
    console.print()

    transcript = Table.grid(
        Column(justify="right", style="dim"), Column(style="dim"), "", "", Column(overflow="fold"), padding=(0, 1)
    )
    purpose = result.purpose.turns if result.purpose else []
    key = {sentence.turn for sentence in result.key_sentences}
    for index, turn in enumerate(result.turns):
        mark = "P" if index in purpose else "*" if index in key else ""
        style = "bold" if mark else "" if turn.is_speech else "dim"
        transcript.add_row(
            str(index),
            _clock(turn.start),
            plain(_speaker(turn), _COLOURS.get(turn.speaker, "dim")),
            mark,
            plain(turn.text, style),
        )
    console.print(transcript)
    console.print("P purpose, * key sentence", style="dim")


def _heading(result: Result) -> list[tuple[str, str | None]]:
    started = f"{result.started_at:%Y-%m-%d %H:%M} UTC" if result.started_at else None
    if result.started_at_is_arrival:
        started = f"unknown; the file arrived {started}"
    purpose = result.purpose and f"{result.purpose.text} (confidence {result.purpose.confidence:.2f})"
    rows = [
        ("Call", result.id),
        ("Source", result.source),
        ("Started", started),
        ("Direction", result.direction),
        ("Agent", result.agent),
        ("Queue", result.queue),
        (
            "Roles",
            {"inferred": "worked out from the words", "corrected": "swapped in the file; corrected"}.get(result.roles),
        ),
        ("Purpose", purpose or (None if "purpose" in result.unavailable else "none stated")),
        *(("" if at else "Key sentences", f"- {one.text}") for at, one in enumerate(result.key_sentences)),
    ]
    if talk := result.talk:
        silence = "" if talk.silence_seconds is None else f", {talk.silence_seconds:.0f} s of it silent"
        rows += [
            ("Duration", _clock(talk.duration_seconds) + silence),
            ("Agent talk", _side(talk.agent)),
            ("Customer talk", _side(talk.customer)),
        ]
    return rows + [
        ("" if at else "Unavailable", f"{name}: {why}") for at, (name, why) in enumerate(result.unavailable.items())
    ]


def _side(talk: SideTalk | None) -> str | None:
    if talk is None or talk.words_per_minute is None:
        return None
    interruptions = counted(talk.interruptions, "interruption")
    return f"{talk.talk_share:.0%}, {talk.words_per_minute:.0f} words a minute, {interruptions}"


def _speaker(turn: RedactedTurn) -> str:
    return "(echo)" if turn.echo else turn.speaker


def _clock(seconds: float | None) -> str:
    return "" if seconds is None else "{}:{:02}".format(*divmod(int(seconds), 60))
