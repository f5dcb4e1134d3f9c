"""The only step that sees unredacted speech."""

from collections.abc import Sequence
from dataclasses import dataclass

from callscope.calls import Call
from callscope.models.bundle import Models
from callscope.models.encoder import Encodings
from callscope.preparation.echo import find_echoes
from callscope.preparation.language import spoken_language, stated_language
from callscope.preparation.redaction.redact import find_secrets
from callscope.preparation.redaction.spans import Span, apply_masks
from callscope.preparation.redaction.tagger import tag
from callscope.preparation.roles import agent_leaning, assign_roles
from callscope.results import RedactedTurn, RoleOrigin
from callscope.speakers import name_words
from callscope.text import is_backchannel

_ODD_SPACES = str.maketrans(dict.fromkeys("\t\n\r\xa0\u2009\u202f\u3000", " "))


@dataclass(frozen=True)
class Prepared:
    language: str
    roles: RoleOrigin
    turns: list[RedactedTurn]
    hidden: list[list[Span]]
    """Where each turn's masks lie in the original text."""
    names_hidden: bool


def prepare(call: Call, models: Models, encodings: Encodings, other_texts: Sequence[str] = ()) -> Prepared:
    """If this is only a stretch of a call, the rest helps to tell its language."""
    # Same length, so that spans found here fit the original.
    texts = [turn.text.translate(_ODD_SPACES) for turn in call.turns]
    stated, heard = stated_language(call.language), spoken_language([*texts, *other_texts])
    # English is many recognisers' default setting, so that claim yields to the words.
    language = (stated if stated != "en" else None) or heard or "en"
    role_head, redaction_head = models["roles"], models["redaction"]

    log_probabilities = None
    leanings = [0.0] * len(texts)
    if language in role_head.languages:
        (log_probabilities,) = role_head.graph(vectors=encodings.vectors(role_head.encoder, texts))
        leanings = agent_leaning(log_probabilities)
    roles, origin = assign_roles(call.turns, log_probabilities)
    fits = [{"agent": 1, "customer": -1}.get(role, 0) * lean for role, lean in zip(roles, leanings, strict=True)]
    echoes = find_echoes(call.turns, fits)

    is_readable = not {language, heard}.isdisjoint(redaction_head.languages)
    suspects = list(tag(redaction_head, texts, roles, encodings)) if is_readable else None
    labels = {turn.speaker for turn, role in zip(call.turns, roles, strict=True) if role in ("customer", "unknown")}
    hidden = find_secrets(texts, roles, language, suspects, {word for label in labels for word in name_words(label)})

    turns = [
        RedactedTurn(
            speaker=roles[index],
            text=apply_masks(turn.text, hidden[index]),
            start=turn.start,
            end=turn.end,
            pitch=turn.pitch,
            loudness=turn.loudness,
            echo=index in echoes,
            backchannel=is_backchannel(turn.text),
        )
        for index, turn in enumerate(call.turns)
    ]
    return Prepared(language, origin, turns, hidden, names_hidden=is_readable)
