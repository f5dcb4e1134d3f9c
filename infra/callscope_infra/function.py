"""A Lambda function on the library's layer, with a role and a log group of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from aws_cdk import Duration, Size
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_event_sources as event_sources
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from callscope_infra.exemptions import exempt, exempt_object_wildcards
from callscope_infra.storage import Storage

RUNTIME = lambda_.Runtime.PYTHON_3_13
ONE_CORE_MB, NEW_ACCOUNT_MOST_MB = 1769, 3008
LONGEST = Duration.minutes(15)


class Shared(NamedTuple):
    """What every function of a stack is built with."""

    code: Path
    layer: lambda_.ILayerVersion
    dead_letters: sqs.IQueue
    storage: Storage
    environment: Mapping[str, str]
    may_alert: iam.PolicyStatement


def allow(actions: str, *resources: str) -> iam.PolicyStatement:
    return iam.PolicyStatement(actions=actions.split(), resources=list(resources))


class Function(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        shared: Shared,
        module: str,
        timeout: Duration,
        memory_mb: int = ONE_CORE_MB,
        disk: Size | None = None,
        keeps_failed_events: bool = False,
    ) -> None:
        super().__init__(scope, name)
        self._dead_letters = shared.dead_letters
        log_group = shared.storage.log_group(self, "Logs")
        self.role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log_group.grant_write(self.role)
        shared.storage.share_key(self.role)
        self.function = lambda_.Function(
            self,
            "Function",
            runtime=RUNTIME,
            # onnxruntime has crashed at import on Lambda's arm64.
            architecture=lambda_.Architecture.X86_64,
            handler=f"callscope_functions.{module}.handler",
            code=lambda_.Code.from_asset(str(shared.code)),
            layers=[shared.layer],
            role=self.role,
            log_group=log_group,
            timeout=timeout,
            memory_size=memory_mb,
            ephemeral_storage_size=disk,
            environment={"OPENBLAS_NUM_THREADS": "1", **shared.environment},
            dead_letter_queue=shared.dead_letters if keeps_failed_events else None,
        )
        exempt(self.function, "L1", "The layer holds binaries built for this Python.")

    def follow(
        self, table: dynamodb.ITable, only: Mapping[str, Any] | None, *, batch_size: int, wait: Duration
    ) -> None:
        """Takes the table's stream, or the changes in it that fit a pattern."""
        self.function.add_event_source(
            event_sources.DynamoEventSource(
                table,
                starting_position=lambda_.StartingPosition.TRIM_HORIZON,
                batch_size=batch_size,
                max_batching_window=wait,
                filters=[lambda_.FilterCriteria.filter({"dynamodb": only})] if only else None,
                # One record that always fails must not hold up its shard for the stream's whole day.
                bisect_batch_on_error=True,
                retry_attempts=20,
                on_failure=event_sources.SqsDlq(self._dead_letters),
            )
        )
        exempt(self.role, "IAM5[Resource::*]", "dynamodb:ListStreams cannot be limited to a resource.")
        for actions in ("GenerateDataKey*", "ReEncrypt*") if table.encryption_key else ():
            exempt(self.role, f"IAM5[Action::kms:{actions}]", "CDK grants these on the key of a queue or stream.")

    def run_every(self, interval: Duration) -> None:
        schedule = events.Schedule.rate(interval)
        events.Rule(self, "Schedule", schedule=schedule, targets=[targets.LambdaFunction(self.function)])

    def equip(self, statements: Sequence[iam.PolicyStatement], **environment: str) -> None:
        for name, value in environment.items():
            self.function.add_environment(name, value)
        for statement in statements:
            self.role.add_to_policy(statement)
        exempt_object_wildcards(self.role, statements)
