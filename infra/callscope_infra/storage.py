"""Buckets, tables, queues, topics and logs as every construct here wants them: encrypted and private."""

from typing import cast

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_events as events
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_logs as logs
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from callscope_infra.config import Config
from callscope_infra.exemptions import exempt
from callscope_infra.key import customer_managed_key

_ATTEMPTS = 6


class Storage:
    def __init__(self, scope: Construct, config: Config) -> None:
        self._log_days = config.log_days
        # S3 delivers access logs only under its own keys, so this bucket is made first.
        self.key: kms.IKey | None = None
        self._access_logs: s3.IBucket | None = None
        access_logs = self.bucket(scope, "AccessLogs")
        access_logs.add_lifecycle_rule(expiration=Duration.days(config.log_days))
        exempt(access_logs, "S1", "This is where access logs go.")
        self.key, self._access_logs = customer_managed_key(scope, "Key", config.kms_key), access_logs

    def bucket(self, scope: Construct, name: str) -> s3.Bucket:
        return s3.Bucket(
            scope,
            name,
            encryption=s3.BucketEncryption.KMS if self.key else s3.BucketEncryption.S3_MANAGED,
            encryption_key=self.key,
            bucket_key_enabled=True if self.key else None,
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            enforce_ssl=True,
            removal_policy=RemovalPolicy.RETAIN,
            server_access_logs_bucket=self._access_logs,
            server_access_logs_prefix=f"{scope.node.id}/" if self._access_logs else None,
            lifecycle_rules=[s3.LifecycleRule(abort_incomplete_multipart_upload_after=Duration.days(7))],
        )

    def table(
        self,
        scope: Construct,
        name: str,
        partition_key: str,
        sort_key: str | None = None,
        *,
        expires_by: str | None = None,
        streams: bool = False,
        is_record: bool = True,
    ) -> dynamodb.Table:
        """A record is backed up, and outlives the stack."""
        table = dynamodb.Table(
            scope,
            name,
            partition_key=text_key(partition_key),
            sort_key=text_key(sort_key) if sort_key else None,
            time_to_live_attribute=expires_by,
            stream=dynamodb.StreamViewType.NEW_AND_OLD_IMAGES if streams else None,
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            encryption=dynamodb.TableEncryption.CUSTOMER_MANAGED if self.key else dynamodb.TableEncryption.AWS_MANAGED,
            encryption_key=self.key,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=is_record
            ),
            removal_policy=RemovalPolicy.RETAIN if is_record else RemovalPolicy.DESTROY,
        )
        if not is_record:
            exempt(table, "DDB3", "It can be made again, and a backup would only keep erased calls for longer.")
        return table

    def queue(
        self, scope: Construct, name: str, *, visibility: Duration | None = None, dead_letters: sqs.IQueue | None = None
    ) -> sqs.Queue:
        redrive = sqs.DeadLetterQueue(queue=dead_letters, max_receive_count=_ATTEMPTS) if dead_letters else None
        return sqs.Queue(
            scope,
            name,
            encryption=sqs.QueueEncryption.KMS if self.key else sqs.QueueEncryption.SQS_MANAGED,
            encryption_master_key=self.key,
            enforce_ssl=True,
            # A dead letter keeps its first arrival time, so that queue must hold it the longer.
            retention_period=Duration.days(7 if dead_letters else 14),
            visibility_timeout=visibility,
            dead_letter_queue=redrive,
        )

    def topic(self, scope: Construct, name: str) -> sns.Topic:
        return sns.Topic(scope, name, enforce_ssl=True, master_key=self.key)

    def log_group(self, scope: Construct, name: str) -> logs.LogGroup:
        group = logs.LogGroup(scope, name, encryption_key=self.key, removal_policy=RemovalPolicy.DESTROY)
        cast(logs.CfnLogGroup, group.node.default_child).retention_in_days = self._log_days
        return group

    def share_key(self, role: iam.Role) -> None:
        """Only for use through a service, so the role's other rights still decide what it can read."""
        if self.key:
            through = {"StringLike": {"kms:ViaService": "*.amazonaws.com"}}
            actions = ["kms:Decrypt", "kms:GenerateDataKey", "kms:Encrypt", "kms:DescribeKey"]
            role.add_to_policy(iam.PolicyStatement(actions=actions, resources=[self.key.key_arn], conditions=through))


def text_key(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)


def announce_objects(bucket: s3.Bucket) -> None:
    """Set directly: CDK's own switch adds a Lambda function with broad rights."""
    cast(
        s3.CfnBucket, bucket.node.default_child
    ).notification_configuration = s3.CfnBucket.NotificationConfigurationProperty(
        event_bridge_configuration=s3.CfnBucket.EventBridgeConfigurationProperty(event_bridge_enabled=True)
    )


def arrivals_rule(
    scope: Construct, name: str, bucket: s3.IBucket, prefixes: list[str], target: events.IRuleTarget
) -> None:
    detail: dict[str, object] = {"bucket": {"name": [bucket.bucket_name]}}
    if prefixes:
        detail["object"] = {"key": [{"prefix": prefix} for prefix in prefixes]}
    pattern = events.EventPattern(source=["aws.s3"], detail_type=["Object Created"], detail=detail)
    events.Rule(scope, name, event_pattern=pattern, targets=[target])
