import sqlite3

import pytest
from boto3.dynamodb.conditions import ConditionBase
from hypothesis import given
from hypothesis import strategies as st

from callscope import LocalStore
from callscope.errors import StoreError
from callscope.intake.ledger import Ledger
from callscope.intake.pieces import MOST_PIECES, divide
from callscope.intake.reading import read_file
from callscope.intake.sources import local_file
from callscope.intake.submissions import submit
from tests.cloud.mocked import mocked_aws, mocked_store
from tests.support import BILLING, DELIVERY, native


@pytest.fixture(params=["local", "cloud"])
def store(request, tmp_path):
    with mocked_aws():
        yield LocalStore(tmp_path / "store") if request.param == "local" else mocked_store("store")


@pytest.fixture
def submission(write, pipeline):
    def submission(name, content):
        file = local_file(write(name, content))
        (entry,) = read_file(file, pipeline.settings)
        return submit(file, *entry, pipeline)

    return submission


@pytest.mark.parametrize("rival", ["a newer save", "a contact record"])
def test_a_writer_that_slips_in_between_read_and_write_is_not_undone(store, submission, pipeline, rival, monkeypatch):
    ledger, put_call = Ledger(store, pipeline.score), store.put_call
    older = submission("a.json", native(BILLING, id="a"))

    def interrupted(call):
        monkeypatch.setattr(store, "put_call", put_call)
        if rival == "a newer save":
            ledger.record_call(submission("a.json", native(DELIVERY, id="a", agent="dana")))
        else:
            ledger.record_facts(submission("facts.csv", "call_id,agent\na,dana"))
        return put_call(call)

    monkeypatch.setattr(store, "put_call", interrupted)
    ledger.record_call(older)
    assert store.get_call("a").result.agent == "dana"


def test_a_write_does_not_bring_back_a_call_that_was_erased_since_it_was_read(store, submission):
    assert not store.put_call(submission("a.json", native(BILLING, id="a")).model_copy(update={"revision": 2}))
    assert store.get_call("a") is None


def test_a_result_too_large_for_an_item_is_kept_whole(store, submission):
    call = submission("a.json", native(BILLING, id="a"))
    scored, purpose = call.result.satisfaction, call.result.purpose
    endless = {
        "satisfaction": scored.model_copy(update={"turns": scored.turns * 8000}),
        "purpose": purpose.model_copy(update={"text": "and so on " * 50_000}),
    }
    call = call.model_copy(update={"result": call.result.model_copy(update=endless), "revision": 1})
    assert store.put_call(call)
    assert store.get_call("a") == call
    assert [one.satisfaction.score for one in store.results(with_turns=False)] == [scored.score]


def test_threads_do_not_share_the_numbering_of_a_conditions_placeholders(submission):
    with mocked_aws():
        store = mocked_store("store")
        sent = []
        store._intake.meta.client.meta.events.register(
            "provide-client-params", lambda params, **_: sent.extend(params.values())
        )
        Ledger(store).record_call(submission("a.json", native(BILLING)))
        assert sent
        assert not any(isinstance(value, ConditionBase) for value in sent)


def test_a_store_from_a_newer_release_is_refused(tmp_path):
    with LocalStore(tmp_path):
        pass
    sqlite3.connect(tmp_path / "callscope.db").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(StoreError, match="newer Callscope"):
        LocalStore(tmp_path)


@given(st.lists(st.integers(1, 3_000_000), max_size=600))
def test_pieces_cover_every_entry_once(sizes):
    pieces = divide(sizes)
    assert [size for piece in pieces for size in sizes[piece]] == sizes
    assert len(pieces) <= MOST_PIECES
