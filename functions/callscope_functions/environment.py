"""What the stack tells a function."""

import os
from typing import Self

import boto3
from pydantic import BaseModel, ConfigDict

from callscope.settings import Settings


class Environment(BaseModel):
    model_config = ConfigDict(alias_generator=str.upper)

    results_table: str
    intake_table: str
    transcripts_bucket: str
    large_files_queue_url: str
    customer_key_secret: str
    callscope_settings: str = "{}"

    @classmethod
    def read(cls) -> Self:
        return cls.model_validate(dict(os.environ))

    def settings(self) -> Settings:
        key = boto3.client("secretsmanager").get_secret_value(SecretId=self.customer_key_secret)["SecretString"]
        return Settings.model_validate(
            dict(Settings.model_validate_json(self.callscope_settings)) | {"customer_key": key}
        )
