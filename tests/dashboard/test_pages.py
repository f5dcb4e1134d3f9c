import html
import json
import re
from datetime import date

import pytest

from benchmarks.generated import put_all
from callscope.dashboard import INVENTED_MARK
from callscope.reports.spreadsheet import as_cell
from tests.dashboard.support import RESULTS, VIEWS, call_saying, calls_listed, exported, ids, local_client
from tests.reports.support import ZONE, result


@pytest.mark.parametrize("path", VIEWS)
def test_a_view_opens_full_and_with_filters_that_match_nothing(full, path):
    assert full.get(path).status_code == 200
    nothing = full.get(path, query_string={"agent": "' OR 1=1 --", "since": "0001-01-01", "until": "9999-12-31"})
    assert nothing.status_code == 200
    assert "call-0" not in nothing.text


def test_every_view_opens_on_an_empty_store_and_on_a_call_with_no_analyses(tmp_path, store):
    client = local_client(tmp_path)
    assert [client.get(path).status_code for path in VIEWS] == [200] * len(VIEWS)
    assert "No calls yet" in client.get("/").text
    put_all([result("bare", started_at=None)], store)
    client.refresh()
    assert {client.get(path).status_code for path in (*VIEWS, "/call?id=bare")} == {200}
    assert calls_listed(client, "/calls") == 1


def test_filters_choose_the_calls_that_the_results_say(full):
    since, until = date(2026, 3, 20), date(2026, 4, 2)
    dated = [one for one in RESULTS if one.started_at and since <= one.started_at.astimezone(ZONE).date() <= until]
    assert ids(full, since=since, until=until) == {one.id for one in dated}
    wanted = {one.id for one in dated if (one.agent, one.queue) == ("agent-000", "queue-1") and one.topic}
    assert ids(full, since=since, until=until, agent="agent-000", queue="queue-1", topic="topic_1") == wanted != set()


@pytest.mark.parametrize("path", ["/reasons?agent=agent-001", "/agents?topic=topic_0", "/quality?queue=queue-1"])
def test_a_figure_leads_to_as_many_calls_as_it_counted(full, path):
    links = set(re.findall(r'class="figure" href="([^"]+)" title="(\d+) call', full.get(path).text))
    assert len(links) > 15
    for link, count in links:
        assert calls_listed(full, html.unescape(link)) == int(count), link


def test_a_point_on_a_chart_leads_to_its_calls_in_a_week_cut_short(full):
    figures = re.findall(r"data-figure='([^']+)'", full.get("/?by=week&since=2026-03-25&until=2026-04-02").text)
    traces = [trace for figure in figures for trace in json.loads(figure)["data"]]
    assert [len(trace["x"]) for trace in traces] == [2] * 4
    for trace in traces:
        assert [calls_listed(full, link) for link in trace["customdata"]] == list(map(int, trace["text"]))


def test_pages_of_a_sorted_list_hold_each_call_once_with_the_unscored_last(full):
    pages = (full.get(f"/calls?sort=predicted&order=reversed&page={page}").text for page in range(1, 6))
    ordered = sorted(RESULTS, key=lambda one: (-one.satisfaction.score if one.satisfaction else 0, one.id))
    assert re.findall(r'href="/call\?id=([^"]+)"', "".join(pages)) == [one.id for one in ordered]


def test_search_takes_words_and_phrases_and_nothing_as_syntax(tmp_path, store):
    said = {"a": "I was charged twice for the Café", "b": "twice they charge me", "c": "我的包裹还没有到"}
    put_all([call_saying(f"{name}-1", text, queue=name) for name, text in said.items()], store)
    client = local_client(tmp_path)
    for typed, found in {
        "TWICE charges": "ab",
        '"charged twice"': "a",
        "cafe": "a",
        "包裹": "c",
        "b-1": "b",
        "twice OR 包裹": "",
        'twice* ) " ^ \x00': "ab",
        "said:twice": "",
        "?!": "",
    }.items():
        assert ids(client, q=typed) == {f"{name}-1" for name in found}, typed
    assert ids(client, q="twice", queue="b") == {"b-1"}
    assert "<mark>charged</mark>" in client.get("/calls?q=charge").text
    assert "<mark>包裹</mark>" in client.get("/calls?q=包裹").text


def test_an_export_holds_no_formula(tmp_path, store):
    put_all([call_saying("=1+1", '@SUM(A1), "é"\nnext', agent="+agent", queue=" -queue")], store)
    (row,) = exported(local_client(tmp_path))
    assert [row[name] for name in ("call_id", "agent", "queue")] == ["'=1+1", "'+agent", "' -queue"]
    assert (row["purpose"], row["predicted"]) == ('\'@SUM(A1), "é"\nnext', "1.0")
    assert [as_cell(one) for one in ("a;=b", "a\t=b", "＝b", "a - b", -1)] == ["a;'=b", "a\t'=b", "'＝b", "a - b", -1]


def test_a_flow_is_weighed_by_the_stored_calls(tmp_path, store):
    table = tmp_path / "line.csv"
    table.write_text(
        "wish,item,destination,calls,topic\nhelp,parcel,post,1,parcel\nhelp,login,it,1,login\nleave,login,keep,98,leave\n"
    )
    assert "the table&#39;s own numbers" in local_client(tmp_path, table).get("/call-flow").text
    put_all([result(f"{topic}{at}", topic) for topic, n in (("parcel", 30), ("login", 10)) for at in range(n)], store)
    client = local_client(tmp_path, table)
    page = client.get("/call-flow").text
    assert "Weighed by 40 inbound calls" in page
    assert "<strong>1.25</strong>" in page  # Three callers in four are done once they name the item.
    assert "parcel · 75%" in client.get("/call-flow.svg?flow=line").text


def test_invented_calls_are_marked_on_every_page(tmp_path, store):
    put_all([call_saying("a", "hello")], store)
    client = local_client(tmp_path)
    assert "Invented" not in client.get("/").text
    (tmp_path / INVENTED_MARK).touch()
    assert all("Invented sample calls" in client.get(path).text for path in (*VIEWS, "/call?id=a"))


@pytest.mark.parametrize(
    "query", ["since=soon", "page=0", "sort=1;drop", "only=x", "only=unhappy%0A", "q=" + "x" * 501]
)
def test_a_wrong_address_is_explained(full, query):
    for path in ("/calls", "/calls.csv"):
        answer = full.get(f"{path}?{query}")
        assert (answer.status_code, "not understood" in answer.text) == (400, True)
