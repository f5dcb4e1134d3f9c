"""Builds call flows from business tables, and serves them to Amazon Connect."""

from aws_cdk import Duration
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from constructs import Construct

from callscope.stores.cloud.store import FILES
from callscope_infra.config import Config
from callscope_infra.function import LONGEST, Function, Shared, allow
from callscope_infra.result_store import ResultStore
from callscope_infra.setup_bucket import SetupBucket


class CallFlows(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        config: Config,
        shared: Shared,
        setup: SetupBucket,
        store: ResultStore,
    ) -> None:
        super().__init__(scope, name)
        self.table = shared.storage.table(self, "Flows", "pk", "sk", expires_by="expires_at")
        self.environment = shelf = {"FLOWS_TABLE": self.table.table_name, "SETUP_BUCKET": setup.bucket.bucket_name}
        self._published = published = setup.bucket.arn_for_objects("published/*")

        self.builder = builder = Function(
            self, "Builder", shared=shared, module="call_flow", timeout=LONGEST, keeps_failed_events=True
        )
        target = targets.LambdaFunction(builder.function)
        builder.run_every(Duration.hours(1))
        settings = config.model_dump(
            include={"flow_least_gain", "flow_approval", "flow_max_choices"}, exclude_none=True
        )
        builder.equip(
            [
                *store.read_calls(),
                store.scan_calls(),
                store.on_intake("dynamodb:PutItem", FILES),
                shared.may_alert,
                *setup.hand_over("Tables", ["flows/"], target),
                allow("s3:GetObject s3:PutObject", published),
                allow("dynamodb:Query dynamodb:Scan dynamodb:PutItem", self.table.table_arn),
            ],
            **shelf,
            **{name.upper(): str(value) for name, value in settings.items()},
        )

        self.next_question = Function(
            self, "NextQuestion", shared=shared, module="next_question", timeout=Duration.seconds(8)
        )
        self.next_question.equip(
            [allow("s3:GetObject", published), allow("dynamodb:Query dynamodb:UpdateItem", self.table.table_arn)],
            **shelf,
        )

    def read_published(self) -> list[iam.PolicyStatement]:
        return [allow("s3:GetObject", self._published), allow("dynamodb:Query", self.table.table_arn)]
