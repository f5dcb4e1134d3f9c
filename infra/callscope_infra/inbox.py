"""Where transcripts arrive: a new bucket, or a prefix of one that exists."""

from aws_cdk import aws_events as events
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from constructs import Construct

from callscope_infra.config import Config
from callscope_infra.function import allow
from callscope_infra.storage import Storage, announce_objects, arrivals_rule


class Inbox(Construct):
    def __init__(self, scope: Construct, name: str, *, config: Config, storage: Storage) -> None:
        super().__init__(scope, name)
        self._prefix, self._key_arn = config.inbox_prefix, config.inbox_key_arn
        self.bucket: s3.IBucket
        if config.inbox_bucket:
            # Its notification settings are its owner's, so the stack leaves them alone.
            self.bucket = s3.Bucket.from_bucket_name(self, "Bucket", config.inbox_bucket)
            return
        self.bucket = storage.bucket(self, "Bucket")
        announce_objects(self.bucket)

    def announce_to(self, target: events.IRuleTarget) -> None:
        arrivals_rule(self, "Arrivals", self.bucket, [self._prefix] if self._prefix else [], target)

    def read_statements(self) -> list[iam.PolicyStatement]:
        return may_read(self.bucket, self._prefix, self._key_arn)

    @property
    def location(self) -> str:
        return f"s3://{self.bucket.bucket_name}/{self._prefix}"


def may_read(bucket: s3.IBucket, prefix: str, key_arn: str | None) -> list[iam.PolicyStatement]:
    return [
        allow("s3:GetObject", bucket.arn_for_objects(f"{prefix}*")),
        # Without this, S3 reports a deleted object as forbidden.
        allow("s3:ListBucket", bucket.bucket_arn),
        *([allow("kms:Decrypt", key_arn)] if key_arn else []),
    ]
