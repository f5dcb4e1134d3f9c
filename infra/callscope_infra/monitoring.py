"""Alarms, which go to the alerts topic, and a CloudWatch dashboard."""

from aws_cdk import Duration, Stack
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_sqs as sqs
from aws_cdk.aws_cloudwatch_actions import SnsAction
from constructs import Construct

from callscope_infra.alerts import Alerts
from callscope_infra.analyzers import Analyzers
from callscope_infra.function import Function
from callscope_infra.worker import Worker

_PERIOD = Duration.minutes(5)


class Monitoring(Construct):
    """Make it last: it watches every function that the stack has by then."""

    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        analyzers: Analyzers,
        changes: Function,
        dead_letters: sqs.IQueue,
        alerts: Alerts,
        has_gpu: bool,
    ) -> None:
        super().__init__(scope, name)
        self._stack, self._action = Stack.of(self), SnsAction(alerts.topic)
        self._alarms: list[cloudwatch.IAlarm] = []
        functions = {one.node.id: one for one in self._stack.node.find_all() if isinstance(one, Function)}
        workers = {name: one for name, one in functions.items() if isinstance(one, Worker)}

        letters = dead_letters.metric_approximate_number_of_messages_visible()
        self._alarm("DeadLetters", letters, 1, "Work was given up on. Fix the cause, then run `callscope redrive`.")
        for name, worker in workers.items():
            # A backfill is meant to wait, but no message lasts beyond seven days.
            minutes = 15 if worker is analyzers.calls else 3 * 24 * 60 if worker is analyzers.background else 6 * 60
            age = worker.queue.metric_approximate_age_of_oldest_message()
            self._alarm(f"{name}Waits", age, 60 * minutes, f"Work has waited over {minutes:,} minutes for {name}.")
        for name, one in functions.items():
            # One error is mostly cured by its retry. A scheduled run that fails slowly ends as a dead letter.
            errors = one.function.metric_errors(period=Duration.minutes(15))
            self._alarm(f"{name}Errors", errors, 3, f"The {name} function is failing. Its log says where.")
        self._alarm("Retries", self._own("Retries"), 1, "Some work has failed in each of the last three periods.", 3)
        lag = changes.function.metric("IteratorAge", statistic="Maximum")
        self._alarm("FeedLag", lag, 15 * 60_000, "Changes reach the report feed over 15 minutes late.")
        backlog = self._own("ExportBacklog", "Maximum")
        self._alarm("ExportLag", backlog, 1, "The export has not caught up for half an hour.", 6)
        lost = cloudwatch.Metric(
            namespace="AWS/Events",
            metric_name="FailedInvocations",
            dimensions_map={"RuleName": alerts.rule.ref},
            statistic="Sum",
        )
        self._alarm("LostAlerts", lost, 1, "EventBridge could not deliver an alert to the topic.")
        if has_gpu:
            why = "The GPU endpoint failed or answered too late, so calls were scored on the CPU."
            self._alarm("GpuFallbacks", self._own("GpuFallbacks"), 1, why)

        queues = {name: one.queue for name, one in workers.items()} | {"Dead letters": dead_letters}
        graphs = {
            "Calls and files": [self._own(name) for name in ("Analyzed", "Skipped", "Rejected", "LivePurposes")],
            "Waiting": [one.metric_approximate_number_of_messages_visible(label=name) for name, one in queues.items()],
            "Longest wait, in seconds": [
                one.queue.metric_approximate_age_of_oldest_message(label=name) for name, one in workers.items()
            ],
            "Errors": [
                self._own("Retries"),
                *(one.function.metric_errors(label=name) for name, one in functions.items()),
            ],
            "Throttles": [one.function.metric_throttles(label=name) for name, one in functions.items()],
            "Analyzer, per batch": [analyzers.calls.function.metric_duration(statistic=one) for one in ("p50", "p95")],
            "Feed lag": [lag],
            "Report partitions left to export": [backlog],
        }
        widgets = [cloudwatch.GraphWidget(title=title, left=metrics, width=12) for title, metrics in graphs.items()]
        self.dashboard = cloudwatch.Dashboard(self, "Dashboard", default_interval=Duration.hours(12))
        self.dashboard.add_widgets(
            cloudwatch.AlarmStatusWidget(title="Alarms", alarms=self._alarms, width=24, height=5)
        )
        self.dashboard.add_widgets(*widgets)

    def _own(self, name: str, statistic: str = "Sum") -> cloudwatch.Metric:
        dimensions = {"service": "callscope", "stack": self._stack.stack_name}
        return cloudwatch.Metric(
            namespace="Callscope", metric_name=name, dimensions_map=dimensions, statistic=statistic, period=_PERIOD
        )

    def _alarm(self, name: str, metric: cloudwatch.Metric, threshold: float, meaning: str, periods: int = 1) -> None:
        alarm = metric.create_alarm(
            self,
            name,
            alarm_description=meaning,
            threshold=threshold,
            evaluation_periods=periods,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(self._action)
        self._alarms.append(alarm)
