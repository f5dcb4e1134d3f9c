import os
import time

import pytest

from callscope import LocalStore, customisation_of
from callscope.dashboard.reports import Reports
from callscope.feedback.topics import rediscover
from callscope.pipeline import Pipeline
from callscope.stores.store import stored_reasons
from tests.live.support import PLANTED
from tests.reports.support import ZONE
from tests.support import BILLING, DELIVERY, calls_about, json_lines, native


@pytest.fixture
def held(tmp_path):
    def held():
        with LocalStore(tmp_path / "store") as store:
            return [result.id for result in store.results()]

    return held


def is_on_disk(tmp_path, word):
    return any(word in path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file())


def test_an_erased_call_leaves_no_byte_in_the_stores_folder_and_does_not_come_back(cli, write, held, tmp_path):
    folder = write("doomed.json", native(PLANTED)).parent
    write("kept.json", native(DELIVERY, id="kept"))
    write("facts.csv", "call_id,agent\ndoomed,zebedee")
    cli("analyze", folder)
    cli("surveys", "import", write("../surveys.csv", "call,score (1-5)\ndoomed,1"))
    (reports := Reports(tmp_path / "store", ZONE)).refresh()
    assert "Would erase 1 call" in cli("erase", "doomed", "--dry-run").stdout
    assert len(held()) == 2

    answer = cli("erase", "doomed")
    assert (answer.exit_code, "doomed.json" in answer.stdout) == (0, True)
    assert [word for word in (b"trampolin", b"doomed", b"zebedee") if is_on_disk(tmp_path, word)] == []
    write("moved/doomed.txt", "\n".join(f"{role}: {text}" for role, text in PLANTED[:-1]))
    assert sum("was erased" in line.get("reason", "") for line in cli("analyze", folder, "--json").lines) == 2
    assert (held(), cli("erase", "doomed").exit_code) == (["kept"], 0)
    reports.refresh()
    assert (reports.index.matching("sofa"), is_on_disk(tmp_path, b"doomed")) == ('["kept"]', False)


def test_a_new_call_with_an_erased_calls_name_is_taken(cli, write, held):
    cli("analyze", write("latest.json", native(PLANTED, id="1")))
    cli("erase", "1")
    cli("analyze", write("latest.json", native(BILLING, id="1")))
    assert held() == ["1"]


def test_a_customer_is_erased_with_their_calls_still_to_come_but_may_call_again(cli, write, held):
    def dated(name, customer, year=2020):
        return native(DELIVERY, id=name, customer=customer, started_at=f"{year}-03-02T14:05:00Z")

    cli("analyze", write("a.jsonl", json_lines(dated("one", "(086) 555-0142"), dated("other", "086 555 0143"))))
    cli("analyze", write("facts.csv", "call_id,customer\nawaited,0865550142"))
    assert cli("erase", "--customer", "086 555 0142", "--json").lines[0]["calls"] == ["one", "awaited"]
    later = [dated("backfilled", "0865550142"), dated("awaited", None), dated("afresh", "0865550142", 2099)]
    cli("analyze", write("b.jsonl", json_lines(*later)))
    assert held() == ["afresh", "other"]
    cli("erase", "--customer", cli("show", "other", "--json").lines[0]["customer"])
    assert held() == ["afresh"]


def test_what_is_not_there_is_named_and_an_ambiguous_name_erases_nothing(cli, write, held):
    cli("analyze", write("x/call.json", native(BILLING)), write("y/call.json", native(DELIVERY)))
    missing = cli("erase", "nobody", "", "--customer", "cust-1", "--json")
    assert (missing.exit_code, missing.lines[0]["not_found"]) == (1, ["nobody", "", "customer 1 of 1"])
    assert [cli("erase", *given).exit_code for given in (["call"], [], ["call", "--older-than", 0])] == [2, 2, 2]
    assert len(held()) == 2
    cli("analyze", write("a.json", native(BILLING, id="1")), write("b.json", native(DELIVERY, id="1")))
    assert ([cli("erase", "1").exit_code for _ in range(2)], len(held())) == ([0, 2], 3)


def test_a_topic_stops_quoting_an_erased_call_even_one_erased_during_discovery(cli, write, tmp_path):
    odd = {
        "one": "my fragile parcel hasn't arrived yet",
        "two": "the urgent parcel i ordered has not been delivered",
    }
    calls = [native([BILLING[0], ("customer", text)], id=name) for name, text in odd.items()]
    many = [one for reason in ("cancel", "password") for one in calls_about(reason, 12)]
    cli("topics", "discover", write("calls.jsonl", json_lines(*calls, *many, *calls_about("parcel", 8))))
    with LocalStore(tmp_path / "store") as store:
        assert all(word in str(customisation_of(store).topics) for word in ("fragile", "urgent"))
        reasons = list(stored_reasons(store))
        store.delete_call("two")
        rediscover(reasons, Pipeline(), store)
    cli("erase", "one")
    assert [is_on_disk(tmp_path, word) for word in (b"fragile", b"urgent", b"parcel")] == [False, False, True]


def test_erasing_by_age_asks_first(cli, write, held):
    cli(
        "analyze",
        write("a.jsonl", json_lines(native(BILLING, id="old", started_at="2001-03-02"), native(DELIVERY, id="new"))),
    )
    cli("erase", "--older-than", 30, stdin="n\n")
    assert held() == ["new", "old"]
    cli("erase", "--older-than", 30, "--yes")
    assert held() == ["new"]


def test_retention_erases_old_calls_and_keeps_them_out_until_it_is_lifted(cli, write, held, tmp_path):
    folder = write("new.json", native(DELIVERY, id="new")).parent
    os.utime(write("undated.json", native(PLANTED, id="undated")), (time.time() - 40 * 86_400,) * 2)
    cli("analyze", folder)
    assert "Erased 1 call older than 30 days" in cli("analyze", folder, "--retention-days", 30).stderr
    assert "older than the 30 days" in cli("analyze", folder, "--retention-days", 30, "--json").lines[1]["reason"]
    assert (held(), is_on_disk(tmp_path, b"trampoline")) == (["new"], False)
    cli("analyze", folder)
    assert held() == ["new", "undated"]
