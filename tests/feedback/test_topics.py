import csv
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from callscope.analyses.meaning import meanings, unit
from callscope.analyses.topics.clustering import average_linkage, cluster
from callscope.analyses.topics.discovery import discover
from callscope.analyses.topics.reasons import Reason
from callscope.analyses.topics.trends import spiking
from callscope.feedback.traffic import weigh
from callscope.flows import read_table
from callscope.results import Topic
from tests.support import calls_about, json_lines, native

MARCH = "2026-03-02T10:00:00Z"


@pytest.fixture
def discovered(cli, write):
    """The topic that each of three reasons was given."""
    calls = [
        call
        for reason, count in (("password", 24), ("parcel", 16), ("cancel", 10))
        for call in calls_about(reason, count, started_at=MARCH)
    ]
    odd = native(
        [("customer", "is the moon visible from the roof terrace of your restaurant")], id="odd-", started_at=MARCH
    )
    lines = cli("topics", "discover", write("march.jsonl", json_lines(*calls, odd)), "--json").lines
    pairs = {(line["id"].split("-")[0], line["topic"]) for line in lines}
    assert (len(lines), len(pairs)) == (51, 4)
    return dict(pairs)


def listed(cli):
    return {topic["id"]: topic for topic in cli("topics", "list", "--json").lines}


def test_fifty_calls_fall_into_readable_topics_and_new_calls_follow(cli, write, discovered):
    assert discovered.pop("odd") is None
    topics = listed(cli)
    for reason, word, count in (("password", "password", 24), ("parcel", "parcel", 16), ("cancel", "subscription", 10)):
        topic = topics[discovered[reason]]
        assert word in topic["name"].lower()
        assert (topic["calls"], topic["is_new"], len(topic["examples"])) == (count, False, 3)
    (new,) = cli("analyze", write("new.json", native([("customer", "hi my package is overdue")])), "--json").lines
    assert new["topic"]["id"] == discovered["parcel"]


def test_ids_survive_rediscovery_and_what_is_new_or_spiking_is_reported(cli, write, discovered):
    later = [
        *calls_about("engineer", 14, started_at="2026-03-20T10:00:00Z"),
        *calls_about("parcel", 4, started_at="2026-03-20T11:00:00Z"),
    ]
    lines = cli("topics", "discover", write("later.jsonl", json_lines(*later)), "--json").lines
    assert lines[-1]["topic"] == discovered["parcel"]
    topics = listed(cli)
    assert topics.keys() == {*filter(None, discovered.values()), lines[0]["topic"]}
    assert [(one["id"], one["is_new"]) for one in topics.values() if one["is_spiking"]] == [(lines[0]["topic"], True)]


def test_users_rename_merge_and_define_topics_and_rediscovery_respects_them(cli, write, discovered):
    rules = f"""
    - {{id: {discovered["parcel"]}, name: Deliveries}}
    - {{name: Account, merge: [{discovered["password"]}, {discovered["cancel"]}]}}
    - {{name: Roof terrace, examples: [can we see the stars from the restaurant terrace, is your roof terrace open]}}
    """
    assert cli("topics", "use", write("topics.yaml", rules)).exit_code == 0
    expected = {
        discovered["password"]: ("Account", 34),
        discovered["parcel"]: ("Deliveries", 16),
        "roof_terrace": ("Roof terrace", 1),
    }
    for _ in range(2):
        assert {key: (one["name"], one["calls"]) for key, one in listed(cli).items()} == expected
        cli("topics", "discover")
    assert "line 1: no topic has the id nope" in cli("topics", "use", write("bad.yaml", "- {id: nope, name: X}")).stderr


def test_a_scorecard_item_can_depend_on_the_topic(cli, write, discovered):
    cli("scorecard", "use", write("card.yaml", "- {id: offer, exact: before you go, when: {topic: Leaving}}"))
    cli("topics", "use", write("topics.yaml", f"- {{id: {discovered['cancel']}, name: Leaving}}"))
    assert cli("show", "cancel-2026-03-020", "--json").lines[0]["quality"]["items"][0]["result"] == "fail"


def test_too_few_calls_are_explained(cli, write):
    assert (
        "finding topics takes 20"
        in cli("topics", "discover", write("c.jsonl", json_lines(*calls_about("parcel", 3)))).stderr
    )


