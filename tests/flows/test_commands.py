import json

import pytest
from typer.testing import CliRunner

from callscope.cli.main import app
from tests.flows.support import SAMPLES

BANK = SAMPLES / "bank.csv"


def test_build_prints_one_line_in_the_agreed_shape(cli, write):
    table = write("t.csv", "a,b,destination\nx,p,A\ny,p,A\nx,q,B\ny,q,B")
    (line,) = cli("flow", "build", table, "--json", "--calls-per-month", 3600).lines
    assert (line["expected_questions"], line["optimal"], line["root"]["question"]) == (1, True, "b")
    assert line["root"]["answers"] == {"p": {"destination": "A"}, "q": {"destination": "B"}}
    assert line["hours_saved_per_month"] == {"every_question": 10, "fixed_order": 10, "paper": 0}


def test_the_report_compares_and_says_when_the_flow_is_not_proven(cli):
    assert "this one is proven optimal" in cli("flow", "build", BANK).stdout
    report = cli("flow", "build", BANK, "--budget", 0).stdout
    assert all(words in report for words in ("not proven optimal", "Fixed order", "Information gain", "row 12"))


def test_a_saved_flow_can_be_tried(cli, tmp_path):
    out, diagram, connect = (tmp_path / "out" / name for name in ("flow.json", "flow.svg", "connect.json"))
    assert cli("flow", "build", BANK, "--out", out, "--diagram", diagram, "--connect", connect).exit_code == 0
    assert diagram.read_text().startswith("<svg")
    assert json.loads(connect.read_text())["Version"] == "2019-10-30"
    (step,) = cli("flow", "try", out, "my balance", "--json").lines
    assert (step["question"], step["choices"][0]) == ("account", {"key": "1", "answer": "checking"})
    assert cli("flow", "try", out, "--answer", "service=5", "--json").lines[0]["destination"] == "retention"


@pytest.mark.parametrize(
    ("typed", "end"), [("move money\n2\n250\n", "Destination: automatic transfer"), ("1\n", "hung up")]
)
def test_a_call_in_the_terminal(typed, end):
    assert end in CliRunner().invoke(app, ["flow", "try", str(BANK)], input=typed).stdout


def test_table_text_cannot_steer_the_terminal(cli, write):
    report = cli(
        "flow", "build", write("t.csv", "q,destination\n[red]a,\x1b[2JA\n" + "balance,billing desk\n" * 9)
    ).stdout
    assert "[red]a" in report
    assert "\x1b" not in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--priority", "service"], "NAME=VALUE"),
        (["--priority", "service=high"], "integer"),
        (["--known", "colour=red"], "bank.csv: no question is called 'colour'"),
        (["--known", "service=mortgage"], "is none of balance, transfer"),
        (["--known", "service=balance", "--known", "account=loan"], "no row fits"),
        (["--connect", "unwritten.json", "--target", "*=sales"], "give one such as arn:aws:connect:"),
        (["--out", BANK / "flow.json"], "give another name"),
        (["--out", BANK], "file of their own"),
        (["--budget", "nan"], "budget"),
    ],
)
def test_wrong_usage_is_explained(cli, arguments, message):
    answer = cli("flow", "build", BANK, *arguments)
    assert answer.exit_code == 2
    assert message in answer.stderr


def test_a_contact_flow_that_would_hang_up_on_callers_is_warned_of(cli, write, tmp_path):
    build = ("flow", "build", write("t.csv", "q,destination\nx,Sales\ny,Billing"), "--connect", tmp_path / "c.json")
    arn = "arn:aws:connect:eu-west-1:111122223333:instance/a/queue/b"
    assert "ends the call at Billing, agent;" in cli(*build, "--target", f"sales={arn}").stderr
    assert cli(*build, "--target", f"*={arn}").stderr == ""
