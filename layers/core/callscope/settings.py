"""What differs from one call centre to the next."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from callscope.dates import DateOrder
from callscope.errors import CallscopeError, describe
from callscope.key_pattern import compile_pattern


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    time_zone: ZoneInfo = ZoneInfo("UTC")
    """The zone of clock times that name none."""
    date_order: DateOrder | None = None
    """How to read 03/04/2026 when nothing else in the file tells."""
    key_pattern: str | None = None
    """Facts in a file's path, such as `{queue}/{date}/{agent}_{id}.json`."""
    model: Path | None = None
    """A folder from `callscope-train`, used in place of the shipped models that it replaces."""
    scorecards: tuple[Path, ...] = ()
    """Scorecard files, which come before any that are in force in the store."""
    audio: Path | None = None
    """A folder of stereo WAV files, each named like its call."""
    retention_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    """A store takes no call that began longer ago than this, and erases those that it holds."""
    customer_key: SecretStr | None = None
    """The secret for hashing customer identifiers. Without one they are left out."""

    @field_validator("time_zone", mode="wrap")
    @classmethod
    def _is_known(cls, name: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(name)
        except (ValueError, OSError):
            raise ValueError(f"{name} is not a time zone; give one such as Europe/Dublin") from None

    @field_validator("key_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        if pattern:
            compile_pattern(pattern)
        return pattern or None


def checked_settings(**values: object) -> Settings:
    """Settings from what a user typed, with a short message if any is wrong."""
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise CallscopeError(describe(error)) from None
