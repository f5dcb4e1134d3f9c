"""Follows one call's utterances, in whatever order and however often they come."""

import hmac
from bisect import bisect_right
from operator import attrgetter

from callscope.analyses.purpose.selection import MOST_UTTERANCES, SETTLED_UTTERANCES
from callscope.calls import Call, Turn
from callscope.facts import fill_gaps, make_safe
from callscope.intake.records import LiveRecord, LiveTurn
from callscope.live.masks import mentions, names_in, possible_parts, rare_words
from callscope.live.updates import Update, Utterance
from callscope.models.encoder import Encodings
from callscope.models.features import initiator
from callscope.pipeline import Pipeline
from callscope.preparation.language import stated_language
from callscope.preparation.prepare import Prepared, prepare
from callscope.preparation.redaction.spans import Span, apply_masks
from callscope.results import RedactedTurn
from callscope.speakers import name_words, named_role

# The turns on each side that redaction reads with a new one.
_CONTEXT = 3
# Together these keep a record well within a DynamoDB item.
_MOST_TURNS, _MOST_CHARACTERS, _MOST_NAMES = 90, 1000, 200


class LiveCall:
    """All that it knows is in `record`. The rest only spares it encoding and scoring a turn twice."""

    def __init__(self, pipeline: Pipeline, record: LiveRecord) -> None:
        self.pipeline, self.record, self._encodings = pipeline, record, Encodings()
        key = pipeline.settings.customer_key
        self._key = (key.get_secret_value() if key else "").encode() + record.id.encode()
        self._restart()

    def take(self, update: Update) -> None:
        known = fill_gaps(self.record, make_safe(update, self.pipeline.settings))
        language = known.language or stated_language(update.language)
        state = "ended" if update.ended else known.state
        self.record = known.model_copy(update={"language": language, "state": state})
        if (language or "en") in self.pipeline.models["purpose"].languages:
            for utterance in update.turns:
                self._add(utterance)

    def _restart(self) -> None:
        self._direction, self._followed = self.record.direction, list[RedactedTurn]()
        self._selector = self.pipeline.purpose_selector(self._direction, self._encodings)

    def _add(self, utterance: Utterance) -> None:
        new, held = self._blank_turn(utterance), self.record.turns
        if not utterance.text.strip() or any(one.key in (new.key, new.part_of) for one in held):
            return
        turns = [one for one in held if one.part_of != new.key]
        at = bisect_right(turns, new.order, key=attrgetter("order"))
        enough = SETTLED_UTTERANCES if self.record.purpose else MOST_UTTERANCES
        if at >= _MOST_TURNS or sum(one.turn.is_speech for one in turns[:at]) >= enough:
            return
        turns.insert(at, new)
        names = self._redact(turns, at, utterance)
        self.record = self.record.model_copy(update={"turns": turns[:_MOST_TURNS], "names": names})
        self._select()
        self._hide_rare_words(at)

    def _blank_turn(self, utterance: Utterance) -> LiveTurn:
        speaker, place = utterance.speaker, utterance.start if utterance.number is None else utterance.number
        role, last = named_role(speaker), self.record.turns[-1].order if self.record.turns else 0
        return LiveTurn(
            key=self._mark(utterance.id or ascii((speaker, utterance.text if place is None else place))),
            part_of=utterance.part_of and self._mark(utterance.part_of),
            label=f"spk_{int(self._mark(speaker), 16)}" if speaker and role == "unknown" else speaker and role,
            order=last if place is None else place,
            turn=RedactedTurn(speaker=role, text=apply_masks("", ()), start=utterance.start, end=utterance.end),
        )

    def _prepare(self, turns: list[LiveTurn], texts: list[str], at: int) -> tuple[range, Prepared]:
        """The new turn's neighbours are enough, unless roles or echoes must be weighed over the whole call."""

        def prepared(near: range) -> tuple[range, Prepared]:
            spoken = [
                Turn(
                    speaker=turns[index].label,
                    text=texts[index],
                    start=turns[index].turn.start,
                    end=turns[index].turn.end,
                )
                for index in near
            ]
            further = texts[: near.start] + texts[near.stop :]
            return near, prepare(Call(turns=spoken), self.pipeline.models, self._encodings, further)

        if all(one.label in (None, one.turn.speaker) or one.turn.speaker == "system" for one in turns):
            near, found = prepared(range(max(at - _CONTEXT, 0), min(at + _CONTEXT + 1, len(turns))))
            if found.roles != "corrected" and not any(turn.echo for turn in found.turns):
                return near, found
        return prepared(range(len(turns)))

    def _redact(self, turns: list[LiveTurn], at: int, utterance: Utterance) -> list[str]:
        """Fills in the new turn, masks whatever it gives away in the others, and returns the names now known."""
        texts = [utterance.text if index == at else one.turn.text for index, one in enumerate(turns)]
        near, prepared = self._prepare(turns, texts, at)
        if not prepared.names_hidden:  # It is in another language, so it is kept as silence.
            return self.record.names
        hidden: dict[int, list[Span]] = dict(zip(near, prepared.hidden, strict=True))
        hidden[at] += possible_parts(utterance.text)
        found = {name for index in near for name in names_in(texts[index], hidden[index])}
        if prepared.turns[at - near.start].speaker in ("customer", "unknown"):
            found |= name_words(utterance.speaker)
        names = {*self.record.names, *map(self._mark, found)}

        for index, one in enumerate(turns):
            turn, text, spans = one.turn, texts[index], hidden.get(index, [])
            if index == at or len(near) == len(turns):
                turn = prepared.turns[index - near.start]
            if found or (names and index == at):
                spans += mentions(text, (lambda word: self._mark(word) in names) if index == at else found.__contains__)
            if spans or turn is not one.turn:
                masked = apply_masks(text, spans)[:_MOST_CHARACTERS]
                turns[index] = one.model_copy(update={"turn": turn.model_copy(update={"text": masked})})
        return sorted(names)[:_MOST_NAMES]

    def _select(self) -> None:
        turns = [one.turn for one in self.record.turns]
        if turns[: len(self._followed)] != self._followed or self._direction != self.record.direction:
            self._restart()
        if len(turns) > len(self._followed):
            purpose = self._selector.follow(turns[len(self._followed) :]).purpose
            self._followed, self.record = turns, self.record.model_copy(update={"purpose": purpose})

    def _hide_rare_words(self, at: int) -> None:
        """Where nobody will read them: in the turns of the side that took the call, outside the purpose."""
        turns, purpose = list(self.record.turns), self.record.purpose
        turn, encoder = turns[at].turn, self.pipeline.models["purpose"].encoder
        if turn.speaker in (initiator(self.record.direction), "unknown") or (purpose and at in purpose.turns):
            return
        if spans := list(rare_words(turn.text, self._encodings.get(encoder, turn.text).token_starts)):
            self._followed[at] = turn = turn.model_copy(update={"text": apply_masks(turn.text, spans)})
            turns[at] = turns[at].model_copy(update={"turn": turn})
            self.record = self.record.model_copy(update={"turns": turns})

    def _mark(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(errors="replace"), "sha256")[:6].hex()
