import base64
import json
import time

import boto3
import pytest

from callscope.stores.cloud.live import CloudLive
from callscope.stores.store import in_progress
from callscope_functions import detect_purpose
from tests.cloud.mocked import CONTEXT
from tests.live.support import segment, voice_event
from tests.support import BILLING, DELIVERY, ROOT, native


def stream(*events):
    """Returns the sequence numbers to try again from."""
    datas = (base64.b64encode(json.dumps(event).encode()).decode() for event in events)
    records = [{"kinesis": {"sequenceNumber": str(at), "data": data}} for at, data in enumerate(datas)]
    return [one["itemIdentifier"] for one in detect_purpose.handler({"Records": records}, CONTEXT)["batchItemFailures"]]


def opening(contact, lines=BILLING):
    return voice_event(contact, *(segment(at, *line) for at, line in enumerate(lines[:2])))


@pytest.mark.parametrize("sample", sorted((ROOT / "events").glob("detect-purpose*")), ids=lambda path: path.name)
def test_each_sample_event_stores_and_publishes_its_purpose_once(stack, sample):
    for _ in range(2):
        detect_purpose.handler(json.loads(sample.read_text()), CONTEXT)
    (event,), (listed,) = stack.alerts(), in_progress(stack.store.live)
    assert (event["source"], event["detail"]["call"]) == ("callscope.live", "c1")
    assert "charged twice" in event["detail"]["purpose"]["text"] == listed.purpose.text
    (item,) = boto3.resource("dynamodb").Table("test-live").scan()["Items"]
    assert 3500 < item["expires_at"] - int(time.time()) <= 3600


def test_a_direct_caller_is_told_the_purpose_or_its_mistake(stack):
    assert detect_purpose.handler(native(BILLING[:2], id="c"), CONTEXT)["purpose"]["turn"] == 1
    assert detect_purpose.handler(native(BILLING[:2]), CONTEXT) == {"error": "id: Field required"}


def test_a_purpose_that_could_not_be_published_is_published_on_the_retry_and_holds_up_no_other(stack, monkeypatch):
    publish, events = detect_purpose.publish, ["not an event", opening("a"), opening("b")]
    with monkeypatch.context() as patch:
        patch.setattr(detect_purpose, "publish", lambda *given: 1 / 0 if given[2]["call"] == "a" else publish(*given))
        assert stream(*events) == ["1"]
    assert stream(*events[1:]) == []
    assert [one["detail"]["call"] for one in stack.alerts()] == ["b", "a"]


def test_two_functions_on_one_call_lose_no_segment(stack, monkeypatch):
    put = CloudLive.put

    def interrupted(live, record):
        monkeypatch.setattr(CloudLive, "put", put)
        stream(voice_event("c", segment(1, *DELIVERY[1])))
        return put(live, record)

    monkeypatch.setattr(CloudLive, "put", interrupted)
    stream(voice_event("c", segment(0, *DELIVERY[0])))
    assert [one.turn.text for one in stack.store.live.get("c").turns] == [text for _, text in DELIVERY[:2]]


def test_an_ended_call_stays_ended_and_a_replaced_one_stays_empty(stack):
    stream(
        voice_event("ended", kind="COMPLETED"),
        opening("ended"),
        voice_event("ended", kind="STARTED"),
        opening("replaced"),
    )
    stack.deliver(stack.upload("a.json", native(BILLING, id="replaced")))
    stream(opening("replaced", DELIVERY))
    assert in_progress(stack.store.live) == []
    assert (stack.store.live.get("ended").purpose.turn, stack.store.live.get("replaced").turns) == (1, [])
