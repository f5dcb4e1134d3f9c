"""Redaction beside Presidio's analyzer with spaCy's small English model."""

import numpy as np
import tldextract
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine

from benchmarks.calls import Document, short_calls
from benchmarks.speed.measuring import beside, ms, print_head, print_row, timed
from benchmarks.speed.workload import Workload
from callscope import Call, Pipeline
from callscope.models.encoder import Encodings
from callscope.preparation.prepare import prepare

# Roles, redaction, purpose, key sentences, satisfaction and quality.
READERS_OF_THE_PASS = 6


class Presidio:
    def __init__(self) -> None:
        # By default it would download the list of public suffixes; the package has a copy.
        tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
        language = SpacyNlpEngine([{"lang_code": "en", "model_name": "en_core_web_sm"}])
        self._analyzer = AnalyzerEngine(nlp_engine=language)
        self.time(short_calls()[0])

    def time(self, call: Document) -> tuple[float, float]:
        """As one text, and as a batch of turns."""
        texts, batch = [turn["text"] for turn in call["turns"]], BatchAnalyzerEngine(self._analyzer)
        return timed(self._analyzer.analyze, "\n".join(texts), "en"), timed(batch.analyze_iterator, texts, "en", 64)


def time_callscope(pipeline: Pipeline, document: Document) -> tuple[float, float]:
    """With a share of the encoder's pass and all the encoding that masks cause; and as if it ran alone."""
    call, encodings, encoder = Call.model_validate(document), Encodings(), pipeline.models["redaction"].encoder
    first_pass = timed(encodings.many, encoder, [turn.text for turn in call.turns])
    masked = []
    own = timed(lambda: masked.extend(prepare(call, pipeline.models, encodings).turns))
    again = timed(encodings.many, encoder, [turn.text for turn in masked])
    return own + first_pass / READERS_OF_THE_PASS + again, own + first_pass


def report(workload: Workload) -> None:
    presidio = Presidio()
    columns = ("With its share of the encoder", "Ratio", "With the whole pass", "Ratio")
    print_head("Redaction", "Calls", "Presidio", *columns)
    for name, calls in workload.sets.items():
        theirs = np.mean([presidio.time(call) for call in calls], axis=0).min()
        shared, alone = np.mean([time_callscope(workload.pipeline, call) for call in calls], axis=0)
        print_row(name, ms(theirs), *beside(shared, theirs), *beside(alone, theirs))