def test_topics_keep_their_ids_under_another_model_and_when_nobody_calls(pipeline):
    head, now = pipeline.models["meaning"], datetime.now(UTC)
    texts = [call["turns"][1]["text"] for reason in ("parcel", "cancel") for call in calls_about(reason, 12)]
    first = discover(texts, meanings(texts, head), None, head, now)
    stale = first.model_copy(
        update={"model": "older", "topics": [one.model_copy(update={"centre": [0.0]}) for one in first.topics]}
    )
    second = discover(texts[:12], meanings(texts[:12], head), stale, head, now)
    assert {one.id for one in second.topics} == {one.id for one in first.topics}


def test_masks_have_no_part_in_what_a_text_means(pipeline):
    texts = ["i want to cancel my order", "i want to cancel my order [ADDRESS] [NAME]", "[NAME]", ""]
    plain, masked, *wordless = meanings(texts, pipeline.models["meaning"])
    assert (plain == masked).all()
    assert np.linalg.norm(wordless, axis=1) == pytest.approx(1)


@given(st.integers(0, 1000), st.integers(2, 60), st.floats(0, 0.9))
def test_linkage_agrees_with_scipy(seed, count, least):
    vectors = unit(np.random.default_rng(seed).normal(size=(count, 4)).astype(np.float32))
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - least, "distance")
    assert {frozenset(group) for group in average_linkage(vectors, least)} == {
        frozenset(np.flatnonzero(labels == one)) for one in labels
    }


@pytest.mark.parametrize(("topics", "calls"), [(1, 50), (4, 50), (30, 1500)])
def test_the_number_of_topics_is_found(topics, calls):
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(topics, 96))[np.arange(calls) % topics] + 0.6 * chance.normal(size=(calls, 96))
    assert [len(set(group % topics)) for group in cluster(unit(vectors.astype(np.float32)))] == [1] * topics


def test_steady_traffic_has_no_spikes():
    chance, start = np.random.default_rng(0), datetime(2026, 3, 1, tzinfo=UTC)
    assert spiking([(start + timedelta(minutes=10 * at), f"t{chance.integers(20)}") for at in range(5000)]) == set()


def test_a_draft_from_topics_builds_and_takes_its_weights_from_calls(cli, write, discovered, tmp_path):
    draft = tmp_path / "draft.csv"
    cli("topics", "use", write("topics.yaml", f"- {{id: {discovered['cancel']}, name: '=SUM(1|2)'}}"))
    assert cli("flow", "draft", draft).exit_code == 0
    rows = list(csv.reader(draft.read_text("utf-8-sig").splitlines()))
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    assert [(row.weight, row.topics) for row in read_table(draft).rows] == [
        (count, (discovered[reason],)) for reason, count in (("password", 24), ("parcel", 16), ("cancel", 10))
    ]
    assert "cannot be written: File exists" in cli("flow", "draft", draft).stderr

    table = write(
        "t.csv",
        "a,b,destination,topic,examples,calls\n"
        f"x,p,one,{discovered['parcel']},,90\nx,q,two,,stop my subscription,1\ny,q,three,{discovered['password']},,1\n",
    )
    assert cli("flow", "build", table, "--json").lines[0]["root"]["question"] == "b"
    (weighed,) = cli("flow", "build", table, "--from-calls", "--json").lines
    assert (weighed["root"]["question"], weighed["expected_questions"]) == ("a", pytest.approx(1 + 26 / 50))


def test_weights_come_from_destinations_then_recent_inbound_transcripts_then_the_table(write):
    table = read_table(
        write("t.csv", "q,destination,topic,calls\na,one,Late parcel,10\nb,two,refund,10\nc,three,,20\n")
    )
    now = datetime.now(UTC)

    def reasons(key, name, count, *, days_ago=0, is_outbound=False):
        return [
            Reason("id", now - timedelta(days_ago), is_outbound, None, Topic(id=key, name=name, similarity=1))
        ] * count

    calls = reasons("t1", "Late parcel", 30) + reasons("refund", "Money back", 10)
    calls += reasons("refund", "", 99, days_ago=40) + reasons("refund", "", 99, is_outbound=True)
    assert weigh(table, {}, lambda: calls[:5])[:2] == (table, "table")
    by_transcripts = weigh(table, Counter(one=3), lambda: calls)
    assert (by_transcripts.basis, by_transcripts.table.shares) == ("transcripts", pytest.approx([0.375, 0.125, 0.5]))
    by_destinations = weigh(table, Counter(two=45, three=15, gone=500), lambda: calls)
    assert (by_destinations.basis, by_destinations.table.shares) == ("destinations", pytest.approx([0, 0.75, 0.25]))
