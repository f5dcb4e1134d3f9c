"""The function that erases calls by age. Only it can delete a result, and it exists only when asked for."""

from aws_cdk import Duration, Size
from constructs import Construct

from callscope.reports.export import FOLDER
from callscope.stores.cloud.store import FILES, NAMES
from callscope_infra.call_flows import CallFlows
from callscope_infra.function import LONGEST, Function, Shared, allow
from callscope_infra.report_feed import ReportFeed
from callscope_infra.result_store import ResultStore


class Retention(Function):
    def __init__(
        self, scope: Construct, name: str, *, shared: Shared, store: ResultStore, flows: CallFlows, feed: ReportFeed
    ) -> None:
        super().__init__(
            scope,
            name,
            shared=shared,
            module="retention",
            timeout=LONGEST,
            keeps_failed_events=True,
            disk=Size.gibibytes(3),
        )
        self.equip(
            [
                *store.read_calls(),
                allow("dynamodb:Scan", store.results.table_arn, store.intake.table_arn),
                allow("dynamodb:DeleteItem", store.results.table_arn, store.live.table_arn),
                allow("dynamodb:Query dynamodb:DeleteItem", flows.table.table_arn),
                store.on_intake("dynamodb:Query dynamodb:PutItem dynamodb:DeleteItem", NAMES, FILES),
                allow("s3:ListBucketVersions", store.transcripts.bucket_arn, feed.bucket.bucket_arn),
                store.on_objects(
                    "s3:DeleteObject s3:DeleteObjectVersion", "transcripts/", "documents/topics/", "sagemaker/"
                ),
                store.on_objects(
                    "s3:GetObject s3:PutObject", "documents/topics/discovered", "sagemaker/", "retention/"
                ),
                allow("s3:DeleteObjectVersion", feed.bucket.arn_for_objects(f"{FOLDER}*")),
            ],
            **flows.environment | feed.environment,
        )
        self.run_every(Duration.hours(1))
