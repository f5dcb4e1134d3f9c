"""The dashboard follows the store, and writes to it only through the ledger."""

import sqlite3
import stat
from contextlib import closing
from zoneinfo import ZoneInfo

from benchmarks.generated import put_all
from callscope.dashboard.index import INDEX_FILE
from callscope.dashboard.reports import Reports
from callscope.dashboard.site import Site
from callscope.intake.ledger import Ledger, revise
from callscope.intake.records import FileOutcome
from callscope.stores.local.changes import WatchedStore
from callscope.stores.local.store import DATABASE_FILE
from tests.dashboard.support import call_saying, client_of, exported, ids, local_client, override
from tests.reports.support import NOON


def delete(folder, call_id):
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as database, database:
        database.execute("DELETE FROM calls WHERE id = ?", (call_id,))


def test_calls_that_come_change_and_go_do_so_in_figures_and_search(tmp_path, store):
    put_all([call_saying("a", "a zebra"), call_saying("b", "a quokka")], store)
    client = local_client(tmp_path)
    put_all([call_saying("c", "a zebra")], store)
    revise(store, "a", lambda _: call_saying("a", "a llama", agent="new"))
    delete(tmp_path, "b")
    client.refresh()
    assert [ids(client, q=word) for word in ("zebra", "llama", "quokka")] == [{"c"}, {"a"}, set()]
    assert (len(exported(client)), ids(client, agent="new"), ids(client, item="greeting")) == (2, {"a"}, {"a", "c"})
    assert client.get("/call?id=b").status_code == 404
    assert not any(b"quokka" in path.read_bytes() for path in tmp_path.glob(f"{INDEX_FILE}*"))


def test_a_file_leaves_the_health_view_once_it_is_put_right(tmp_path, store):
    bad = FileOutcome(file="f", source="f.json", version="1", arrived_at=NOON, rejected=1, reasons=["cut short"])
    store.put_outcome(bad)
    client = local_client(tmp_path)
    assert "cut short" in client.get("/health").text
    store.put_outcome(FileOutcome(file="f", source="f.json", version="2", arrived_at=NOON, analyzed=1))
    client.refresh()
    assert "f.json" not in client.get("/health").text


def test_a_call_replaced_while_nothing_was_serving_is_read_again(tmp_path, store):
    put_all([call_saying("a", "a zebra")], store)
    local_client(tmp_path)
    delete(tmp_path, "a")
    put_all([call_saying("a", "a wildebeest")], store)
    assert ids(local_client(tmp_path), q="wildebeest") == {"a"}


def test_a_later_start_reads_only_the_calls_that_changed(tmp_path, store, monkeypatch):
    put_all([call_saying("a", "one"), call_saying("b", "two")], store)
    first = local_client(tmp_path)
    revise(store, "b", lambda held: held.model_copy(update={"queue": "moved"}))
    read, stamped = [], WatchedStore.stamped
    monkeypatch.setattr(WatchedStore, "stamped", lambda self, wanted: read.extend(wanted) or stamped(self, wanted))
    second = local_client(tmp_path)
    first.refresh()
    assert read == ["b"]
    assert [(ids(one), ids(one, queue="moved")) for one in (first, second)] == [({"a", "b"}, {"b"})] * 2


def test_the_index_is_private_and_is_rebuilt_when_damaged_missing_or_for_another_zone(tmp_path, store):
    put_all([call_saying("a", "a zebra", started_at="2026-04-01T20:00:00Z")], store)
    assert exported(local_client(tmp_path))[0]["day"] == "2026-04-02"
    assert exported(client_of(Site(Reports(tmp_path, ZoneInfo("UTC")))))[0]["day"] == "2026-04-01"
    (tmp_path / INDEX_FILE).write_bytes(b"rubbish" * 1000)
    client = local_client(tmp_path)
    assert ids(client, q="zebra") == {"a"}
    (tmp_path / INDEX_FILE).unlink()
    client.refresh()
    assert (ids(client, q="zebra"), len(exported(client))) == ({"a"}, 1)
    assert stat.S_IMODE((tmp_path / INDEX_FILE).stat().st_mode) == 0o600


def test_pages_answer_while_a_writer_holds_the_store(tmp_path, store):
    put_all([call_saying("a", "hello")], store)
    client = local_client(tmp_path)
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as writer:
        writer.execute("DELETE FROM calls")
        client.refresh()
        assert [client.get(path).status_code for path in ("/call?id=a", "/call-backs")] == [200, 200]


def test_an_override_counts_at_once_survives_a_new_analysis_and_can_be_withdrawn(tmp_path, store):
    put_all([call_saying("a", "hello")], store)
    client, analysed = local_client(tmp_path), store.get_call("a")
    assert [override(client, "a", item, "fail").status_code for item in ("greeting", "rudeness")] == [303, 303]
    assert ids(client, only="auto_failed") == ids(client, item="greeting", verdict="overridden") == {"a"}

    again = analysed.model_copy(update={"origin": analysed.origin.model_copy(update={"version": "2"})})
    Ledger(store, rescore=lambda result: result).record_call(again)
    assert store.get_call("a").result.review.verdicts == {"greeting": "fail", "rudeness": "fail"}

    override(client, "a", "rudeness", "undo")
    assert exported(client)[0]["quality"] == "87.5"
    override(client, "a", "greeting", "undo")
    assert store.get_call("a").result == analysed.result


def test_an_override_must_name_a_real_call_item_and_verdict(tmp_path, store):
    put_all([call_saying("a", "hello")], store)
    client = local_client(tmp_path)
    tries = ("b", "greeting", "fail"), ("a", "singing", "fail"), ("a", "greeting", "unsure")
    assert [override(client, *one).status_code for one in tries] == [404, 400, 400]
    assert store.facts_named("a") == store.facts_named("b") == []
