"""The core stack: a transcript in S3 becomes a result in DynamoDB, and the results shape the call flow."""

import json
from importlib.metadata import version

from aws_cdk import CfnOutput, Duration, Stack
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3_assets as s3_assets
from constructs import Construct

from callscope_infra.alerts import Alerts
from callscope_infra.analyzers import Analyzers
from callscope_infra.call_flows import CallFlows
from callscope_infra.catalog import Catalog
from callscope_infra.config import Config
from callscope_infra.function import LONGEST, RUNTIME, Function, Shared, allow
from callscope_infra.gpu_stack import GpuStack
from callscope_infra.inbox import Inbox
from callscope_infra.layer import CUSTOM_MODEL, Assets
from callscope_infra.live_purpose import LivePurpose
from callscope_infra.monitoring import Monitoring
from callscope_infra.quicksight.stack import QuickSightStack
from callscope_infra.report_feed import ReportFeed
from callscope_infra.result_store import ResultStore
from callscope_infra.retention import Retention
from callscope_infra.retraining import Retraining
from callscope_infra.setup_bucket import SetupBucket
from callscope_infra.storage import Storage
from callscope_infra.worker import Worker


class CoreStack(Stack):
    def __init__(self, scope: Construct, *, config: Config, assets: Assets) -> None:
        super().__init__(scope, config.stack_name, description="Callscope call analytics", analytics_reporting=False)
        storage = Storage(self, config)
        inbox = Inbox(self, "Inbox", config=config, storage=storage)
        setup = SetupBucket(self, "Setup", storage=storage)
        store = ResultStore(self, "Store", storage=storage)
        alerts = Alerts(self, "Alerts", storage=storage, email=config.alert_email)

        layer = lambda_.LayerVersion(
            self, "Library", code=lambda_.Code.from_asset(str(assets.layer)), compatible_runtimes=[RUNTIME]
        )
        settings = config.analysis.model_dump(mode="json", exclude_defaults=True)
        if config.analysis.model:
            settings["model"] = f"/opt/{CUSTOM_MODEL}"
        environment = store.environment | {"CALLSCOPE_SETTINGS": json.dumps(settings), "STACK_NAME": self.stack_name}
        dead_letters = storage.queue(self, "DeadLetters")
        shared = Shared(assets.functions, layer, dead_letters, storage, environment, alerts.statement)

        code = s3_assets.Asset(self, "SageMakerCode", path=str(assets.sagemaker))
        retraining = Retraining(self, "Retraining", config=config, shared=shared, store=store, code=code)
        gpu = {}
        if config.gpu:  # The analyzers are told its name, so they switch over only once the endpoint is in service.
            gpu["GPU_ENDPOINT"] = GpuStack(
                self, "Gpu", config=config, shared=shared, store=store, code=code
            ).endpoint_name
        analyzers = Analyzers(self, config=config, shared=shared, inbox=inbox, store=store, gpu=gpu)
        live = LivePurpose(self, "LivePurpose", config=config, shared=shared, store=store)
        uploads, topics = self._take_uploads(shared, store, setup), self._discover_topics(shared, store)
        flows = CallFlows(self, "CallFlows", config=config, shared=shared, setup=setup, store=store)
        feed = ReportFeed(self, "Feed", shared=shared, store=store, flows=flows, alert_below=config.alert_below)
        catalog = Catalog(self, "Catalog", bucket=feed.bucket)
        if config.quicksight_principal:
            quicksight = QuickSightStack(self, "QuickSight", config=config, catalog=catalog, storage=storage)
            CfnOutput(self, "Dashboard", value=quicksight.url)
        if config.analysis.retention_days:
            retention = Retention(self, "Retention", shared=shared, store=store, flows=flows, feed=feed)
            CfnOutput(self, "RetentionFunction", value=retention.function.function_name)
        monitoring = Monitoring(
            self,
            "Monitoring",
            analyzers=analyzers,
            changes=feed.changes,
            dead_letters=dead_letters,
            alerts=alerts,
            has_gpu=config.gpu,
        )

        outputs = {
            "InboxBucket": inbox.bucket.bucket_name,
            "InboxLocation": inbox.location,
            "BackfillLocation": config.backfill_location or inbox.location,
            "SetupBucket": setup.bucket.bucket_name,
            "ResultsTable": store.results.table_name,
            "IntakeTable": store.intake.table_name,
            "LiveTable": store.live.table_name,
            "CustomerKey": store.key_arn,
            "FlowsTable": flows.table.table_name,
            "TranscriptsBucket": store.transcripts.bucket_name,
            "FeedTable": feed.table.table_name,
            "ReportsBucket": feed.bucket.bucket_name,
            "AthenaDatabase": catalog.database,
            "AthenaWorkgroup": catalog.workgroup,
            "ExportFunction": feed.export.function.function_name,
            "TimeZone": config.analysis.time_zone.key,
            "DeadLetterQueue": dead_letters.queue_url,
            "BackgroundQueue": analyzers.background.queue.queue_url,
            "UploadsQueue": uploads.queue.queue_url,
            "CloudWatchDashboard": monitoring.dashboard.dashboard_name,
            "Release": version("callscope"),
            "LivePurposeFunction": live.function.function_name,
            "AlertsTopic": alerts.topic.topic_arn,
            "RetrainingWorkflow": retraining.workflow.state_machine_arn,
            "TrainingSetup": retraining.setup.model_dump_json(),
            "TopicsFunction": topics.function.function_name,
            "CallFlowFunction": flows.builder.function.function_name,
            "NextQuestionFunction": flows.next_question.function.function_name,
        }
        for name, value in outputs.items():
            CfnOutput(self, name, value=value)

    def _take_uploads(self, shared: Shared, store: ResultStore, setup: SetupBucket) -> Worker:
        uploads = Worker(self, "Uploads", shared=shared, module="uploads", timeout=LONGEST)
        uploads.equip(
            [
                *setup.hand_over("Uploads", ["surveys/", "reviews/", "scorecards/", "topics/"], uploads.target),
                *store.write_calls(),
                store.record_intake(),
                store.read_tombstones(),
                store.write_documents("scorecards/", "topics/rules"),
                allow("sqs:SendMessage", uploads.queue.queue_arn),
                shared.may_alert,
            ]
        )
        return uploads

    def _discover_topics(self, shared: Shared, store: ResultStore) -> Function:
        topics = Function(self, "Topics", shared=shared, module="topics", timeout=LONGEST, keeps_failed_events=True)
        statements = [*store.write_calls(), store.scan_calls(), store.write_documents("topics/discovered")]
        topics.equip([*statements, store.on_objects("s3:GetObject s3:PutObject", "alerts/"), shared.may_alert])
        topics.run_every(Duration.hours(12))
        return topics
