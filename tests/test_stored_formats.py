"""Data as each format version wrote it. The files never change; every later release must open them whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import boto3
import pytest

from callscope import LocalStore, Pipeline, Settings, customisation_of
from callscope.flows import Flow
from callscope.intake.statuses import file_statuses
from callscope.intake.tombstones import was_erased
from callscope.models.bundle import SHIPPED
from callscope.models.manifest import digest
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.support import BILLING, DELIVERY, ROOT, call

VERSIONS = sorted((ROOT / "tests/stored_formats").iterdir())


def local_store(version, folder):
    with closing(sqlite3.connect(folder / "callscope.db")) as database:
        database.executescript((version / "local.sql").read_text())
    return LocalStore(folder)


def cloud_store(version, _):
    store, saved = mocked_store("old"), json.loads((version / "cloud.json").read_text())
    for table in ("results", "intake", "live"):
        for item in saved.get(table, ()):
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
        facts = store.facts_named("call")
        assert [record.facts.agent for record in facts if record.facts.agent] == ["dana"]
        for kind in {"survey", "review"} & expected.keys():
            assert [one.model_dump(mode="json")[kind] for one in facts if getattr(one, kind)] == [expected[kind]]
        assert [file.status for file in file_statuses(store.outcomes())] == ["analyzed", "skipped"]
        if (version / "settings.json").exists():
            settings = json.loads((version / "settings.json").read_text())
            assert customisation_of(store).model_dump(mode="json", include=set(settings)) == settings
            scored = Pipeline(None, customisation_of(store)).score(store.get_call(call_id).result)
            assert (scored.topic.name, scored.quality.items[0].result) == ("Charged twice", "fail")


@pytest.mark.parametrize("restore", [local_store, cloud_store])
def test_an_erased_call_stays_erased_and_a_live_one_goes_on(restore, tmp_path, pipeline):
    with mocked_aws():
        store = restore(ROOT / "tests/stored_formats/3", tmp_path)
        erased, namesake = (pipeline.analyze(call(lines, id="erased")) for lines in (DELIVERY, BILLING))
        assert (was_erased(erased, store), was_erased(namesake, store)) == (True, False)
        assert store.live.get("going").purpose.text == "i was charged twice for my phone bill this month"


def test_a_published_flow_opens_whole():
    saved = (ROOT / "tests/stored_formats/2/flow.json").read_text()
    assert json.loads(Flow.from_json(saved).to_json()) == json.loads(saved)


def test_a_model_folder_of_version_1_is_used(tmp_path):
    """Its manifest, around today's files: the weights are too large to keep twice."""
    text = (ROOT / "tests/stored_formats/1/manifest.json").read_text()
    for name, old in json.loads(text)["files"].items():
        text = text.replace(old, digest(shutil.copyfile(SHIPPED / name, tmp_path / name)))
    (tmp_path / "manifest.json").write_text(text)
    pipeline = Pipeline(Settings(model=tmp_path))
    assert pipeline.models["purpose"].manifest.settings == json.loads(text)["heads"]["purpose"]["settings"]
    assert pipeline.analyze(call(BILLING)).purpose.turn == 1
