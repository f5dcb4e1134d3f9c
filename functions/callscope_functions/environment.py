"""What the stack tells its functions."""

import os
from typing import TYPE_CHECKING, Self

import boto3
from pydantic import BaseModel, ConfigDict

from callscope.settings import Settings

if TYPE_CHECKING:
    from callscope.stores.cloud.store import CloudStore


class Variables(BaseModel):
    model_config = ConfigDict(alias_generator=str.upper)

    @classmethod
    def read(cls) -> Self:
        return cls.model_validate(dict(os.environ))


class StoreVariables(Variables):
    results_table: str
    intake_table: str
    live_table: str
    transcripts_bucket: str
    stack_name: str
    callscope_settings: str = "{}"

    def store(self) -> "CloudStore":
        from callscope.stores.cloud.store import CloudStore  # A live caller should not wait for this import.

        return CloudStore(self.results_table, self.intake_table, self.live_table, self.transcripts_bucket)

    def settings(self) -> Settings:
        return Settings.model_validate_json(self.callscope_settings)


class KeyedVariables(StoreVariables):
    customer_key_secret: str

    def settings(self) -> Settings:
        key = boto3.client("secretsmanager").get_secret_value(SecretId=self.customer_key_secret)["SecretString"]
        return Settings.model_validate(dict(super().settings()) | {"customer_key": key})


class AnalyzerVariables(KeyedVariables):
    own_queue_url: str
    large_files_queue_url: str
    gpu_endpoint: str | None = None
    first_retry_seconds: float = 30


class UploadVariables(StoreVariables):
    own_queue_url: str


class GpuVariables(StoreVariables):
    gpu_endpoint: str
    gpu_timeout_minutes: float
    answers_queue_url: str


class RetrainingVariables(StoreVariables):
    training_setup: str
    training_code: str
    retrain_least_new: int


class ShelfVariables(Variables):
    flows_table: str
    setup_bucket: str


class ChangesVariables(StoreVariables):
    feed_table: str
    alert_below: float


class ExportVariables(StoreVariables, ShelfVariables):
    feed_table: str
    reports_bucket: str


class FlowVariables(StoreVariables, ShelfVariables):
    flow_least_gain: float
    flow_approval: bool
    flow_max_choices: int | None = None
