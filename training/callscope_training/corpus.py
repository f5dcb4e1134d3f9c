"""Calls to learn from, with whatever labels they have."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from callscope.calls import Call
from callscope.errors import InputError, describe
from callscope.intake.reading import read_file
from callscope.intake.sources import find_files
from callscope.models.bundle import load_models
from callscope.models.encoder import Encodings
from callscope.preparation.prepare import Prepared, prepare
from callscope.preparation.redaction.spans import Kind
from callscope.results import NotAnalyzed
from callscope.settings import Settings

log = logging.getLogger(__name__)


class Sensitive(BaseModel):
    turn: NonNegativeInt
    text: str
    kind: Kind | None = None


class Labels(BaseModel):
    """None means not labelled; an empty list means labelled as absent."""

    purpose_turns: list[NonNegativeInt] | None = None
    key_turns: list[list[NonNegativeInt]] | None = None
    sensitive: list[Sensitive] | None = None


class LabelledCall(Call):
    labels: Labels = Labels()

    @model_validator(mode="after")
    def _labels_name_real_turns(self) -> Self:
        named = [
            *(self.labels.purpose_turns or ()),
            *(turn for picked in self.labels.key_turns or () for turn in picked),
            *(span.turn for span in self.labels.sensitive or ()),
        ]
        if max(named, default=-1) >= len(self.turns):
            raise ValueError(f"a label names turn {max(named)}, but the turns are 0 to {len(self.turns) - 1}")
        return self


@dataclass(frozen=True)
class Corpus:
    name: str
    calls: list[LabelledCall]
    calls_per_epoch: int | None = None
    """A fresh sample of this size is drawn each epoch, so that a large corpus does not drown the rest."""
    model: Path | None = None
    """Prepares the calls in place of the shipped models."""

    @cached_property
    def prepared(self) -> list[tuple[LabelledCall, Prepared]]:
        """The English calls, with the roles and masks that the pipeline gives them."""
        models = load_models(self.model)
        pairs = [(call, prepare(call, models, Encodings())) for call in self.calls]
        english = [(call, prepared) for call, prepared in pairs if prepared.language == "en"]
        if len(english) < len(pairs):
            log.info("%s: left out %d calls that are not in English", self.name, len(pairs) - len(english))
        return english


def load_corpus(path: Path, extra_labels: Mapping[str, Mapping[str, Any]] | None = None) -> Corpus:
    """Every call in a file or folder, in any format. What cannot be read is reported and left out."""
    calls = []
    for file in find_files([path]):
        for place, reading in read_file(file, Settings()):
            if isinstance(reading, NotAnalyzed):
                log.warning("%s: %s", reading.source, reading.reason)
            elif isinstance(call := reading.content, Call) and call.has_speech:
                labels = (extra_labels or {}).get(call.id or "") or {}
                try:
                    given = Labels.model_validate(call.labels or {}).model_dump(exclude_none=True)
                    calls.append(LabelledCall.model_validate(dict(call) | {"labels": given | dict(labels)}))
                except ValidationError as error:
                    raise InputError(f"{file.source}: {place or 'labels'}: {describe(error)}") from None
    return Corpus("/".join(path.resolve().parts[-2:]), calls)
