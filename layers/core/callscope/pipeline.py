"""The whole analysis of one call. The command line and Lambda both come through here."""

import hashlib
from functools import lru_cache

from callscope.analyses.key_sentences.extract import key_sentences
from callscope.analyses.purpose.scoring import Scorer
from callscope.analyses.purpose.selection import PurposeSelector, Thresholds
from callscope.analyses.talk import measure_talk
from callscope.calls import Call, Direction
from callscope.errors import NothingToAnalyzeError
from callscope.facts import make_safe
from callscope.models.bundle import load_models
from callscope.models.encoder import Encodings
from callscope.preparation.prepare import prepare
from callscope.results import Purpose, Result
from callscope.settings import Settings


class Pipeline:
    """Loads the models once; make one and keep it."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.models = load_models(self.settings.model)

    def analyze(self, call: Call) -> Result:
        """Work out roles, redact, and run every analysis on the redacted text."""
        if not call.has_speech:
            raise NothingToAnalyzeError("the transcript holds no speech")
        encodings = Encodings()
        prepared = prepare(call, self.models, encodings)
        unavailable = {}
        if prepared.roles == "unknown":
            unavailable["roles"] = (
                f"the labels name no roles, and the roles model was not trained for '{prepared.language}'"
                if len({turn.speaker for turn in call.turns} - {None}) > 1
                else "the transcript does not tell the speakers apart"
            )
        if not prepared.names_hidden:
            unavailable["redaction"] = (
                f"the redaction model was not trained for '{prepared.language}': "
                "numbers and emails are masked, but names and addresses may remain"
            )
        result = Result(
            id=call.id or content_id(call),
            language=prepared.language,
            roles=prepared.roles,
            turns=prepared.turns,
            unavailable=unavailable,
            models={name: head.version for name, head in self.models.items()},
            **dict(make_safe(call, self.settings)),
        )
        return self.score(result, encodings)

    def score(self, result: Result, encodings: Encodings | None = None) -> Result:
        """Run the analyses on a result's redacted turns, for the first time or again."""
        encodings = encodings or Encodings()
        unavailable = {name: why for name, why in result.unavailable.items() if name not in ("purpose", "talk")}
        purpose: Purpose | None = None
        if result.language in self.models["purpose"].languages:
            purpose = self.purpose_selector(result.direction, encodings).follow(result.turns).purpose
        else:
            unavailable["purpose"] = f"the purpose model was not trained for '{result.language}'"
        if (talk := measure_talk(result.turns)) is None:
            unavailable["talk"] = "the transcript has no times"
        elif talk.silence_seconds is None:
            unavailable["talk"] = "only the duration is known, because turns lack a start or an end"
        elif talk.agent is None:
            unavailable["talk"] = "figures per side need the speakers' roles"
        return result.model_copy(
            update={
                "purpose": purpose,
                "key_sentences": key_sentences(
                    result.turns, purpose, result.language, self.models["salience"], encodings
                ),
                "talk": talk,
                "unavailable": unavailable,
                "models": result.models | {name: self.models[name].version for name in ("purpose", "salience")},
            }
        )

    def purpose_selector(
        self, direction: Direction | None = None, encodings: Encodings | None = None
    ) -> PurposeSelector:
        """A selector for one call, to be given its redacted turns as they come."""
        head = self.models["purpose"]
        return PurposeSelector(Scorer(head, direction, encodings or Encodings()), Thresholds(**head.manifest.settings))


shared_pipeline = lru_cache(maxsize=4)(Pipeline)


def content_id(call: Call) -> str:
    """The id of a call that has none and no file of its own to be named after."""
    return "call-" + hashlib.sha256(call.model_dump_json(exclude_none=True).encode()).hexdigest()[:16]
