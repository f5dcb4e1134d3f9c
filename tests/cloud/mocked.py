"""The stack's stores, on moto."""

import json
from types import SimpleNamespace

import boto3
from moto import mock_aws as mocked_aws

from callscope.intake.statuses import file_statuses
from callscope.stores.cloud.live import OPEN_INDEX, OPEN_KEY
from callscope.stores.cloud.store import CloudStore
from callscope_functions import analyze as function
from tests.support import ROOT

__all__ = ["mocked_aws", "mocked_store"]


def mocked_store(name):
    for kind in ("results", "intake", "live", "flows", "feed"):
        table, keys = f"{name}-{kind}", ["id"] if kind in ("results", "live") else ["pk", "sk"]
        index = {"IndexName": OPEN_INDEX, "KeySchema": [{"AttributeName": OPEN_KEY, "KeyType": "HASH"}]}
        indexes = [index | {"Projection": {"ProjectionType": "ALL"}}] * (kind == "live")
        boto3.client("dynamodb").create_table(
            TableName=table,
            KeySchema=[
                {"AttributeName": key, "KeyType": kind} for key, kind in zip(keys, ["HASH", "RANGE"], strict=False)
            ],
            AttributeDefinitions=[
                {"AttributeName": key, "AttributeType": "S"} for key in keys + [OPEN_KEY] * len(indexes)
            ],
            **{"GlobalSecondaryIndexes": indexes} if indexes else {},
            BillingMode="PAY_PER_REQUEST",
            StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_AND_OLD_IMAGES"},
        )
    boto3.client("s3").create_bucket(Bucket=f"{name}-transcripts")
    return CloudStore(f"{name}-results", f"{name}-intake", f"{name}-live", f"{name}-transcripts")


BUCKET, KEY = "example-inbox", "calls/call 1+2.json"
CONTEXT = SimpleNamespace(
    function_name="f",
    memory_limit_in_mb=1,
    invoked_function_arn="arn",
    aws_request_id="1",
    get_remaining_time_in_millis=lambda: 900_000,
)
SAMPLE = json.loads((ROOT / "events/analyze.json").read_text())["Records"][0]


class Stack:
    def __init__(self):
        self.store, self.s3 = mocked_store("test"), boto3.client("s3")
        self.s3.create_bucket(Bucket=BUCKET)
        self.large_files = boto3.resource("sqs").create_queue(QueueName="large")
        self.saves = 0
        self.alert_queue = boto3.resource("sqs").create_queue(QueueName="alerts")
        self.dead_letters = boto3.resource("sqs").create_queue(QueueName="dead")
        self.key = boto3.client("secretsmanager").create_secret(Name="key", SecretString="key")["ARN"]
        self.environment = {
            "RESULTS_TABLE": "test-results",
            "INTAKE_TABLE": "test-intake",
            "LIVE_TABLE": "test-live",
            "TRANSCRIPTS_BUCKET": "test-transcripts",
            "LARGE_FILES_QUEUE_URL": self.large_files.url,
            "CUSTOMER_KEY_SECRET": self.key,
            "OWN_QUEUE_URL": self.large_files.url,
            "FLOWS_TABLE": "test-flows",
            "SETUP_BUCKET": BUCKET,
            "FLOW_LEAST_GAIN": "0.03",
            "FLOW_APPROVAL": "False",
            "FEED_TABLE": "test-feed",
            "REPORTS_BUCKET": BUCKET,
            "ALERT_BELOW": "5",
            "STACK_NAME": "test",
            "CALLSCOPE_SETTINGS": '{"time_zone": "Europe/Paris"}',
        }
        self.outputs = {
            f"{kind.title()}Table": f"test-{kind}" for kind in ("results", "intake", "live", "flows", "feed")
        }
        self.outputs |= dict.fromkeys(("InboxBucket", "ReportsBucket"), BUCKET)
        self.outputs |= dict.fromkeys(("InboxLocation", "BackfillLocation"), f"s3://{BUCKET}/calls/")
        self.outputs |= {
            "SetupBucket": "test-setup",
            "TranscriptsBucket": "test-transcripts",
            "BackgroundQueue": self.large_files.url,
            "UploadsQueue": self.large_files.url,
            "DeadLetterQueue": self.dead_letters.url,
            "CallFlowFunction": "call-flow",
            "CustomerKey": self.key,
            "TimeZone": "Europe/Paris",
        }
        events = boto3.client("events")
        events.put_rule(Name="alerts", EventPattern='{"source": ["callscope", "callscope.live"]}')
        events.put_targets(Rule="alerts", Targets=[{"Id": "1", "Arn": self.alert_queue.attributes["QueueArn"]}])

    def alerts(self):
        return [json.loads(message.body) for message in self.alert_queue.receive_messages(MaxNumberOfMessages=10)]

    def upload(self, key, content, **more):
        """Returns the event's body."""
        self.s3.put_object(
            Bucket=BUCKET, Key=key, Body=content if isinstance(content, str | bytes) else json.dumps(content), **more
        )
        self.saves += 1
        event = json.loads(SAMPLE["body"])
        # Sequencers differ in length: as text, "F" would sort after "1E".
        event["detail"]["object"] |= {"key": key, "sequencer": f"{15 * self.saves:X}"}
        return json.dumps(event)

    def deliver(self, *bodies, attempt=1):
        """Returns the positions of the messages to retry."""
        records = [
            SAMPLE | {"messageId": str(at), "body": body, "attributes": {"ApproximateReceiveCount": str(attempt)}}
            for at, body in enumerate(bodies)
        ]
        return [
            int(one["itemIdentifier"]) for one in function.handler({"Records": records}, CONTEXT)["batchItemFailures"]
        ]

    def handed_over(self):
        bodies = []
        while messages := self.large_files.receive_messages(MaxNumberOfMessages=10):
            bodies += [message.body for message in messages]
        return bodies

    def statuses(self):
        return [(file.status, file.analyzed, file.rejected) for file in file_statuses(self.store.outcomes())]

    def items(self):
        return boto3.resource("dynamodb").Table("test-results").scan()["Items"]
