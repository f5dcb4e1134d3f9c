"""The optional customer-managed key."""

from aws_cdk import RemovalPolicy, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from constructs import Construct

NEW_KEY = "new"


def customer_managed_key(scope: Construct, name: str, setting: str | None) -> kms.IKey | None:
    """A key that exists keeps its own policy, which must hold the statements given to a new one."""
    if setting != NEW_KEY:
        return kms.Key.from_key_arn(scope, name, setting) if setting else None
    stack = Stack.of(scope)
    key = kms.Key(
        scope, name, description="Callscope's data", enable_key_rotation=True, removal_policy=RemovalPolicy.RETAIN
    )
    log_groups = stack.format_arn(service="logs", resource="log-group:*")
    key.add_to_resource_policy(
        iam.PolicyStatement(
            principals=[iam.ServicePrincipal(f"logs.{stack.region}.amazonaws.com")],
            actions=["kms:Encrypt", "kms:Decrypt", "kms:ReEncrypt*", "kms:GenerateDataKey*", "kms:DescribeKey"],
            resources=["*"],
            conditions={"ArnLike": {"kms:EncryptionContext:aws:logs:arn": log_groups}},
        )
    )
    # These write to encrypted queues and topics: S3's events, alarms, and the endpoint's notices.
    senders = [iam.ServicePrincipal(f"{service}.amazonaws.com") for service in ("events", "cloudwatch", "sns")]
    key.add_to_resource_policy(
        iam.PolicyStatement(
            principals=senders,
            actions=["kms:Decrypt", "kms:GenerateDataKey*"],
            resources=["*"],
            conditions={"StringEqualsIfExists": {"aws:SourceAccount": stack.account}},
        )
    )
    return key
