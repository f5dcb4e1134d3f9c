"""Checks a deployed stack: its settings, and then a sample call's whole way through it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from callscope.errors import StoreError
from callscope.operations.background import messages_in
from callscope.operations.findings import Finding, Verdict
from callscope.operations.trial_call import TrialCall
from callscope.stores.cloud.dynamodb import RETRIES, stack_outputs

# Lambda gives a new account about this many.
_LOW_CONCURRENCY = 50


def examine_stack(stack: str, seconds: float) -> Iterator[Finding]:
    """`seconds` is how long each step of the sample call may take."""
    settings, trial = _Settings(stack), TrialCall(stack, seconds)
    checks: dict[str, Callable[[], Verdict]] = {
        "Stack": settings.deployment,
        "Inbox events": settings.notifications,
        "Rules and triggers": settings.triggers,
        "Lambda quota": settings.quota,
        "Dead letters": settings.dead_letters,
        "Alarms": settings.alarms,
        "Alerts": settings.subscribers,
        "Live purpose": trial.follow_live,
        "Sample call": trial.upload,
    }
    try:
        yield from (_finding(name, check) for name, check in checks.items())
        if trial.stored:
            yield _finding("Report files", trial.export)
            yield _finding("Athena", trial.query)
    finally:
        cleared = _finding("Clearing up", trial.clear)
    yield cleared


def _finding(name: str, check: Callable[[], Verdict]) -> Finding:
    try:
        status, detail = check()
    except (BotoCoreError, ClientError, StoreError) as error:
        # Without the sample call nothing has been shown to work.
        status, detail = "problem" if name == "Sample call" else "warning", f"could not be checked: {error}"
    return Finding(check=name, status=status, detail=detail)


def _paged(service: Any, operation: str, key: str, **request: Any) -> list[Any]:
    pages = boto3.client(service, config=RETRIES).get_paginator(operation).paginate(**request)
    return [one for page in pages for one in page.get(key, ())]


def _resources_in(stack: str) -> Iterator[Any]:
    for one in _paged("cloudformation", "list_stack_resources", "StackResourceSummaries", StackName=stack):
        if one["ResourceType"] == "AWS::CloudFormation::Stack":
            yield from _resources_in(one["PhysicalResourceId"])
        else:
            yield one


class _Settings:
    def __init__(self, stack: str) -> None:
        self._stack = stack
        self._inbox, self._letters, self._topic, self._release = stack_outputs(
            stack, "InboxBucket", "DeadLetterQueue", "AlertsTopic", "Release"
        )

    def deployment(self) -> Verdict:
        status = _paged("cloudformation", "describe_stacks", "Stacks", StackName=self._stack)[0]["StackStatus"]
        if status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE", "IMPORT_COMPLETE"):
            return "problem", f"its status is {status}; its events in CloudFormation say why"
        if self._release != version("callscope"):
            return "warning", f"it runs release {self._release}, and this command is {version('callscope')}"
        return "ok", f"release {self._release} is deployed"

    def notifications(self) -> Verdict:
        s3 = boto3.client("s3", config=RETRIES)
        region = s3.head_bucket(Bucket=self._inbox).get("BucketRegion", s3.meta.region_name)
        if region != s3.meta.region_name:
            return "problem", f"{self._inbox} is in {region}, and its events stay there; deploy in that region"
        if "EventBridgeConfiguration" in s3.get_bucket_notification_configuration(Bucket=self._inbox):
            return "ok", f"{self._inbox} sends its events to EventBridge"
        return "problem", f"{self._inbox} sends no events; in the S3 console turn on Properties, Amazon EventBridge"

    def triggers(self) -> Verdict:
        events, functions = boto3.client("events", config=RETRIES), boto3.client("lambda", config=RETRIES)
        rules = (events.describe_rule(Name=name.rpartition("/")[2]) for name in self._resources("AWS::Events::Rule"))
        sources = (
            functions.get_event_source_mapping(UUID=one) for one in self._resources("AWS::Lambda::EventSourceMapping")
        )
        off = [f"the rule {one['Name']} is disabled" for one in rules if one["State"] == "DISABLED"]
        for source in sources:
            state, last = source["State"], source.get("LastProcessingResult", "")
            if state != "Enabled" or last.startswith("PROBLEM"):
                off.append(
                    f"the trigger of {source['FunctionArn'].rpartition(':')[2]} is {state.lower()} {last}".strip()
                )
        return ("problem", "; ".join(off)) if off else ("ok", "all are on")

    def quota(self) -> Verdict:
        most = boto3.client("lambda", config=RETRIES).get_account_settings()["AccountLimit"][
            "UnreservedConcurrentExecutions"
        ]
        if most > _LOW_CONCURRENCY:
            return "ok", f"{most:,} functions can run at once"
        return "warning", f"only {most} functions can run at once; ask for more before you route live calls through it"

    def dead_letters(self) -> Verdict:
        if count := messages_in(self._letters):
            return (
                "problem",
                f"{count:,} waiting; fix the cause that `callscope status` gives, then `callscope redrive`",
            )
        return "ok", "none"

    def alarms(self) -> Verdict:
        own = set(self._resources("AWS::CloudWatch::Alarm"))
        firing = _paged("cloudwatch", "describe_alarms", "MetricAlarms", StateValue="ALARM")
        said = [one.get("AlarmDescription", one["AlarmName"]) for one in firing if one["AlarmName"] in own]
        return ("problem", " ".join(said)) if said else ("ok", f"none of {len(own)} is firing")

    def subscribers(self) -> Verdict:
        found = _paged("sns", "list_subscriptions_by_topic", "Subscriptions", TopicArn=self._topic)
        if any(one["SubscriptionArn"].startswith("arn:") for one in found):
            return "ok", "the topic has a subscriber"
        return "warning", "the subscription awaits its confirmation" if found else "nobody hears them; set alert_email"

    def _resources(self, kind: str) -> list[str]:
        return [one["PhysicalResourceId"] for one in self._listed if one["ResourceType"] == kind]

    @cached_property
    def _listed(self) -> list[Any]:
        return list(_resources_in(self._stack))
