"""`callscope scorecard try`."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from callscope.analyses.quality.inspector import Inspector
from callscope.analyses.quality.scorecard import Scorecard
from callscope.cli.terminal import console, plain, print_table, shortened
from callscope.errors import CallscopeError
from callscope.models.encoder import Encodings
from callscope.pipeline import Pipeline
from callscope.results import QualityItem, Result
from callscope.typed import as_key, is_among
from callscope.wording import counted

Judged = dict[str, list[tuple[str, QualityItem]]]


def try_on(results: Iterable[Result], card: Scorecard, item: str | None, most: int, pipeline: Pipeline) -> Judged:
    """For each item, its verdict on each call of the card's queues, before any review."""
    judged: Judged = {one.id: [] for one in card.items if item is None or one.id == as_key(item)}
    if not judged:
        raise CallscopeError(f"the scorecard has no item {item}; it has {', '.join(one.id for one in card.items)}")
    inspector = Inspector([card], pipeline.customisation.thresholds, pipeline.models)
    why: str | None = "no stored call is in the scorecard's queues" if card.queues else "the store holds no calls"
    for result in islice((one for one in results if not card.queues or is_among(one.queue, card.queues)), most):
        quality, why = inspector.inspect(result.model_copy(update={"review": None}), Encodings())
        for one in quality.items if quality else ():
            judged.get(one.id, []).append((result.id, one))
    if not any(judged.values()):
        raise CallscopeError(f"nothing could be tried: {why}")
    return judged


def print_trial(judged: Judged) -> None:
    """The weakest matches show where the line falls, so they are listed with the strongest."""
    each_end = 10 if len(judged) == 1 else 2
    for name, verdicts in judged.items():
        counts = Counter(one.result.replace("_", " ") for _, one in verdicts)
        tally = ", ".join(f"{number:,} {result}" for result, number in counts.most_common())
        console.print(plain(name, "bold"), f"on {counted(len(verdicts), 'call')}: {tally}")
        quoted = [pair for pair in verdicts if pair[1].text and pair[1].result != "not_applicable"]
        quoted.sort(key=lambda pair: -pair[1].confidence if pair[1].found else pair[1].confidence - 1)
        quoted[each_end : -each_end or None] = []
        rows = [
            (call_id, one.turn, one.result, f"{one.confidence:.2f}", shortened(one.text or "", 120))
            for call_id, one in quoted
        ]
        print_table(("Call", "Turn", "Verdict", "Confidence", "Matched"), rows)
        if not rows:
            console.print("No words matched.\n")
