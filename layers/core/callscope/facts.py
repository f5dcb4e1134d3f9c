"""Makes a call's facts fit to store, and combines those that come from several places."""

import hmac
import re
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel

from callscope.calls import Facts
from callscope.preparation.redaction.numbers import mask_cards
from callscope.results import SafeFacts
from callscope.settings import Settings

_PHONE_NUMBER = re.compile(r"(?:tel:)?\+?[\d ().-]{7,}")

Model = TypeVar("Model", bound=BaseModel)


def make_safe(facts: Facts, settings: Settings) -> SafeFacts:
    return SafeFacts(
        started_at=facts.started_at and in_utc(facts.started_at, settings),
        direction=facts.direction,
        agent=facts.agent and mask_cards(facts.agent),
        queue=facts.queue and mask_cards(facts.queue),
        customer=facts.customer and hash_customer(facts.customer, settings),
    )


def in_utc(moment: datetime, settings: Settings) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or settings.time_zone).astimezone(UTC)


def hash_customer(identifier: str, settings: Settings) -> str | None:
    """Keyed, because a plain hash of a phone number is undone by trying them all."""
    if settings.customer_key is None:
        return None
    plain = re.sub(r"\D", "", identifier) if _PHONE_NUMBER.fullmatch(identifier) else identifier.casefold()
    return hmac.new(settings.customer_key.get_secret_value().encode(), plain.encode(), "sha256").hexdigest()[:32]


def fill_gaps(known: Model, fallback: BaseModel) -> Model:
    """`known`, with each missing value taken from `fallback`."""
    gaps = {name: getattr(fallback, name, None) for name, value in known if value is None}
    return known.model_copy(update=gaps)
