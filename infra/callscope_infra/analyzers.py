"""The three queues that transcripts wait in. Each has its own function, so none can hold up another."""

from collections.abc import Mapping

from aws_cdk import Duration, Size
from aws_cdk import aws_s3 as s3
from constructs import Construct

from callscope_infra.config import Config
from callscope_infra.function import LONGEST, NEW_ACCOUNT_MOST_MB, Shared, allow
from callscope_infra.inbox import Inbox, may_read
from callscope_infra.result_store import ResultStore
from callscope_infra.worker import Worker


class Analyzers:
    """Not a construct: under another parent the queues would be replaced, and their messages lost."""

    def __init__(
        self,
        scope: Construct,
        *,
        config: Config,
        shared: Shared,
        inbox: Inbox,
        store: ResultStore,
        gpu: Mapping[str, str],
    ) -> None:
        def one_at_a_time(name: str, concurrency: int) -> Worker:
            return Worker(
                scope,
                name,
                shared=shared,
                module="analyze",
                timeout=LONGEST,
                max_concurrency=concurrency,
                memory_mb=NEW_ACCOUNT_MOST_MB,
                disk=Size.gibibytes(3),
            )

        self.calls = Worker(
            scope,
            "Analyzer",
            shared=shared,
            module="analyze",
            batch_size=10,
            timeout=Duration.minutes(5),
            max_concurrency=config.max_concurrency,
        )
        self.large_files = one_at_a_time("LargeFiles", max(config.max_concurrency // 2, 2))
        self.background = one_at_a_time("Background", config.background_concurrency)
        inbox.announce_to(self.calls.target)

        # Old calls are scored on the CPU, so that none loses its scores while the endpoint wakes.
        for worker, overflow, scorer in (
            (self.calls, self.large_files, gpu),
            (self.large_files, self.large_files, gpu),
            (self.background, self.background, {}),
        ):
            worker.equip(
                [
                    *inbox.read_statements(),
                    *store.write_calls(),
                    store.record_intake(),
                    store.read_tombstones(),
                    store.read_customer_key(),
                    allow("dynamodb:PutItem", store.live.table_arn),
                    allow("sqs:SendMessage", overflow.queue.queue_arn),
                ],
                LARGE_FILES_QUEUE_URL=overflow.queue.queue_url,
                CUSTOMER_KEY_SECRET=store.key_arn,
                **scorer,
            )
        if config.backfill_location:
            name, _, prefix = config.backfill_location.removeprefix("s3://").partition("/")
            archive = s3.Bucket.from_bucket_name(scope, "Archive", name)
            self.background.equip(may_read(archive, prefix, config.backfill_key_arn))
