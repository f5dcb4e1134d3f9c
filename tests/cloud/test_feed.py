import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import sqlglot

from callscope.analyses.topics.reasons import Reason
from callscope.intake.ledger import revise
from callscope.reports.datasets import DATA_SETS
from callscope.reports.dialects import data_set_columns, for_athena
from callscope.reports.export import FOLDER, export_changes
from callscope.reports.feed import Feed
from callscope.reports.rebuild import rebuild
from callscope.reports.tables import TABLES
from callscope.reports.views import VIEWS
from callscope.stores.store import customisation_of
from callscope_functions import call_flow, changes, export, topics
from tests.cloud.feed import SCHEDULE, Feeder
from tests.cloud.mocked import CONTEXT
from tests.cloud.trino import running_trino
from tests.support import BILLING, DELIVERY, POLITE_BUT_UNRESOLVED, ROOT, TWO_QUESTIONS, json_lines, native

STRICT = "items: [greeting, {id: threat, words: [or else], forbidden: yes, auto_fail: yes}]"
BAD_CALL = [*POLITE_BUT_UNRESOLVED[:2], ("agent", "pay it or else"), *POLITE_BUT_UNRESOLVED[2:]]


@pytest.fixture
def feeder(stack):
    return Feeder(stack)


def analyze(stack, key, content):
    event = stack.upload(key, content)
    assert stack.deliver(event) == []
    return event


def figures(feeder):
    return [
        (row["call_id"], row["day"], row["predicted"], row["surveyed"], row["quality"]) for row in feeder.rows("calls")
    ]


def test_each_call_has_one_current_row_whatever_happens_to_it(stack, feeder):
    def expected():
        return [
            # Paris is an hour ahead, or two in summer, and these calls are all at 23:30 in UTC.
            (
                one.id,
                str(one.started_at.date() + timedelta(1)),
                one.satisfaction.score,
                one.survey and one.survey.score,
                one.quality.score,
            )
            for one in sorted(stack.store.results(), key=lambda one: one.id)
        ]

    events = [
        analyze(stack, f"{name}.json", native(BILLING, id=name, started_at="2026-03-02T23:30:00Z")) for name in "abcde"
    ]
    feeder.run(times=2)
    assert figures(feeder) == expected()
    assert len(feeder.rows("scorecard_items")) == 5 * 8

    stack.deliver(events[0])
    feeder.set_up("surveys/1-5/late.csv", "call,score\na,1\n")
    analyze(stack, "b.json", native(DELIVERY, id="b", started_at="2025-07-01T23:30:00Z"))
    revise(
        stack.store,
        "c",
        lambda one: one.model_copy(update={"quality": one.quality.model_copy(update={"score": 1, "items": []})}),
    )
    feeder.erase("d")
    analyze(stack, "broken.json", "{")
    feeder.run(times=2)
    assert figures(feeder) == expected()
    assert [row["call_id"] for row in feeder.rows("scorecard_items")] == [name for name in "abe" for _ in range(8)]
    assert sorted(row["status"] for row in feeder.rows("files")) == ["analyzed"] * 5 + ["imported", "rejected"]

    for name in "abce":
        feeder.erase(name)
    feeder.run()
    assert list(feeder.bucket.listing(f"{FOLDER}calls/")) == []
    changes.handler(json.loads((ROOT / "events/changes.json").read_text()), CONTEXT)
    assert not any(subject.startswith("CALL#") for subject in Feed("test-feed").subjects())


def test_a_rebuild_mends_lost_changes_lost_files_and_strays(stack, feeder):
    for name in "abc":
        analyze(stack, f"{name}.json", native(BILLING, id=name))
    feeder.run()
    feeder.erase("a")
    analyze(stack, "d.json", native(DELIVERY, id="d"))
    feeder.records()  # Lost, as when the stream's day runs out.
    (first, _), *_ = feeder.bucket.listing(f"{FOLDER}calls/")
    feeder.bucket.write(f"{FOLDER}calls/2020-01-01T00-0.json.gz", feeder.bucket.read(first))
    feeder.bucket.clear(f"{FOLDER}files/")

    assert rebuild("test-results", "test-intake", Feed("test-feed"), feeder.bucket) == 3
    feeder.run()
    assert [row["call_id"] for row in feeder.rows("calls")] == ["b", "c", "d"]
    assert len(feeder.rows("files")) == 4
    assert stack.store.get_call("b").result.purpose


def test_a_change_during_an_export_is_not_lost_and_exports_do_not_overlap(stack, feeder):
    feed = Feed("test-feed")
    feed.update({"CALL#a": {"calls": '{"n": 1}\n'}})
    assert export_changes(feed, feeder.bucket, lambda: False) == (0, 1)
    lines_in = feed.lines_in

    def changed_after_reading(partition):
        yield from lines_in(partition)
        feed.update({"CALL#a": {"calls": '{"n": 2}\n'}})

    feed.lines_in = changed_after_reading
    export_changes(feed, feeder.bucket, lambda: True)
    with feed.lease(60):
        export.handler(SCHEDULE, CONTEXT)
    assert feeder.rows("calls") == [{"n": 1}]
    export.handler(SCHEDULE, CONTEXT)
    assert (feeder.rows("calls"), list(feed.changed())) == ([{"n": 2}], [])


