import random

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope import InputError, LocalStore
from callscope.feedback.surveys import read_surveys
from tests.support import ANGRY_THEN_HAPPY, BILLING, DELIVERY, POLITE_BUT_UNRESOLVED, ROOT, json_lines, native


def answers(path, *options):
    found = read_surveys(path, *options)
    assert found.mistakes == []
    return [(row.call, row.content.score) for row in found.rows]


@pytest.mark.parametrize(
    "text",
    [
        "call_id,CSAT (1-5)\na,1\nb,4\n",
        "Survey export, March\n\nContact ID;Agent;Overall satisfaction [1 to 5];Comment\na;dana;1,0;bad; very\n;;;\nb;sam;4,0;\nAverage;;2,5;\n",
        "Call\tScore\tScale\na\t1/5\t1-5\nb\t4 out of 5\t1–5\nc\tN/A\t1-5\n".encode("utf-16"),
        'filename,csat_1-5,satisfaction comment\ncalls/a.json,"1 - Very dissatisfied",x\nC:\\calls\\b.wav,4 stars,y\n',
        "id,rating (5-1)\na,5\nb,2\n",
        "Call Ref,How satisfied were you? (1-5)\na,Very unsatisfied\nb,SATISFIED\n",
        "id,NPS\na,0\nb,7.5\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_answers(write, text):
    assert answers(write("surveys.csv", text)) == [("a", 1.0), ("b", 7.75)]


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Call ID", "Score"], [1042, 10.0]):
        book.active.append(row)
    book.save(tmp_path / "surveys.xlsx")
    assert answers(tmp_path / "surveys.xlsx", (0, 10)) == [("1042", 10.0)]


@pytest.mark.parametrize(
    ("text", "scale", "message"),
    [
        ("id,score\na,4\n", None, "does not state its scale"),
        ("id,score (1-5)\na,4\n", (1, 10), "header says the scale is 1 to 5"),
        ("id,score\na,4\nb,9\nc,10\n", (1, 5), "2 answers do not fit the scale, so none was imported"),
        ("id,agent score,product score\na,4,2\n", (1, 5), "could be in 'agent score' or 'product score'"),
        ("a,4\nb,5\n", (1, 5), "no header row"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(write, text, scale, message):
    with pytest.raises(InputError, match=message):
        read_surveys(write("surveys.csv", text), scale)


@given(
    st.sampled_from([(1, 5), (1, 10), (0, 10), (0, 100), (7, 1)]),
    st.sampled_from(",;\t|"),
    st.lists(st.floats(0, 1), min_size=1),
)
def test_any_scale_lands_on_one_to_ten(tmp_path_factory, scale, separator, shares):
    rows = [f"c{at}{separator}{scale[0] + share * (scale[1] - scale[0]):.4f}" for at, share in enumerate(shares)]
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_text("\n".join([f"call{separator}score", *rows]))
    assert [score for _, score in answers(path, scale)] == pytest.approx([1 + 9 * share for share in shares], abs=0.01)


def test_surveys_join_early_or_late_and_are_never_taken_for_predictions(cli, write):
    (before,) = cli("analyze", write("a.json", native(BILLING, id="a")), "--json").lines
    answer = cli("surveys", "import", write("s.csv", "id,score\na,1\nb,5\nc,good\n"), "--scale", "1-5", "--json")
    assert answer.exit_code == 1
    assert answer.lines == [
        {
            "joined": 1,
            "unmatched": [{"line": 3, "id": "b"}],
            "ambiguous": [],
            "rejected": ["line 4: the score is not a number; write it as 4, 4/5 or 80%"],
            "notes": [],
        }
    ]
    (late,) = cli("analyze", write("b.txt", "\n".join(map(": ".join, DELIVERY))), "--json").lines
    assert late["survey"] == {"score": 10.0, "answer": 5.0, "scale": [1.0, 5.0]}

    cli("analyze", write("a.json", native(BILLING, id="a")))
    cli("rescore")
    (after,) = cli("show", "a", "--json").lines
    assert (after["survey"]["score"], after["satisfaction"]) == (1.0, before["satisfaction"])
    assert "the customer answered 1 on a scale of 1 to 5" in cli("show", "a").stdout
    cli("surveys", "import", write("fixed.csv", "id,score (1-5)\na,3\n"))
    assert cli("show", "a", "--json").lines[0]["survey"]["answer"] == 3


def test_a_name_that_fits_two_calls_joins_neither(cli, write):
    results = cli(
        "analyze", write("x/call.json", native(BILLING)), write("y/call.json", native(DELIVERY)), "--json"
    ).lines
    (report,) = cli("surveys", "import", write("s.csv", "id,score (1-5)\ncall.json,1\n"), "--json").lines
    assert report["ambiguous"] == [{"line": 2, "id": "call"}]
    assert [cli("show", result["id"], "--json").lines[0]["survey"] for result in results] == [None, None]


def test_call_backs_go_by_the_survey_where_there_is_one(cli, write):
    calls = {
        "cold": POLITE_BUT_UNRESOLVED,
        "said_fine": POLITE_BUT_UNRESOLVED[1:],
        "said_bad": BILLING,
        "glad": ANGRY_THEN_HAPPY,
    }
    cli("analyze", write("calls.jsonl", json_lines(*(native(lines, id=name) for name, lines in calls.items()))))
    cli("surveys", "import", write("s.csv", "id,score (1-10)\nsaid_fine,9\nsaid_bad,1\n"))
    assert [(one["id"], one["surveyed"]) for one in cli("call-backs", "--json").lines] == [
        ("said_bad", 1),
        ("cold", None),
    ]


def test_recalibration_follows_generous_customers_and_is_kept_only_if_better(cli, write, tmp_path):
    calls = write("calls.jsonl", "\n".join((ROOT / "training/data/dev.jsonl").read_text().splitlines()[::3]))
    scores = {
        one["id"]: one["satisfaction"]["score"] for one in cli("analyze", calls, "--json").lines if one["satisfaction"]
    }
    assert "calibration needs 100" in cli("surveys", "calibrate").stderr

    def survey(answer):
        rows = "".join(f"{call_id},{answer(score):.2f}\n" for call_id, score in scores.items())
        cli("surveys", "import", write("s.csv", "id,score (1-10)\n" + rows))
        return cli("surveys", "calibrate", "--json").lines[0]

    assert not survey(lambda score: score)["adopted"]
    chance = random.Random(0)
    done = survey(lambda score: min(10, 6 + 0.4 * score + chance.gauss(0, 0.2)))
    assert done["adopted"]
    assert done["after"]["Mean error"] < 0.4 < 1 < done["before"]["Mean error"]
    with LocalStore(tmp_path / "store") as store:
        assert min(one.satisfaction.score for one in store.results() if one.satisfaction) > 6
    assert (
        cli("analyze", write("new.json", native(POLITE_BUT_UNRESOLVED)), "--json").lines[0]["satisfaction"]["score"] > 6
    )
    assert not cli("surveys", "calibrate", "--json").lines[0]["adopted"]


def test_answers_in_words_are_not_stretched_over_another_scale(write):
    with pytest.raises(InputError, match="five points"):
        read_surveys(write("s.csv", "id,csat\na,Satisfied\nb,Neutral\n"), (0, 10))


def test_an_import_that_joins_nothing_names_the_store(cli, write, tmp_path):
    assert str(tmp_path / "store") in cli("surveys", "import", write("s.csv", "id,nps\na,9\n")).stdout


def test_an_error_cannot_steer_the_terminal(cli, write):
    assert "a b.csv: no header row" in cli("surveys", "import", write("a\x07b.csv", "x,y")).stderr
