"""Calls of any length, and their timing."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

WRITTEN = Path(__file__).parents[1] / "training/data/dev.jsonl"

Document = dict[str, Any]


def short_calls(source: Path = WRITTEN) -> list[Document]:
    return [{"turns": json.loads(line)["turns"]} for line in source.read_text().splitlines()]


def calls_of(words: int, parts: Sequence[Document] = ()) -> Iterator[Document]:
    """Short calls run together until each has this many words, with times at 150 words a minute."""
    turns = cycle(turn for call in parts or short_calls() for turn in call["turns"])
    while True:
        said, timed = 0, []
        while said < words:
            turn = next(turns)
            start, said = said * 0.4, said + len(turn["text"].split())
            # The count keeps a turn that comes round again from being encoded only once.
            text = turn["text"] + "." * (said // 40_000)
            timed.append(turn | {"text": text, "start": round(start, 1), "end": round(said * 0.4, 1)})
        yield {"turns": timed}


def some_calls(count: int, words: int, parts: Sequence[Document] = ()) -> list[Document]:
    return list(islice(calls_of(words, parts), count))


def milliseconds(work: Callable[[Any], object], inputs: Sequence[Any], rounds: int = 2) -> float:
    """The mean time per input, in the best of a few rounds."""
    work(inputs[0])
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        for one in inputs:
            work(one)
        times.append(time.perf_counter() - began)
    return 1000 * min(times) / len(inputs)
