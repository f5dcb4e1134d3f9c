"""An asynchronous endpoint for the neural scorers, which sleeps when there is no backlog."""

from aws_cdk import Duration, Stack
from aws_cdk import aws_applicationautoscaling as scaling
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3_assets as assets
from aws_cdk import aws_sagemaker as sagemaker
from aws_cdk.aws_cloudwatch_actions import ApplicationScalingAction
from constructs import Construct

from callscope.sagemaker.archive import SERVING_IMAGE
from callscope.sagemaker.scoring import ANSWERS, REQUESTS
from callscope_infra.config import Config
from callscope_infra.function import allow
from callscope_infra.result_store import ResultStore
from callscope_infra.sagemaker_role import SageMakerRole
from callscope_infra.storage import Storage

_VARIANT, _REQUESTS_PER_INSTANCE = "Scorers", 3


class Endpoint(Construct):
    def __init__(
        self, scope: Construct, name: str, *, config: Config, storage: Storage, store: ResultStore, code: assets.Asset
    ) -> None:
        super().__init__(scope, name)
        self.notices = storage.topic(self, "Notices")
        runner = SageMakerRole(
            self,
            "Runner",
            image=SERVING_IMAGE,
            log_groups="Endpoints/",
            statements=[
                allow("s3:GetObject", code.bucket.arn_for_objects(code.s3_object_key)),
                store.on_objects("s3:GetObject", REQUESTS, "models/"),
                store.on_objects("s3:PutObject s3:AbortMultipartUpload", ANSWERS),
                store.list_objects(),
                allow("sns:Publish", self.notices.topic_arn),
            ],
        )
        storage.share_key(runner.role)
        environment = {
            "TRANSCRIPTS_BUCKET": store.transcripts.bucket_name,
            "CALLSCOPE_DEVICE": "cuda",
            "OPENBLAS_NUM_THREADS": "1",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAYSERVE_BACKEND_TIMEOUT": "900",
        }
        model = sagemaker.CfnModel(
            self,
            "Model",
            execution_role_arn=runner.role.role_arn,
            primary_container=sagemaker.CfnModel.ContainerDefinitionProperty(
                image=runner.image, model_data_url=code.s3_object_url, environment=environment
            ),
        )
        model.node.add_dependency(runner)
        self.endpoint = sagemaker.CfnEndpoint(
            self, "Endpoint", endpoint_config_name=self._config(config, store, model).attr_endpoint_config_name
        )
        self.name = self.endpoint.attr_endpoint_name
        self._scale(config.gpu_max_instances)

    def _config(self, config: Config, store: ResultStore, model: sagemaker.CfnModel) -> sagemaker.CfnEndpointConfig:
        kind, topic = sagemaker.CfnEndpointConfig, self.notices.topic_arn
        variant = kind.ProductionVariantProperty(
            variant_name=_VARIANT,
            model_name=model.attr_model_name,
            instance_type=config.gpu_instance,
            initial_instance_count=1,
            initial_variant_weight=1,
            # onnxruntime's wheel needs the driver of CUDA 13.
            inference_ami_version="al2023-ami-sagemaker-inference-gpu-4-1",
            container_startup_health_check_timeout_in_seconds=900,
        )
        asynchronous = kind.AsyncInferenceConfigProperty(
            client_config=kind.AsyncInferenceClientConfigProperty(
                max_concurrent_invocations_per_instance=_REQUESTS_PER_INSTANCE
            ),
            output_config=kind.AsyncInferenceOutputConfigProperty(
                s3_output_path=store.transcripts.s3_url_for_object(ANSWERS),
                kms_key_id=key.key_arn if (key := store.transcripts.encryption_key) else None,
                s3_failure_path=store.transcripts.s3_url_for_object(f"{ANSWERS}failed/"),
                notification_config=kind.AsyncInferenceNotificationConfigProperty(
                    success_topic=topic, error_topic=topic
                ),
            ),
        )
        return kind(self, "Config", production_variants=[variant], async_inference_config=asynchronous)

    def _scale(self, most: int) -> None:
        def metric(name: str) -> cloudwatch.Metric:
            return cloudwatch.Metric(
                namespace="AWS/SageMaker",
                metric_name=name,
                dimensions_map={"EndpointName": self.name},
                statistic="Average",
                period=Duration.minutes(1),
            )

        target = scaling.ScalableTarget(
            self,
            "Instances",
            service_namespace=scaling.ServiceNamespace.SAGEMAKER,
            scalable_dimension="sagemaker:variant:DesiredInstanceCount",
            resource_id=f"endpoint/{self.name}/variant/{_VARIANT}",
            min_capacity=0,
            max_capacity=most,
            role=iam.Role.from_role_arn(self, "ScalingRole", _linked_role(self), mutable=False),
        )
        target.scale_to_track_metric(
            "Backlog",
            custom_metric=metric("ApproximateBacklogSizePerInstance"),
            target_value=2 * _REQUESTS_PER_INSTANCE,
        )
        # Target tracking alone would leave a small backlog waiting at zero instances.
        wake = scaling.StepScalingAction(
            self,
            "Wake",
            scaling_target=target,
            adjustment_type=scaling.AdjustmentType.CHANGE_IN_CAPACITY,
            metric_aggregation_type=scaling.MetricAggregationType.AVERAGE,
            cooldown=Duration.minutes(5),
        )
        wake.add_adjustment(adjustment=1, lower_bound=0)
        asleep = metric("HasBacklogWithoutCapacity").create_alarm(self, "Asleep", threshold=1, evaluation_periods=1)
        asleep.add_alarm_action(ApplicationScalingAction(wake))


def _linked_role(scope: Construct) -> str:
    """AWS makes it on first use."""
    name = "sagemaker.application-autoscaling.amazonaws.com/AWSServiceRoleForApplicationAutoScaling_SageMakerEndpoint"
    return Stack.of(scope).format_arn(service="iam", region="", resource=f"role/aws-service-role/{name}")
