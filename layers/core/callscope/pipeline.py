"""The whole analysis of one call. The command line and Lambda both come through here."""

import hashlib
from functools import lru_cache

from callscope.analyses.key_sentences.extract import key_sentences
from callscope.analyses.purpose.selection import PurposeSelector, selector_for
from callscope.analyses.quality.inspector import Inspector
from callscope.analyses.satisfaction.predict import own_calibration, predict_satisfaction
from callscope.analyses.talk import measure_talk
from callscope.analyses.topics.assignment import Assigner
from callscope.analyses.topics.reasons import topic_text
from callscope.calls import Call, Direction
from callscope.customisation import Customisation, calibration_key
from callscope.errors import NothingToAnalyzeError
from callscope.facts import make_safe
from callscope.models.bundle import SCORERS, load_models
from callscope.models.encoder import Encodings
from callscope.models.layers import version_of
from callscope.preparation.prepare import prepare
from callscope.readers.scorecards import read_scorecard
from callscope.results import Purpose, Result, Satisfaction, Talk, Topic
from callscope.scores import NOT_YET, Scores
from callscope.settings import Settings

_PREPARING = ("roles", "redaction")
_SCORING = (*SCORERS, "calibration")

Why = str | None


class Pipeline:
    """Loads the models once; make one and keep it."""

    def __init__(
        self, settings: Settings | None = None, customisation: Customisation | None = None, *, defers: bool = False
    ) -> None:
        """One that `defers` leaves satisfaction and quality for a later `assess`."""
        self.settings, self._defers = settings or Settings(), defers
        self.models = load_models(self.settings.model)
        self.versions: dict[str, str] = {name: head.version for name, head in self.models.items()}
        self.versions |= {"bundle": version_of(self.settings.model)} if self.settings.model else {}
        self.customise(customisation or Customisation())

    def customise(self, customisation: Customisation) -> None:
        self.customisation = customisation
        cards = [*map(read_scorecard, self.settings.scorecards), *customisation.scorecards]
        self.inspector = Inspector(cards, customisation.thresholds, self.models)
        self.assigner = Assigner(customisation.topics, customisation.topic_rules, self.models["meaning"])
        refitted = customisation.calibrations.get(calibration_key(self.versions))
        self.calibration = refitted or own_calibration(self.models)
        self.versions["calibration"] = self.calibration.version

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
            models=self.versions,
            **dict(make_safe(call, self.settings)),
        )
        return self.score(result, encodings)

    def score(self, result: Result, encodings: Encodings | None = None) -> Result:
        """Run the analyses on a result's redacted turns, for the first time or again. Surveys and reviews stay."""
        if not result.turns:  # Its transcript has expired, and the scores are all that is left.
            return result
        encodings, why = encodings or Encodings(), dict[str, Why](result.unavailable)
        if result.language in (reads_all := self.models["salience"]).languages:
            # In one batch, rather than as each analysis comes to a turn that a mask has changed.
            encodings.many(reads_all.encoder, [turn.text for turn in result.turns])
        purpose, why["purpose"] = self._purpose(result, encodings)
        talk, why["talk"] = _talk(result)
        sentences = key_sentences(result.turns, purpose, result.language, self.models["salience"], encodings)
        described_by = {name: version for name, version in self.versions.items() if name not in _SCORING}
        prepared_by = {name: version for name, version in result.models.items() if name in _PREPARING}
        result = result.model_copy(
            update={
                "purpose": purpose,
                "key_sentences": sentences,
                "talk": talk,
                "unavailable": _given(why),
                "models": described_by | prepared_by,
            }
        )
        result = result.model_copy(update={"topic": self.topic_of(result, encodings)})
        return (NOT_YET if self._defers else self.assess(result, encodings)).applied_to(result)

    def assess(self, result: Result, encodings: Encodings | None = None) -> Scores:
        """Satisfaction and quality alone. The GPU endpoint runs this too."""
        encodings, why = encodings or Encodings(), dict[str, Why]()
        satisfaction, why["satisfaction"] = self._satisfaction(result, encodings)
        quality, why["quality"] = self.inspector.inspect(result, encodings)
        scored_by = {name: self.versions[name] for name in _SCORING}
        return Scores(satisfaction=satisfaction, quality=quality, unavailable=_given(why), models=scored_by)

    def topic_of(self, result: Result, encodings: Encodings | None = None) -> Topic | None:
        return self.assigner.assign(topic_text(result), encodings) if self.assigner.names else None

    def purpose_selector(
        self, direction: Direction | None = None, encodings: Encodings | None = None
    ) -> PurposeSelector:
        """A selector for one call, to be given its redacted turns as they come."""
        return selector_for(self.models["purpose"], direction, encodings)

    def _purpose(self, result: Result, encodings: Encodings) -> tuple[Purpose | None, Why]:
        if result.language not in self.models["purpose"].languages:
            return None, f"the purpose model was not trained for '{result.language}'"
        return self.purpose_selector(result.direction, encodings).follow(result.turns).purpose, None

    def _satisfaction(self, result: Result, encodings: Encodings) -> tuple[Satisfaction | None, Why]:
        if result.language not in self.models["lstm"].languages:
            return None, f"the satisfaction models were not trained for '{result.language}'"
        if (satisfaction := predict_satisfaction(result.turns, self.models, self.calibration, encodings)) is None:
            return None, "the customer says too little"
        return satisfaction, "scores per turn need the speakers' roles" if result.roles == "unknown" else None


def _given(reasons: dict[str, Why]) -> dict[str, str]:
    return {name: reason for name, reason in reasons.items() if reason}


def _talk(result: Result) -> tuple[Talk | None, Why]:
    if (talk := measure_talk(result.turns)) is None:
        return None, "the transcript has no times"
    if talk.silence_seconds is None:
        return talk, "only the duration is known, because turns lack a start or an end"
    return talk, "figures per side need the speakers' roles" if talk.agent is None else None


shared_pipeline = lru_cache(maxsize=4)(Pipeline)


def content_id(call: Call) -> str:
    """The id of a call that has none and no file of its own to be named after."""
    return "call-" + hashlib.sha256(call.model_dump_json(exclude_none=True).encode()).hexdigest()[:16]
