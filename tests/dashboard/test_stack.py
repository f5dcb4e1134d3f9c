"""`serve --stack`, on moto."""

from datetime import UTC, datetime

import boto3
import pytest

from benchmarks.generated import put_all
from callscope.cli.serve import deployed_stack
from callscope.dashboard.reports import Reports
from callscope.dashboard.site import Site
from callscope.flows import build_flow, read_table
from callscope.intake.ledger import revise
from callscope.intake.records import FileOutcome, LiveRecord
from callscope.results import Purpose
from callscope.stores.cloud.flows import FlowShelf, Publication
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.dashboard.support import call_saying, client_of, ids, override
from tests.reports.support import NOON, ZONE
from tests.support import ROOT

OUTPUTS = {
    "ResultsTable": "test-results",
    "IntakeTable": "test-intake",
    "LiveTable": "test-live",
    "FlowsTable": "test-flows",
    "TranscriptsBucket": "test-transcripts",
    "SetupBucket": "test-transcripts",
}


@pytest.fixture
def cloud(monkeypatch):
    for module in ("cloud.store", "cloud.flows"):
        monkeypatch.setattr(f"callscope.stores.{module}.stack_outputs", lambda _, *keys: [OUTPUTS[key] for key in keys])
    with mocked_aws():
        store = mocked_store("test")
        put_all([call_saying("a", "a zebra"), call_saying("b", "a quokka"), call_saying("c", "a llama")], store)
        yield store


def stack_client(store_folder, days=None):
    folder, deployed = deployed_stack("Callscope", store_folder, days, sync_minutes=15)
    client = client_of(Site(Reports(folder, ZONE), stack=deployed))
    client.refresh()
    return client


def test_a_sync_fetches_only_what_changed_and_drops_what_was_erased(cloud, tmp_path, monkeypatch):
    assert ids(stack_client(tmp_path), q="quokka") == {"b"}
    revise(cloud, "a", lambda held: held.model_copy(update={"queue": "moved"}))
    boto3.resource("dynamodb").Table("test-results").delete_item(Key={"id": "b"})
    fetched, get_call = [], type(cloud).get_call
    monkeypatch.setattr(type(cloud), "get_call", lambda self, name: fetched.append(name) or get_call(self, name))
    client = stack_client(tmp_path)
    assert (fetched, ids(client), ids(client, queue="moved")) == (["a"], {"a", "c"}, {"a"})
    assert not any(b"quokka" in path.read_bytes() for path in tmp_path.glob("*/*"))
    assert [path.name for path in tmp_path.iterdir()] == ["stack-Callscope"]


def test_days_limits_the_copy(cloud, tmp_path):
    put_all([call_saying("today", "hello", started_at=datetime.now(UTC))], cloud)
    revise(cloud, "a", lambda held: held.model_copy(update={"started_at": datetime(2020, 1, 1, tzinfo=UTC)}))
    assert {"a", "today"} & ids(stack_client(tmp_path, days=2)) == {"today"}


def test_an_override_is_written_to_the_stack(cloud, tmp_path):
    client = stack_client(tmp_path)
    override(client, "a", "rudeness", "fail")
    assert cloud.get_call("a").result.quality.auto_failed
    assert ids(client, only="auto_failed") == {"a"}


def test_an_override_that_the_stack_refuses_changes_nothing_here(cloud, tmp_path):
    client = stack_client(tmp_path)
    boto3.client("dynamodb").delete_table(TableName="test-intake")
    answer = override(client, "a", "rudeness", "fail")
    assert (answer.status_code, "cannot use the stack Callscope" in answer.text) == (500, True)
    assert ids(client, only="auto_failed") == set()


def test_the_stacks_files_and_published_flows_are_shown(cloud, tmp_path):
    cloud.put_outcome(FileOutcome(file="f", source="f.json", version="1", arrived_at=NOON, rejected=1, reasons=["cut"]))
    shelf, table = FlowShelf("test-flows", "test-transcripts"), read_table(ROOT / "docs/sample-tables/cable.csv")
    version = shelf.add_version("cable", build_flow(table), table)
    shelf.update(Publication(name="cable"), current=version)
    client = stack_client(tmp_path)
    assert "<div>cut</div>" in client.get("/health").text
    assert f"Version {version} is in force" in client.get("/call-flow").text


def test_calls_in_progress_are_listed_without_waiting_for_a_sync_and_stay_text(cloud, tmp_path):
    client, now = stack_client(tmp_path), datetime.now(UTC)
    assert "No call is in progress" in client.get("/live").text
    purpose = Purpose(turn=0, turns=[0], text="my <b>boiler</b> broke", confidence=1, kind="problem")
    for name, state in (("going", "in_progress"), ("over", "ended")):
        cloud.live.put(
            LiveRecord(id=f"{name}-1", state=state, purpose=purpose, started_at=now, updated_at=now, revision=1)
        )
    page = client.get("/live").text
    assert ("going-1" in page, "over-1" in page, "my &lt;b&gt;boiler" in page) == (True, False, True)
