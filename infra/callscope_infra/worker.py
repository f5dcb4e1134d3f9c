"""A queue and the function that works through it."""

from aws_cdk import Duration, Size
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_lambda_event_sources as event_sources
from constructs import Construct

from callscope_infra.function import ONE_CORE_MB, Function, Shared


class Worker(Function):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        shared: Shared,
        module: str,
        timeout: Duration,
        batch_size: int = 1,
        memory_mb: int = ONE_CORE_MB,
        disk: Size | None = None,
        max_concurrency: int = 2,
    ) -> None:
        super().__init__(scope, name, shared=shared, module=module, timeout=timeout, memory_mb=memory_mb, disk=disk)
        visibility = Duration.seconds(6 * timeout.to_seconds())
        self.queue = shared.storage.queue(self, "Queue", visibility=visibility, dead_letters=shared.dead_letters)
        self.function.add_environment("OWN_QUEUE_URL", self.queue.queue_url)
        self.target = targets.SqsQueue(self.queue, dead_letter_queue=shared.dead_letters)
        self.function.add_event_source(
            # Not reserved concurrency, of which a new account has none to spare.
            event_sources.SqsEventSource(
                self.queue, batch_size=batch_size, report_batch_item_failures=True, max_concurrency=max_concurrency
            )
        )
