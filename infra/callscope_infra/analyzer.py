"""A queue and the function that works through it."""

from pathlib import Path

from aws_cdk import Duration, RemovalPolicy, Size
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_event_sources as event_sources
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from callscope_infra.exemptions import exempt

RUNTIME = lambda_.Runtime.PYTHON_3_13
_ATTEMPTS = 4


def private_queue(
    scope: Construct, name: str, *, visibility: Duration | None = None, dead_letters: sqs.IQueue | None = None
) -> sqs.Queue:
    return sqs.Queue(
        scope,
        name,
        encryption=sqs.QueueEncryption.SQS_MANAGED,
        enforce_ssl=True,
        # A dead letter keeps its first arrival time, so that queue must hold it the longer.
        retention_period=Duration.days(7 if dead_letters else 14),
        visibility_timeout=visibility,
        dead_letter_queue=sqs.DeadLetterQueue(queue=dead_letters, max_receive_count=_ATTEMPTS)
        if dead_letters
        else None,
    )


class Analyzer(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        code: Path,
        layer: lambda_.ILayerVersion,
        dead_letters: sqs.IQueue,
        batch_size: int,
        timeout: Duration,
        memory_mb: int,
        disk: Size,
        max_concurrency: int,
    ) -> None:
        super().__init__(scope, name)
        visibility = Duration.seconds(6 * timeout.to_seconds())
        self.queue = private_queue(self, "Queue", visibility=visibility, dead_letters=dead_letters)
        log_group = logs.LogGroup(
            self, "Logs", retention=logs.RetentionDays.THREE_MONTHS, removal_policy=RemovalPolicy.DESTROY
        )
        self.role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log_group.grant_write(self.role)
        self.function = lambda_.Function(
            self,
            "Function",
            runtime=RUNTIME,
            # onnxruntime has crashed at import on Lambda's arm64.
            architecture=lambda_.Architecture.X86_64,
            handler="callscope_functions.analyze.handler",
            code=lambda_.Code.from_asset(str(code)),
            layers=[layer],
            role=self.role,
            log_group=log_group,
            timeout=timeout,
            memory_size=memory_mb,
            ephemeral_storage_size=disk,
            environment={"OPENBLAS_NUM_THREADS": "1"},
        )
        exempt(self.function, "L1", "The layer holds binaries built for this Python.")
        self.function.add_event_source(
            # Not reserved concurrency, of which a new account has none to spare.
            event_sources.SqsEventSource(
                self.queue, batch_size=batch_size, report_batch_item_failures=True, max_concurrency=max_concurrency
            )
        )
