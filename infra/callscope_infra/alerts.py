"""The functions' alerts: events on the default bus, copied to a topic that people can subscribe to."""

from aws_cdk import Stack
from aws_cdk import aws_events as events
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns_subscriptions as subscriptions
from constructs import Construct

from callscope_infra.function import allow
from callscope_infra.storage import Storage


class Alerts(Construct):
    def __init__(self, scope: Construct, name: str, *, storage: Storage, email: str | None) -> None:
        super().__init__(scope, name)
        stack = Stack.of(self)
        self.topic = storage.topic(self, "Topic")
        if email:
            self.topic.add_subscription(subscriptions.EmailSubscription(email))
        alarms = iam.ServicePrincipal("cloudwatch.amazonaws.com")
        from_here = {"StringEquals": {"aws:SourceAccount": stack.account}}
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[alarms], actions=["sns:Publish"], resources=[self.topic.topic_arn], conditions=from_here
            )
        )
        # Through a role: a topic policy for EventBridge cannot be limited to one rule.
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("events.amazonaws.com"))
        role.add_to_policy(allow("sns:Publish", self.topic.topic_arn))
        storage.share_key(role)
        self.rule = events.CfnRule(
            self,
            "Rule",
            event_pattern={"source": ["callscope"], "detail": {"stack": [stack.stack_name]}},
            targets=[events.CfnRule.TargetProperty(id="Topic", arn=self.topic.topic_arn, role_arn=role.role_arn)],
        )
        self.statement = allow(
            "events:PutEvents", stack.format_arn(service="events", resource="event-bus", resource_name="default")
        )
