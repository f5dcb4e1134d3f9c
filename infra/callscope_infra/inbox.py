"""Where transcripts arrive: a new bucket, or a prefix of one that exists."""

from typing import cast

from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from callscope_infra.config import Config
from callscope_infra.storage import kept_bucket


class Inbox(Construct):
    def __init__(self, scope: Construct, name: str, *, config: Config, access_logs: s3.IBucket) -> None:
        super().__init__(scope, name)
        self._prefix, self._key_arn = config.inbox_prefix, config.inbox_key_arn
        self.bucket: s3.IBucket
        if config.inbox_bucket:
            # Its notification settings are its owner's, so the stack leaves them alone.
            self.bucket = s3.Bucket.from_bucket_name(self, "Bucket", config.inbox_bucket)
            return
        self.bucket = kept_bucket(self, "Bucket", access_logs=access_logs)
        # Set directly: CDK's own switch adds a Lambda function with broad rights.
        cast(
            s3.CfnBucket, self.bucket.node.default_child
        ).notification_configuration = s3.CfnBucket.NotificationConfigurationProperty(
            event_bridge_configuration=s3.CfnBucket.EventBridgeConfigurationProperty(event_bridge_enabled=True)
        )

    def announce_to(self, queue: sqs.IQueue, *, dead_letters: sqs.IQueue) -> None:
        detail: dict[str, object] = {"bucket": {"name": [self.bucket.bucket_name]}}
        if self._prefix:
            detail["object"] = {"key": [{"prefix": self._prefix}]}
        events.Rule(
            self,
            "Arrivals",
            event_pattern=events.EventPattern(source=["aws.s3"], detail_type=["Object Created"], detail=detail),
            targets=[targets.SqsQueue(queue, dead_letter_queue=dead_letters)],
        )

    def read_statements(self) -> list[iam.PolicyStatement]:
        statements = [
            iam.PolicyStatement(actions=["s3:GetObject"], resources=[self.bucket.arn_for_objects(f"{self._prefix}*")]),
            # Without this, S3 reports a deleted object as forbidden.
            iam.PolicyStatement(actions=["s3:ListBucket"], resources=[self.bucket.bucket_arn]),
        ]
        if self._key_arn:
            statements.append(iam.PolicyStatement(actions=["kms:Decrypt"], resources=[self._key_arn]))
        return statements
