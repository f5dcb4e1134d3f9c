"""The workflow that trains a model on SageMaker and promotes it if it is better. It costs nothing until it runs."""

from typing import get_args

from aws_cdk import Duration, Size, Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3_assets as assets
from aws_cdk import aws_stepfunctions as steps
from aws_cdk import aws_stepfunctions_tasks as tasks
from constructs import Construct

from callscope.feedback.trials import Subject
from callscope.sagemaker.archive import TRAINING_IMAGE
from callscope.sagemaker.jobs import JOBS, LAST_TRAINED, Job, TrainingSetup
from callscope_infra.config import Config
from callscope_infra.exemptions import exempt, exempt_object_wildcards
from callscope_infra.function import LONGEST, NEW_ACCOUNT_MOST_MB, Function, Shared, allow
from callscope_infra.result_store import ResultStore
from callscope_infra.sagemaker_role import SageMakerRole
from callscope_infra.storage import Storage


class Retraining(Construct):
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
        jobs = SageMakerRole(
            self,
            "Jobs",
            image=TRAINING_IMAGE,
            log_groups="TrainingJobs",
            statements=[
                allow("s3:GetObject", code.bucket.arn_for_objects(code.s3_object_key)),
                store.on_objects("s3:GetObject", "models/"),
                store.on_objects("s3:GetObject s3:PutObject s3:DeleteObject s3:AbortMultipartUpload", JOBS),
                store.list_objects(),
            ],
        )
        shared.storage.share_key(jobs.role)
        self.setup = TrainingSetup(
            key=shared.storage.key.key_arn if shared.storage.key else None,
            bucket=store.transcripts.bucket_name,
            role=jobs.role.role_arn,
            image=jobs.image,
            instance_type=config.training_instance,
            spot=config.training_spot,
        )
        self._steps = Function(
            self,
            "Steps",
            shared=shared,
            module="retraining",
            timeout=LONGEST,
            memory_mb=NEW_ACCOUNT_MOST_MB,
            disk=Size.gibibytes(4),
        )
        self._steps.equip(
            [
                *store.read_calls(),
                store.scan_calls(),
                store.write_documents("models/"),
                store.on_objects("s3:GetObject s3:PutObject", JOBS, LAST_TRAINED, "models/"),
                store.on_objects("s3:DeleteObject", JOBS),
                shared.may_alert,
            ],
            TRAINING_SETUP=self.setup.model_dump_json(),
            TRAINING_CODE=code.s3_object_url,
            RETRAIN_LEAST_NEW=str(config.retrain_least_new),
        )
        self.workflow = self._workflow(jobs.role, shared.storage)
        if config.retrain_days:
            inputs = (
                events.RuleTargetInput.from_object({"model": one, "scheduled": True}) for one in get_args(Subject)
            )
            events.Rule(
                self,
                "Schedule",
                schedule=events.Schedule.rate(Duration.days(config.retrain_days)),
                targets=[targets.SfnStateMachine(self.workflow, input=one) for one in inputs],
            )

    def _workflow(self, job_role: iam.Role, storage: Storage) -> steps.StateMachine:
        prepare, evaluate, promote, keep, give_up = map(
            self._step, ("prepare", "evaluate", "promote", "keep", "give_up")
        )
        fields = Job.new("any").request(self.setup, "", {}, {})
        train = steps.CustomState(
            self,
            "train",
            state_json={
                "Type": "Task",
                "Resource": f"arn:{Stack.of(self).partition}:states:::sagemaker:createTrainingJob.sync",
                "Parameters": {f"{field}.$": f"$.request.{field}" for field in fields},
                "ResultPath": "$.trained",
                "ResultSelector": {"status.$": "$.TrainingJobStatus"},
            },
        )
        # An account's quota may allow one job at a time.
        train.add_retry(
            errors=["SageMaker.ResourceLimitExceededException"], interval=Duration.minutes(15), max_attempts=3
        )
        give_up.next(steps.Fail(self, "failed", error="RetrainingFailed"))
        for state in (prepare, train, evaluate, promote):
            state.add_catch(give_up, result_path="$.error")
        is_better = (
            steps.Choice(self, "better?")
            .when(steps.Condition.boolean_equals("$.is_better", True), promote)
            .otherwise(keep)
        )
        trained = train.next(evaluate).next(is_better)
        has_data = steps.Choice(self, "enough?").when(steps.Condition.is_present("$.request"), trained).otherwise(keep)

        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("states.amazonaws.com"))
        storage.share_key(role)
        workflow = steps.StateMachine(
            self,
            "Workflow",
            definition_body=steps.DefinitionBody.from_chainable(prepare.next(has_data)),
            role=role,
            logs=steps.LogOptions(destination=storage.log_group(self, "Logs"), level=steps.LogLevel.ALL),
        )
        arn = Stack.of(self).format_arn
        statements = [
            allow(
                "sagemaker:CreateTrainingJob sagemaker:DescribeTrainingJob sagemaker:StopTrainingJob sagemaker:AddTags",
                arn(service="sagemaker", resource="training-job/callscope-*"),
            ),
            allow("sagemaker:ListTags", "*"),
            allow("iam:PassRole", job_role.role_arn),
            allow(
                "events:DescribeRule events:PutRule events:PutTargets",
                arn(service="events", resource="rule/StepFunctionsGetEventsForSageMakerTrainingJobsRule"),
            ),
        ]
        for statement in statements:
            role.add_to_policy(statement)
        # CDK also lets a task invoke every version of its function.
        exempt_object_wildcards(
            role, [*statements, allow("lambda:InvokeFunction", f"{self._steps.function.function_arn}:*")]
        )
        exempt(workflow, "SF2", "Its few steps are all in the execution's history; traces would add nothing.")
        return workflow

    def _step(self, name: str) -> tasks.LambdaInvoke:
        payload = steps.TaskInput.from_object({"step": name, "run": steps.JsonPath.entire_payload})
        return tasks.LambdaInvoke(
            self, name, lambda_function=self._steps.function, payload=payload, payload_response_only=True
        )
