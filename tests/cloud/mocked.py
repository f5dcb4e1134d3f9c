"""The stack's stores, on moto."""

import boto3
from moto import mock_aws as mocked_aws

from callscope.stores.cloud import CloudStore

__all__ = ["mocked_aws", "mocked_store"]


def mocked_store(name):
    for table, keys in ((f"{name}-results", ["id"]), (f"{name}-intake", ["pk", "sk"])):
        boto3.client("dynamodb").create_table(
            TableName=table,
            KeySchema=[
                {"AttributeName": key, "KeyType": kind} for key, kind in zip(keys, ["HASH", "RANGE"], strict=False)
            ],
            AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in keys],
            BillingMode="PAY_PER_REQUEST",
        )
    boto3.client("s3").create_bucket(Bucket=f"{name}-transcripts")
    return CloudStore(f"{name}-results", f"{name}-intake", f"{name}-transcripts")
