"""Data as each format version wrote it. The files never change; every later release must open them whole."""

import json
import sqlite3
from contextlib import closing

import boto3
import pytest

from callscope import LocalStore
from callscope.intake.statuses import file_statuses
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.support import ROOT

VERSIONS = sorted((ROOT / "tests/stored_formats").iterdir())


def local_store(version, folder):
    with closing(sqlite3.connect(folder / "callscope.db")) as database:
        database.executescript((version / "local.sql").read_text())
    return LocalStore(folder)


def cloud_store(version, _):
    store, saved = mocked_store("old"), json.loads((version / "cloud.json").read_text())
    for table in ("results", "intake"):
        for item in saved[table]:
            boto3.client("dynamodb").put_item(TableName=f"old-{table}", Item=item)
    for key, body in saved["transcripts"].items():
        boto3.client("s3").put_object(Bucket="old-transcripts", Key=key, Body=body)
    return store


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
@pytest.mark.parametrize("restore", [local_store, cloud_store])
def test_stored_data_opens_whole(version, restore, tmp_path):
    expected = json.loads((version / "result.json").read_text())
    with mocked_aws():
        store = restore(version, tmp_path)
        (call_id,) = store.ids_named("call")
        assert store.get_call(call_id).result.model_dump(mode="json", include=set(expected)) == expected
        assert [record.facts.agent for record in store.facts_named("call")] == ["dana"]
        assert [file.status for file in file_statuses(store.outcomes())] == ["analyzed", "skipped"]
