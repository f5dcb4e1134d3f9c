"""The GPU stack. It is nested, so that one setting and a plain `cdk deploy` add it or take it away."""

from typing import cast

from aws_cdk import Duration, NestedStack
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3_assets as assets
from aws_cdk.aws_sns_subscriptions import SqsSubscription
from constructs import Construct

from callscope.results import WAITING
from callscope.sagemaker.scoring import ANSWERS, REQUESTS
from callscope_infra.config import Config
from callscope_infra.endpoint import Endpoint
from callscope_infra.function import Function, Shared, allow
from callscope_infra.result_store import ResultStore
from callscope_infra.worker import Worker

_CALLS_PER_REQUEST = 100


class GpuStack(NestedStack):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        config: Config,
        shared: Shared,
        store: ResultStore,
        code: assets.Asset,
    ) -> None:
        super().__init__(scope, name)
        endpoint = Endpoint(self, "Scorers", config=config, storage=shared.storage, store=store, code=code)
        self.endpoint_name = endpoint.name
        requests = Function(self, "Requests", shared=shared, module="gpu_requests", timeout=Duration.minutes(5))
        answers = Worker(
            self,
            "Answers",
            shared=shared,
            module="gpu_answers",
            timeout=Duration.minutes(10),
            max_concurrency=config.max_concurrency,
        )
        # A deadline is put off 15 minutes at a time, and Lambda would take a long one for a runaway loop.
        cast(lambda_.CfnFunction, answers.function.node.default_child).recursive_loop = "Allow"
        endpoint.notices.add_subscription(SqsSubscription(answers.queue, raw_message_delivery=True))
        # From the stream, so that every write of a waiting call is sent, whatever befalls the writer.
        is_waiting = {"NewImage": {"unavailable": {"M": {"quality": {"S": [WAITING]}}}}}
        requests.follow(store.results, is_waiting, batch_size=_CALLS_PER_REQUEST, wait=Duration.seconds(30))

        environment = {
            "GPU_ENDPOINT": endpoint.name,
            "GPU_TIMEOUT_MINUTES": str(config.gpu_timeout_minutes),
            "ANSWERS_QUEUE_URL": answers.queue.queue_url,
        }
        reminds = allow("sqs:SendMessage", answers.queue.queue_arn)
        invokes = allow("sagemaker:InvokeEndpointAsync", endpoint.endpoint.ref)
        requests.equip(
            [*store.read_calls(), store.on_objects("s3:PutObject", REQUESTS), invokes, reminds], **environment
        )
        collects = store.on_objects("s3:GetObject s3:DeleteObject", REQUESTS, ANSWERS)
        answers.equip([*store.write_calls(), collects, reminds], **environment)
