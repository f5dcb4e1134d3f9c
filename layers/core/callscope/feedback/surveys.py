"""Reads customers' survey answers from a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from callscope.errors import InputError
from callscope.feedback import rows
from callscope.feedback.rows import Feedback, FeedbackFile, Scale
from callscope.readers.columns import plain_name
from callscope.readers.sheets import read_sheet
from callscope.results import Survey

# In order of preference. A header that only holds one of these words comes after any that is one.
_SCORE_NAMES = "csat satisfaction surveyscore score rating rsi nps stars satisfied".split()
_NOT_SCORES = ("comment", "reason", "date", "scale", "predicted", "quality", "verbatim")
_NET_PROMOTER: Scale = (0, 10)
# The usual five answers, as shares of the scale.
_WORDED = {
    "verydissatisfied": 0,
    "dissatisfied": 0.25,
    "somewhatdissatisfied": 0.25,
    "neutral": 0.5,
    "neithersatisfiednordissatisfied": 0.5,
    "somewhatsatisfied": 0.75,
    "satisfied": 0.75,
    "verysatisfied": 1,
}


def read_surveys(path: Path, scale: Scale | None = None, column: str | None = None) -> FeedbackFile:
    """A scale is never guessed from the answers: 4 is good out of 5 and bad out of 10."""

    def header_fit(names: list[str]) -> int:
        return int(rows.id_column(names) is not None and bool(_score_columns(names, column)))

    if (sheet := read_sheet(path, header_fit)) is None:
        raise InputError(
            f"no header row names a call and a score; add one such as call_id,{column or 'score'}, "
            "or name the score's column with --column"
        )
    score_at, *rivals = _score_columns(sheet.names, column)
    if rivals:
        names = " or ".join(repr(sheet.names[at][:60]) for at in (score_at, *rivals))
        raise InputError(f"the score could be in {names}; name one with --column, or rename it csat")
    header, id_at = sheet.names[score_at], rows.id_column(sheet.names) or 0
    scale_at = next((at for at, name in enumerate(sheet.names) if plain_name(name).endswith("scale")), None)
    stated = rows.scale_in(header.replace("_", " "))
    if scale and stated and set(scale) != set(stated):
        raise InputError(f"the header says the scale is {stated[0]:g} to {stated[1]:g}, which is not the one given")
    scale = scale or stated or (_NET_PROMOTER if plain_name(header).startswith("nps") else None)
    if scale is None and scale_at is None:
        raise InputError(
            "the file does not state its scale; give --scale 1-5 (in S3, a folder named 1-5), "
            "or write it in the header, as in 'CSAT (1-5)'"
        )

    found = FeedbackFile([], [], [])
    unanswered = 0
    for line, cells in sheet.rows:
        if rows.is_footer(cells):
            continue
        if cells[score_at].lower() in rows.NO_ANSWER:
            unanswered += 1
            continue
        try:
            if any(cells[len(sheet.names) :]) and score_at == len(sheet.names) - 1:
                raise InputError("it has more cells than the header; put a decimal comma in quotes")
            own = rows.parse_scale(cells[scale_at]) if scale_at is not None and cells[scale_at] else scale
            found.rows.append(Feedback(line, rows.named_call(cells[id_at]), _survey(cells[score_at], own)))
        except InputError as error:
            found.mistakes.append(f"line {line}: {error}")
    found.notes.extend([f"{unanswered:,} without an answer"] * bool(unanswered))
    _refuse_wrong_scale(found)
    return found


def _score_columns(names: Sequence[str], wanted: str | None) -> list[int]:
    """The best column, or several that are equally good."""
    if wanted:
        return [at for at, name in enumerate(names) if rows.without_scale(name) == rows.without_scale(wanted)]
    ranks = {
        at: min(fits)
        for at, name in enumerate(map(rows.without_scale, names))
        if not any(word in name for word in _NOT_SCORES)
        and (fits := [(name != word, rank) for rank, word in enumerate(_SCORE_NAMES) if word in name])
    }
    return [at for at, rank in ranks.items() if rank == min(ranks.values())]


def _survey(cell: str, scale: Scale | None) -> Survey:
    if scale is None:
        raise InputError("it states no scale")
    answer, out_of = _worded_answer(cell, scale) or rows.parse_answer(cell)
    if out_of not in (None, max(scale)):
        raise InputError(f"the score is out of {out_of:g}, but the scale ends at {max(scale):g}")
    return Survey(score=round(1 + 9 * rows.share_of_scale(answer, scale), 2), answer=answer, scale=scale)


def _worded_answer(cell: str, scale: Scale) -> tuple[float, None] | None:
    if (share := _WORDED.get(plain_name(cell).replace("unsatisfied", "dissatisfied"))) is None:
        return None
    worst, best = scale
    if abs(best - worst) != 4:
        raise InputError("an answer in words needs a scale of five points, such as 1-5; for any other, use numbers")
    return worst + share * (best - worst), None


def _refuse_wrong_scale(found: FeedbackFile) -> None:
    """With the wrong scale, even the answers that fit it would be misread."""
    misfits = [mistake for mistake in found.mistakes if "scale" in mistake]
    if len(misfits) > max(1, len(found.rows) // 5):
        raise InputError(f"{len(misfits):,} answers do not fit the scale, so none was imported; {misfits[0]}")
