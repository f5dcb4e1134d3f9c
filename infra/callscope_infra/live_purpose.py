"""The function that follows calls in progress. It can read no finished call."""

from aws_cdk import Duration
from aws_cdk import aws_kinesis as kinesis
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_event_sources as event_sources
from constructs import Construct

from callscope_infra.config import Config
from callscope_infra.exemptions import exempt
from callscope_infra.function import Function, Shared, allow
from callscope_infra.result_store import ResultStore


class LivePurpose(Function):
    def __init__(self, scope: Construct, name: str, *, config: Config, shared: Shared, store: ResultStore) -> None:
        # Without dead letters, which would hold unredacted speech.
        super().__init__(scope, name, shared=shared, module="detect_purpose", timeout=Duration.minutes(1))
        self.equip(
            [
                allow("dynamodb:GetItem dynamodb:PutItem", store.live.table_arn),
                store.read_tombstones(),
                store.read_customer_key(),
                store.on_objects("s3:GetObject", "documents/", "models/"),
                store.list_objects(),
                shared.may_alert,
                *([allow("kms:Decrypt", config.live_stream_key_arn)] if config.live_stream_key_arn else []),
            ],
            CUSTOMER_KEY_SECRET=store.key_arn,
        )
        if config.live_stream_arn:
            self.function.add_event_source(
                event_sources.KinesisEventSource(
                    kinesis.Stream.from_stream_arn(self, "Stream", config.live_stream_arn),
                    starting_position=lambda_.StartingPosition.LATEST,
                    batch_size=100,
                    report_batch_item_failures=True,
                    # A purpose that comes after the call is no use, and its final transcript is analysed anyway.
                    retry_attempts=5,
                    max_record_age=Duration.minutes(10),
                )
            )
            exempt(self.role, "IAM5[Resource::*]", "kinesis:ListStreams cannot be limited to a resource.")