def test_only_a_new_call_raises_alerts_and_only_once(stack, feeder):
    now = datetime.now(UTC)
    feeder.set_up("scorecards/strict.yaml", STRICT)
    analyze(
        stack,
        "good.json",
        native([*BILLING, ("customer", "brilliant thank you so much")], id="good", started_at=now.isoformat()),
    )
    analyze(stack, "old.json", native(BAD_CALL, id="old", started_at=(now - timedelta(2)).isoformat()))
    event = json.loads(stack.upload("undated.jsonl", json_lines(*(native(BAD_CALL, id=name) for name in "xy"))))
    stack.deliver(json.dumps(event | {"time": now.isoformat()}))
    analyze(stack, "new.json", native(BAD_CALL, id="new", started_at=now.isoformat()))
    feeder.run(times=2)
    alerts = stack.alerts()
    assert sorted((one["detail-type"], one["detail"]["call"]) for one in alerts) == [
        ("Auto-fail", "new"),
        ("Low satisfaction", "new"),
    ]
    assert "or else" not in json.dumps(alerts)

    feeder.set_up("scorecards/strict.yaml", STRICT.replace("or else", "charge"))
    analyze(stack, "good.json", native(BAD_CALL + BILLING, id="good", started_at=now.isoformat()))
    rebuild("test-results", "test-intake", Feed("test-feed"), feeder.bucket)
    feeder.run()
    assert [row["auto_failed"] for row in feeder.rows("calls") if row["call_id"] == "good"] == [True]
    assert stack.alerts() == []


@pytest.mark.parametrize(("days_ago", "expected"), [(0, 1), (30, 0)])
def test_a_spike_is_announced_once_and_not_for_old_calls(stack, monkeypatch, days_ago, expected):
    end = datetime.now(UTC) - timedelta(days_ago)
    said = [(end - timedelta(10, minutes=at), "where is my parcel it has not arrived") for at in range(40)]
    said += [(end - timedelta(minutes=at), "my internet is down since this morning") for at in range(15)]
    monkeypatch.setattr(
        topics, "sampled_reasons", lambda *_: [Reason(str(at), at, False, text, None) for at, text in said]
    )
    for _ in range(2):
        topics.handler(SCHEDULE, CONTEXT)
    internet = [one.id for one in customisation_of(stack.store).topics.topics if "internet" in one.name.lower()]
    assert [one["detail"] for one in stack.alerts()] == [{"stack": "test", "topic": internet[0]}] * expected


@pytest.fixture
def exported(stack, feeder, tmp_path):
    """A folder with what the export wrote, with rows in every table."""
    feeder.set_up(
        "topics/rules.yaml", "topics: [{name: Charged twice, examples: [i was charged twice for my phone bill]}]"
    )
    for name, day in (("a", 2), ("b", 4)):
        analyze(
            stack,
            f"{name}.json",
            native(BILLING, id=name, started_at=f"2026-03-0{day}T10:00:00Z", customer="c-1", agent='d"\n'),
        )
    call_flow.handler(json.loads(stack.upload("flows/main.csv", TWO_QUESTIONS)), CONTEXT)
    feeder.run()
    feeder.bucket.download(FOLDER, tmp_path / "tables")
    return tmp_path / "tables"


def check_every_query(run):
    for name, sql in DATA_SETS.items():
        rows = run(for_athena(sql, "reports"))
        assert list(rows[0]) == list(data_set_columns(name)), name
    calls = run(for_athena("SELECT * FROM call_facts ORDER BY call_id", "reports"))
    assert [(str(row["day"]), row["topic"], row["is_repeat"]) for row in calls] == [
        ("2026-03-02", "Charged twice", 0),
        ("2026-03-04", "Charged twice", 1),
    ]
    for sql in (sql for view in VIEWS.values() for sql in view.values()):
        run(for_athena(sql, "reports"))


def test_every_data_sets_sql_runs_over_the_exported_files(exported):
    database = duckdb.connect()
    database.execute("CREATE SCHEMA reports")
    for name, row in TABLES.items():
        files = str(exported / name / "*")
        database.execute(f"CREATE TABLE reports.{name} AS FROM read_json(?, columns = {row.columns()})", [files])

    def run(sql):
        found = database.execute(sqlglot.transpile(sql, "trino", "duckdb")[0])
        return [dict(zip((one[0] for one in found.description), row, strict=True)) for row in found.fetchall()]

    check_every_query(run)


@pytest.mark.skipif("TRINO_HOME" not in os.environ, reason="slow; set TRINO_HOME to a Trino server's folder")
def test_the_same_sql_runs_on_trino(exported, tmp_path):
    with running_trino(Path(os.environ["TRINO_HOME"]), tmp_path / "trino") as run:
        run("CREATE SCHEMA reports")
        for name, row in TABLES.items():
            columns = ", ".join(f'"{column}" {kind}' for column, kind in row.columns().items())
            run(
                f"CREATE TABLE reports.{name} ({columns}) WITH (format = 'OPENX_JSON', external_location = 'file://{exported / name}')"
            )
        check_every_query(run)
