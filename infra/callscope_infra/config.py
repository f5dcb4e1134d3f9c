"""A deployment's settings, from the context in `cdk.json` or `cdk deploy -c name=value`."""

from typing import Literal, Self

from constructs import Node
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from callscope.errors import CallscopeError, describe
from callscope.settings import Settings, checked_settings

_ANALYSIS = ("time_zone", "date_order", "key_pattern", "model", "retention_days")
_KEY_ARN = r"arn:[\w-]+:kms:.+:key/.+"
_LOG_DAYS = (1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653)


class Config(BaseModel):
    model_config = ConfigDict(frozen=True)

    stack_name: str = Field(default="Callscope", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    inbox_bucket: str | None = Field(default=None, pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$")
    inbox_prefix: str = Field(default="", pattern=r"^([^/*][^*]*)?$")
    inbox_key_arn: str | None = Field(default=None, pattern=f"^{_KEY_ARN}")
    backfill_location: str | None = Field(default=None, pattern=r"^s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[^*]*)?$")
    backfill_key_arn: str | None = Field(default=None, pattern=f"^{_KEY_ARN}")
    live_stream_arn: str | None = Field(default=None, pattern=r"^arn:[\w-]+:kinesis:[\w-]+:\d{12}:stream/[\w.-]+$")
    live_stream_key_arn: str | None = Field(default=None, pattern=f"^{_KEY_ARN}")
    kms_key: str | None = Field(default=None, pattern=f"^(new|{_KEY_ARN})$")
    log_days: int = 90
    max_concurrency: int = Field(default=4, ge=2, le=1000)
    background_concurrency: int = Field(default=2, ge=2, le=1000)
    alert_email: str | None = Field(default=None, pattern=r"^[^@\s]+@[^@\s]+$")
    alert_below: float = Field(default=3, ge=1, le=10)
    quicksight_principal: str | None = Field(
        default=None, pattern=r"^arn:[\w-]+:quicksight:[\w-]+:\d{12}:(user|group)/.+"
    )
    quicksight_refresh: Literal["hourly", "daily"] | None = None
    flow_least_gain: float = Field(default=0.03, ge=0, lt=1)
    flow_approval: bool = False
    flow_max_choices: int | None = Field(default=None, ge=2)
    gpu: bool = False
    gpu_instance: str = Field(default="ml.g4dn.xlarge", pattern=r"^ml\.[gp]\d[\w-]*\.\w+$")
    gpu_max_instances: int = Field(default=1, ge=1)
    gpu_timeout_minutes: int = Field(default=20, ge=1, le=360)
    training_instance: str = Field(default="ml.g5.xlarge", pattern=r"^ml\.[\w-]+\.\w+$")
    training_spot: bool = True
    retrain_days: int | None = Field(default=None, ge=1)
    retrain_least_new: int = Field(default=200, ge=1)
    analysis: Settings = Settings()

    @field_validator("log_days")
    @classmethod
    def _is_offered(cls, days: int) -> int:
        if days not in _LOG_DAYS:
            raise ValueError(f"CloudWatch keeps logs only for {', '.join(map(str, _LOG_DAYS))} days")
        return days

    @field_validator("backfill_location")
    @classmethod
    def _ends_bucket_name(cls, location: str | None) -> str | None:
        return location and location + "/" * (location.count("/") == 2)

    @model_validator(mode="after")
    def _keys_have_owners(self) -> Self:
        owners = {"inbox": "inbox_bucket", "backfill": "backfill_location", "live_stream": "live_stream_arn"}
        for name, owner in owners.items():
            if getattr(self, f"{name}_key_arn") and not getattr(self, owner):
                raise ValueError(f"{name}_key_arn is the key of something that exists; set {owner} too")
        return self

    @classmethod
    def from_context(cls, node: Node) -> Self:
        def given(names: tuple[str, ...]) -> dict[str, object]:
            return {name: value for name in names if (value := node.try_get_context(name)) not in (None, "")}

        try:
            return cls.model_validate(
                given(tuple(cls.model_fields)) | {"analysis": checked_settings(**given(_ANALYSIS))}
            )
        except ValidationError as error:
            raise CallscopeError(describe(error)) from None
