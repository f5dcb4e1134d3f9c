import pytest

from callscope import InputError
from callscope.feedback.deviation import best_threshold
from callscope.feedback.joining import by_call
from callscope.feedback.reviews import read_reviews
from callscope.intake.ledger import merged_review
from callscope.results import Review
from tests.support import BILLING, DELIVERY, ROOT, json_lines, native

CARD = "- {id: thanks, exact: thank you for calling}\n- {id: notice, exact: thank you for calling northgate mobiles ltd, auto_fail: yes}\n- {id: sale, exact: upgrade}"


@pytest.mark.parametrize(
    "text",
    [
        "call_id,score,greeting,hold_notice,rudeness\na,87.5,pass,n/a,fail\n",
        "QA, week 9\n\nCall;Reviewer;Greeting;Hold notice;Rudeness;Closing;QA score\na;sam;Yes;N/A;FAIL;;87,5%\nAverage;;;;;;87,5\n",
        "call id,item,verdict,score (0-8)\na,greeting,P,7\n,Hold Notice,not applicable,\n,rudeness,failed,\n",
    ],
)
def test_a_column_per_item_and_a_row_per_item_say_the_same(write, text):
    (rows,) = by_call(read_reviews(write("reviews.csv", text), []).rows)
    verdicts = {"greeting": "pass", "hold_notice": "not_applicable", "rudeness": "fail"}
    assert merged_review([row.content for row in rows]) == Review(score=87.5, verdicts=verdicts)


def test_what_could_mean_two_things_is_refused(write):
    assert "yes or no could mean either" in read_reviews(write("r.csv", "id,rudeness\na,yes\n"), []).mistakes[0]
    with pytest.raises(InputError, match="state the scale"):
        read_reviews(write("r.csv", "id,score\na,0.9\nb,1\n"), [])


def test_an_override_settles_an_unsure_item_and_survives_scoring_again(cli, write):
    cli("scorecard", "use", write("card.yaml", CARD))
    calls = write("calls.jsonl", json_lines(native(BILLING, id="a"), native(DELIVERY, id="b")))
    close, failed = (line["quality"] for line in cli("analyze", calls, "--json").lines)
    assert (close["score"], close["auto_failed"], failed["score"], failed["auto_failed"]) == (50, False, 0, True)
    assert [(one["call"], one["id"]) for one in cli("reviews", "list", "--json").lines] == [("a", "notice")]

    assert cli("reviews", "import", write("r.csv", "call,notice,thanks,score\na,pass,pass,\nb,,,20\n")).exit_code == 0
    for again in ((), ("rescore",), ("analyze", calls)):
        assert not again or cli(*again).exit_code == 0
        quality = cli("show", "a", "--json").lines[0]["quality"]
        assert (quality["score"], quality["score_before_review"]) == (66.7, 50)
        assert (quality["items"][1]["result"], quality["items"][1]["before_review"]) == ("pass", "unsure")
    assert cli("reviews", "list", "--json").lines == []

    (report,) = cli("reviews", "calibrate", "--json").lines
    rate = report["deviation"]
    assert (rate["minimum"], rate["mean"], rate["maximum"], rate["distribution"]["up to 0.2"]) == (
        0.167,
        0.1835,
        0.2,
        2,
    )
    assert {one["item"]: one["agreement"] for one in report["items"]} == {"thanks": 1, "notice": 0}


def test_thresholds_move_to_where_the_reviewers_draw_the_line(cli, write):
    cli(
        "scorecard",
        "use",
        write("card.yaml", "- id: when\n  examples: [it will be with you on friday, that takes three days]"),
    )
    calls = write("calls.jsonl", "\n".join((ROOT / "training/data/dev.jsonl").read_text().splitlines()[::5]))
    items = {one["id"]: one["quality"]["items"][0] for one in cli("analyze", calls, "--json").lines if one["quality"]}
    rows = [f"{call_id},{'pass' if (item['strength'] or 0) >= 0.1 else 'fail'}" for call_id, item in items.items()]
    cli("reviews", "import", write("r.csv", "\n".join(["call,when", *rows])))

    (before,) = cli("reviews", "calibrate", "--tune", "--json").lines[0]["items"]
    assert before["agreement"] < before["tuned_agreement"]
    assert before["threshold"] == pytest.approx(0.1, abs=0.03)
    cli("rescore")
    assert cli("reviews", "calibrate", "--json").lines[0]["items"][0]["agreement"] == 1


def test_the_best_threshold_lies_midway_in_the_gap():
    assert best_threshold([0.1, 0.2, 0.6, 0.9], [False, False, True, True]) == pytest.approx(0.4, abs=0.02)
