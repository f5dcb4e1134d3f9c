"""The errors Callscope raises. Their messages never quote what was said on a call."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class CallscopeError(Exception):
    """A problem the user can fix; the message says how."""


class InputError(CallscopeError, ValueError):
    """A transcript that cannot be read."""


class NothingToAnalyzeError(CallscopeError):
    """Input that is sound but holds no call: audio, some other document, or silence."""


class ModelError(CallscopeError):
    """A model folder that is missing, damaged or too new."""


class StoreError(CallscopeError):
    """A store that cannot be opened or written."""


def describe(error: "ValidationError") -> str:
    """Say where the first fault is. Pydantic's own message would quote the value."""
    first = error.errors(include_input=False)[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    problem = first["msg"].removeprefix("Value error, ")
    return f"{place.lstrip('.')}: {problem}" if place else problem
