"""How far a live call's purpose and masks agree with the labels, beside the finished call's."""

import random
import sys
from collections import Counter
from pathlib import Path

from callscope import Call, Pipeline
from callscope.intake.records import LiveRecord
from callscope.live.following import LiveCall
from callscope.live.updates import read_update
from callscope.text import unmasked_words
from callscope_training.corpus import load_corpus


def followed(pipeline: Pipeline, call: Call, *, is_shuffled: bool) -> tuple[int | None, dict[int, set[str]]]:
    """The turn of the last purpose, and every word that each turn was ever stored with."""
    turns = [turn.model_dump() | {"number": number} for number, turn in enumerate(call.turns) if turn.text.strip()]
    if is_shuffled:
        chance = random.Random(0)
        turns.sort(key=lambda turn: turn["number"] + chance.uniform(0, 5))
    live, stored = LiveCall(pipeline, LiveRecord(id="c")), dict[int, set[str]]()
    for turn in turns:
        live.take(read_update({"id": "c", "direction": call.direction, "turns": [turn]}))
        for one in live.record.turns:
            stored.setdefault(int(one.order), set()).update(unmasked_words(one.turn.text))
    purpose = live.record.purpose
    return purpose and int(live.record.turns[purpose.turn].order), stored


def main() -> None:
    pipeline = Pipeline()
    print("| Corpus | Utterances come | Purpose right | Spans in the opening | Never stored |\n|---|---|---|---|---|")
    for name in ("spoken", "harper"):
        calls, ways = (
            load_corpus(Path(sys.argv[1], name, "test.jsonl.gz")).calls,
            {},
        )
        for call in calls:
            result, in_order = pipeline.analyze(call), followed(pipeline, call, is_shuffled=False)
            finished = {number: set(unmasked_words(result.turns[number].text)) for number in in_order[1]}
            for way, (turn, stored) in {
                "As a finished call": (result.purpose and result.purpose.turn, finished),
                "In order": in_order,
                "Up to five places late": followed(pipeline, call, is_shuffled=True),
            }.items():
                spans = [span for span in call.labels.sensitive or () if span.turn in stored]
                ways.setdefault(way, Counter()).update(
                    right=turn in (call.labels.purpose_turns or [None]),
                    spans=len(spans),
                    hidden=sum(stored[span.turn].isdisjoint(unmasked_words(span.text)) for span in spans),
                )
        for way, counts in ways.items():
            hidden = counts["hidden"] / counts["spans"]
            print(f"| `{name}` | {way} | {counts['right']:d} of {len(calls)} | {counts['spans']} | {hidden:.3f} |")


if __name__ == "__main__":
    main()
