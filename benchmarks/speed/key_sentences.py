"""Key sentences beside the faster of sumy's and summa's TextRank."""

import re
from collections.abc import Callable

from summa.summarizer import summarize
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.text_rank import TextRankSummarizer

from benchmarks.calls import some_calls
from benchmarks.speed.measuring import beside, ms, print_head, print_row, timed
from benchmarks.speed.workload import Workload
from callscope import Call
from callscope.analyses.key_sentences.extract import key_sentences
from callscope.analyses.key_sentences.sentences import Sentence, split_sentences
from callscope.models.bundle import Head
from callscope.models.encoder import Encodings
from callscope.results import RedactedTurn

_PICKS = 4


class SplitAlready:
    """Spares sumy its NLTK tokenizer, which would only slow it."""

    def to_sentences(self, paragraph: str) -> list[str]:
        return [paragraph]

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"\w+", sentence)


def compare(sentences: list[Sentence], head: Head, rounds: int) -> None:
    def best(work: Callable[[], object]) -> float:
        return min(timed(work) for _ in range(rounds))

    turns = [RedactedTurn(speaker=sentence.speaker, text=sentence.text, start=0, end=1) for sentence in sentences]
    text, shared = "\n\n".join(sentence.text for sentence in sentences), Encodings()
    shared.many(head.encoder, [turn.text for turn in turns])
    sumy = best(lambda: TextRankSummarizer()(PlaintextParser(text, SplitAlready()).document, _PICKS))
    summa = best(lambda: summarize(text, ratio=_PICKS / len(sentences)))
    ours = best(lambda: key_sentences(turns, None, "en", head, shared))
    with_encoder = best(lambda: key_sentences(turns, None, "en", head, Encodings()))
    print_row(f"{len(sentences):,}", ms(sumy), ms(summa), *beside(ours, min(sumy, summa)), ms(with_encoder))


def report(workload: Workload) -> None:
    (call,) = some_calls(1, 12_000, workload.parts)
    sentences = split_sentences(workload.pipeline.analyze(Call.model_validate(call)).turns)
    print_head("Key sentences", "Sentences", "sumy", "summa", "Callscope", "Ratio", "With the whole encoder pass")
    for size, rounds in ((20, 9), (100, 5), (1000, 1)):
        compare(sentences[:size], workload.pipeline.models["salience"], rounds)
