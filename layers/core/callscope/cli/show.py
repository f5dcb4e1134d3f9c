"""`callscope show`."""

from collections.abc import Iterator

from rich.table import Column, Table

from callscope.cli.terminal import console, plain, print_table, shortened
from callscope.errors import CallscopeError
from callscope.intake.ledger import Ledger
from callscope.results import Quality, RedactedTurn, Result, SideTalk
from callscope.stores.store import Store
from callscope.wording import counted

_COLOURS = {"agent": "blue", "customer": "green", "negative": "red", "positive": "green"}


def find_call(store: Store, wanted: str) -> Result:
    ids = Ledger(store).calls_meant(wanted)
    if len(ids) > 1:
        raise CallscopeError(f"{len(ids)} calls are named {wanted}; give one of {', '.join(ids[:10])}")
    if not (found := store.get_call(ids[0]) if ids else None):
        raise CallscopeError(
            f"no call has the id {wanted}; give an id that `callscope analyze` printed, or a file's name"
        )
    return found.result


def print_call(result: Result) -> None:
    heading = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in _heading(result):
        if value:
            heading.add_row(name, plain(value))
    console.print(heading)
    console.print()
    if result.quality:
        _print_items(result.quality)

    transcript = Table.grid(
        Column(justify="right", style="dim"), Column(style="dim"), "", "", "", Column(overflow="fold"), padding=(0, 1)
    )
    purpose = result.purpose.turns if result.purpose else []
    key = {sentence.turn for sentence in result.key_sentences}
    moods = (
        {one.turn: plain(f"{one.score:.1f}", _COLOURS.get(one.label, "dim")) for one in result.satisfaction.turns}
        if result.satisfaction
        else {}
    )
    for index, turn in enumerate(result.turns):
        mark = "P" if index in purpose else "*" if index in key else ""
        style = "bold" if mark else "" if turn.is_speech else "dim"
        transcript.add_row(
            str(index),
            _clock(turn.start),
            plain(_speaker(turn), _COLOURS.get(turn.speaker, "dim")),
            moods.get(index, ""),
            mark,
            plain(turn.text, style),
        )
    console.print(transcript)
    console.print("P purpose, * key sentence; numbers are predicted satisfaction", style="dim")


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
        ("Topic", result.topic.name if result.topic else None),
        *_scores(result),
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


def _scores(result: Result) -> Iterator[tuple[str, str]]:
    if predicted := result.satisfaction:
        wrong = "" if predicted.went_wrong_at is None else f"; went wrong at turn {predicted.went_wrong_at}"
        likely = "{:.1f} to {:.1f}".format(*predicted.range)
        yield "Satisfaction", f"predicted {predicted.score:.1f} of 10 ({predicted.label}, likely {likely}){wrong}"
    if survey := result.survey:
        yield "Survey", "the customer answered {:g} on a scale of {:g} to {:g}".format(survey.answer, *survey.scale)
    if quality := result.quality:
        score = "undecided" if quality.score is None else f"{quality.score:g} of 100"
        yield "Quality", f"{score}{', auto-failed' * quality.auto_failed} ({quality.scorecard} {quality.version})"
    if result.review and result.review.score is not None:
        yield "Reviewer's score", f"{result.review.score:g} of 100"


def _print_items(quality: Quality) -> None:
    rows = [
        (
            item.id,
            item.result.replace("_", " ") + " (reviewed)" * bool(item.before_review),
            f"{item.confidence:.2f}",
            item.turn,
            shortened(item.text or "", 120),
        )
        for item in quality.items
    ]
    print_table(("Item", "Verdict", "Confidence", "Turn", "Evidence"), rows)


def _side(talk: SideTalk | None) -> str | None:
    if talk is None or talk.words_per_minute is None:
        return None
    interruptions = counted(talk.interruptions, "interruption")
    return f"{talk.talk_share:.0%}, {talk.words_per_minute:.0f} words a minute, {interruptions}"


def _speaker(turn: RedactedTurn) -> str:
    return "(echo)" if turn.echo else turn.speaker


def _clock(seconds: float | None) -> str:
    return "" if seconds is None else "{}:{:02}".format(*divmod(int(seconds), 60))
