"""From the tables' streams to report files in S3."""

from aws_cdk import Duration
from constructs import Construct

from callscope.reports.export import FOLDER
from callscope.stores.cloud.store import FILES
from callscope_infra.call_flows import CallFlows
from callscope_infra.function import Function, Shared, allow
from callscope_infra.result_store import ResultStore


class ReportFeed(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        shared: Shared,
        store: ResultStore,
        flows: CallFlows,
        alert_below: float,
    ) -> None:
        super().__init__(scope, name)
        self.bucket = shared.storage.bucket(self, "Bucket")
        self.table = shared.storage.table(self, "Rows", "pk", "sk", is_record=False)
        self.environment = {"FEED_TABLE": self.table.table_name, "REPORTS_BUCKET": self.bucket.bucket_name}

        self.changes = changes = Function(
            self, "Changes", shared=shared, module="changes", timeout=Duration.minutes(5), memory_mb=512
        )
        for table, only in ((store.results, None), (store.intake, {"Keys": {"pk": {"S": [{"prefix": FILES}]}}})):
            changes.follow(table, only, batch_size=500, wait=Duration.seconds(10))
        keeps_rows = "dynamodb:GetItem dynamodb:PutItem dynamodb:UpdateItem dynamodb:DeleteItem"
        changes.equip(
            [allow(keeps_rows, self.table.table_arn), store.on_intake("dynamodb:Query", FILES), shared.may_alert],
            ALERT_BELOW=str(alert_below),
            **self.environment,
        )

        self.export = Function(
            self, "Export", shared=shared, module="export", timeout=Duration.minutes(10), keeps_failed_events=True
        )
        self.export.equip(
            [
                allow("dynamodb:Query dynamodb:PutItem dynamodb:DeleteItem", self.table.table_arn),
                allow("s3:PutObject s3:DeleteObject", self.bucket.arn_for_objects(f"{FOLDER}*")),
                store.on_objects("s3:GetObject", "documents/"),
                store.list_objects(),
                *flows.read_published(),
            ],
            **self.environment | flows.environment,
        )
        self.export.run_every(Duration.minutes(5))
