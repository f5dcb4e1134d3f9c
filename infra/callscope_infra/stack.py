"""The core stack: a transcript in S3 becomes a result in DynamoDB."""

import json
from functools import partial

from aws_cdk import CfnOutput, Duration, Size, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from callscope_infra.analyzer import RUNTIME, Analyzer, private_queue
from callscope_infra.config import Config
from callscope_infra.exemptions import exempt, exempt_object_wildcards
from callscope_infra.inbox import Inbox
from callscope_infra.layer import CUSTOM_MODEL, Assets
from callscope_infra.result_store import ResultStore
from callscope_infra.storage import kept_bucket

_ONE_CORE_MB = 1769
_NEW_ACCOUNT_MOST_MB = 3008


class CoreStack(Stack):
    def __init__(self, scope: Construct, *, config: Config, assets: Assets) -> None:
        super().__init__(scope, config.stack_name, description="Callscope call analytics", analytics_reporting=False)
        access_logs = kept_bucket(self, "AccessLogs", access_logs=None)
        access_logs.add_lifecycle_rule(expiration=Duration.days(90))
        exempt(access_logs, "S1", "This is where access logs go.")
        inbox = Inbox(self, "Inbox", config=config, access_logs=access_logs)
        store = ResultStore(self, "Store", access_logs=access_logs)

        dead_letters = private_queue(self, "DeadLetters")
        layer = lambda_.LayerVersion(
            self, "Library", code=lambda_.Code.from_asset(str(assets.layer)), compatible_runtimes=[RUNTIME]
        )
        analyzer = partial(Analyzer, self, code=assets.functions, layer=layer, dead_letters=dead_letters)
        calls = analyzer(
            "Analyzer",
            batch_size=10,
            timeout=Duration.minutes(5),
            memory_mb=_ONE_CORE_MB,
            disk=Size.mebibytes(512),
            max_concurrency=config.max_concurrency,
        )
        # A queue of its own, so that a file of 100,000 calls never holds up new ones.
        large_files = analyzer(
            "LargeFiles",
            batch_size=1,
            timeout=Duration.minutes(15),
            memory_mb=_NEW_ACCOUNT_MOST_MB,
            disk=Size.gibibytes(3),
            max_concurrency=max(config.max_concurrency // 2, 2),
        )
        inbox.announce_to(calls.queue, dead_letters=dead_letters)

        settings = config.analysis.model_dump(mode="json", exclude_none=True)
        if config.analysis.model:
            settings["model"] = f"/opt/{CUSTOM_MODEL}"
        environment = store.environment | {
            "LARGE_FILES_QUEUE_URL": large_files.queue.queue_url,
            "CALLSCOPE_SETTINGS": json.dumps(settings),
        }
        hand_over = iam.PolicyStatement(actions=["sqs:SendMessage"], resources=[large_files.queue.queue_arn])
        for worker in (calls, large_files):
            for name, value in environment.items():
                worker.function.add_environment(name, value)
            statements = [*inbox.read_statements(), *store.write_statements(), hand_over]
            for statement in statements:
                worker.role.add_to_policy(statement)
            exempt_object_wildcards(worker.role, statements)

        outputs = {
            "InboxBucket": inbox.bucket.bucket_name,
            "ResultsTable": store.results.table_name,
            "IntakeTable": store.intake.table_name,
            "TranscriptsBucket": store.transcripts.bucket_name,
            "DeadLetterQueue": dead_letters.queue_url,
        }
        for name, value in outputs.items():
            CfnOutput(self, name, value=value)
