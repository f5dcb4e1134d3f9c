"""Call ids, and what may be shown of a file's name."""

import re

from callscope.file_names import shared_path
from callscope.intake.sources import SourceFile, fingerprint
from callscope.key_pattern import facts_in_path
from callscope.preparation.redaction.numbers import mask_cards
from callscope.settings import Settings

_CONNECT_NAME = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})_(?:analysis|call_recording|\d{8}T)")
_CONNECT_TIME = re.compile(r"_analysis_(?:redacted_)?(\d{4}-\d\d-\d\d)T(\d\d)[:_-](\d\d)[:_-](\d\d)Z")
_EMAIL = re.compile(r"[^\s/_@]{1,64}@[^\W_][a-z\d-]*\.[a-z]{2,}", re.IGNORECASE)
_PHONE_NUMBER = re.compile(r"\+\d{10,15}")
_LONGEST_NAME = 120


def contact_id(location: str) -> str | None:
    """The id in a name that Amazon Connect gave."""
    found = _CONNECT_NAME.match(shared_path(location).name)
    return found[1] if found else None


def connected_at(location: str) -> str | None:
    found = _CONNECT_TIME.search(location)
    return found.expand(r"\1T\2:\3:\4Z") if found else None


def call_name(path: str) -> str:
    return contact_id(path) or shared_path(path).name[:_LONGEST_NAME]


def names_meant(typed: str) -> list[str]:
    """A user may type a call's id or its file's name."""
    return [name for name in (typed, call_name(typed)) if name]


def id_from_location(file: SourceFile, settings: Settings) -> str:
    """The call's name, then a mark that keeps like names in different folders apart."""
    mark = fingerprint(str(shared_path(file.location)))[:10]
    return f"{hide_customer(call_name(file.location), file, settings)}~{mark}"


def join_name(call_id: str) -> str:
    """The name by which a contact record finds the call."""
    return re.sub(r"~[0-9a-f]{10}$", "", call_id) or call_id


def shown_source(file: SourceFile, settings: Settings) -> str:
    return hide_customer(file.source, file, settings)


def hide_customer(name: str, file: SourceFile, settings: Settings) -> str:
    """Recorders put the caller's number in the file's name, which is stored with the result."""
    if customer := facts_in_path(file.location, settings.key_pattern).get("customer"):
        name = re.sub(rf"(?<![^\W_]){re.escape(customer)}(?![^\W_])", "[CUSTOMER]", name)
    return mask_cards(_PHONE_NUMBER.sub("[PHONE_NUMBER]", _EMAIL.sub("[EMAIL]", name)))
