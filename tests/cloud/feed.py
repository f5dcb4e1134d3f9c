"""Runs the feed's two functions on moto's streams, and reads what they wrote."""

import gzip
import json

import boto3

from callscope.reports.export import FOLDER
from callscope.stores.cloud.s3 import Bucket
from callscope_functions import changes, export, uploads
from tests.cloud.mocked import BUCKET, CONTEXT
from tests.support import ROOT

SCHEDULE = json.loads((ROOT / "events/schedule.json").read_text())


class Feeder:
    def __init__(self, stack):
        self.stack, self.bucket, self.seen = stack, Bucket(BUCKET), {"results": 0, "intake": 0}

    def records(self):
        """Those since the last time, as the event sources' filters pass them."""
        streams, fresh = boto3.client("dynamodbstreams"), []
        for table, seen in self.seen.items():
            arn = boto3.client("dynamodb").describe_table(TableName=f"test-{table}")["Table"]["LatestStreamArn"]
            (shard,) = streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"]
            start = streams.get_shard_iterator(
                StreamArn=arn, ShardId=shard["ShardId"], ShardIteratorType="TRIM_HORIZON"
            )
            fresh += (records := streams.get_records(ShardIterator=start["ShardIterator"])["Records"])[seen:]
            self.seen[table] = len(records)
        return [one for one in fresh if one["dynamodb"]["Keys"].get("pk", {"S": "FILE#"})["S"].startswith("FILE#")]

    def follow(self, times=1):
        records = self.records()
        for _ in range(times):
            changes.handler({"Records": records}, CONTEXT)

    def run(self, times=1):
        self.follow(times)
        export.handler(SCHEDULE, CONTEXT)

    def set_up(self, key, text):
        uploads.handler({"Records": [{"messageId": "1", "body": self.stack.upload(key, text)}]}, CONTEXT)

    def rows(self, table):
        files = (gzip.decompress(self.bucket.read(key)) for key, _ in self.bucket.listing(f"{FOLDER}{table}/"))
        return sorted((json.loads(line) for file in files for line in file.splitlines()), key=json.dumps)

    def erase(self, call_id):
        boto3.resource("dynamodb").Table("test-results").delete_item(Key={"id": call_id})
