"""What the doctor reports, and the call that it tries."""

from collections.abc import Iterable
from typing import Any, Literal

from callscope.intake.records import FileOutcome
from callscope.intake.statuses import file_statuses
from callscope.results import Output, Result

_CARD = "4111 1111 1111 1111"
_LINES = (
    ("agent", "good morning thank you for calling how can i help"),
    ("customer", "hi i was charged twice for my phone bill this month"),
    ("agent", "i'm sorry about that can i have your card number please"),
    ("customer", f"it's {_CARD}"),
    ("agent", "i've refunded the second charge is there anything else i can help with"),
    ("customer", "no that's perfect thank you so much"),
)

Verdict = tuple[Literal["ok", "warning", "problem"], str]


class Finding(Output):
    check: str
    status: Literal["ok", "warning", "problem"]
    detail: str


def sample_call(call_id: str) -> dict[str, Any]:
    return {"id": call_id, "turns": [{"speaker": speaker, "text": text} for speaker, text in _LINES]}


def judge_sample(result: Result) -> Verdict:
    if _CARD in result.model_dump_json():
        return "problem", "the sample's card number was not masked"
    if not result.purpose:
        return "problem", "the sample was given no purpose; `callscope models list` shows the model in use"
    if result.is_waiting:
        return "ok", "it has its purpose; its scores await the GPU endpoint, which may be waking"
    if not (result.satisfaction and result.quality):
        return "problem", "; ".join(f"no {name}: {why}" for name, why in result.unavailable.items())
    return "ok", "it has its purpose, satisfaction and quality, and its card number is masked"


def judge_files(outcomes: Iterable[FileOutcome]) -> Verdict:
    if count := sum(file.needs_attention for file in file_statuses(outcomes)):
        return "warning", f"{count:,} rejected or unfinished; `callscope status --problems` lists them"
    return "ok", "none is rejected or unfinished"
