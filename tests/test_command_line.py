import json
import subprocess
import sys

import pytest

import callscope
from tests.support import BILLING, DELIVERY, SAMPLE_CALLS, json_lines, native


def test_results_reasons_and_the_exit_status(cli, write):
    write("good.json", native(BILLING, id="good"))
    write("silent.json", native([("agent", " ")]))
    write("audio.wav", b"RIFF")
    folder = write("mixed.jsonl", json_lines(native(DELIVERY, id="also")) + "{oops\n").parent
    answer = cli("analyze", folder, "--json")
    assert answer.exit_code == 1
    assert [line["status"] for line in answer.lines] == ["skipped", "analyzed", "analyzed", "rejected", "skipped"]
    assert [(line["status"], line["rejected"]) for line in cli("status", "--json").lines] == [
        ("skipped", 0),
        ("analyzed", 0),
        ("analyzed", 1),
        ("skipped", 0),
    ]
    assert "line 2: not valid JSON" in cli("status", "--problems").stdout
    assert cli("analyze", folder / "audio.wav").exit_code == 0


def test_a_repaired_file_replaces_its_rejection(cli, write):
    cli("analyze", write("a.json", "{"))
    cli("analyze", write("a.json", native(BILLING)))
    assert [line["status"] for line in cli("status", "--json").lines] == ["analyzed"]


def test_running_again_from_elsewhere_makes_no_duplicates(cli, tmp_path, monkeypatch):
    first = cli("analyze", SAMPLE_CALLS, "--json").lines
    monkeypatch.chdir(SAMPLE_CALLS)
    cli("analyze", ".")
    with callscope.LocalStore(tmp_path / "store") as store:
        assert [result.id for result in store.results()] == sorted(line["id"] for line in first)


def test_a_result_is_the_same_alone_in_a_parallel_batch_and_from_python(cli, write):
    calls = [native((BILLING, DELIVERY)[at % 2][: 2 + at % 7], id=f"c{at}") for at in range(180)]
    batch = cli("analyze", write("calls.jsonl", json_lines(*calls)), "--workers", 2, "--json").lines
    outside = {"source", "started_at", "started_at_is_arrival"}
    for document, line in list(zip(calls, batch, strict=True))[::11]:
        alone = callscope.analyze(document).model_dump(mode="json", exclude=outside)
        assert alone == {name: value for name, value in line.items() if name not in outside}


def test_show_prints_a_call_found_by_its_file_name_with_its_text_inert(cli, write):
    cli("analyze", write("call 7.json", native(BILLING, queue="[/bold] \x1b[2J")))
    shown = cli("show", "call 7.json").stdout
    assert "i was charged twice" in shown
    assert "[/bold]" in shown
    assert "\x1b" not in shown


def test_the_store_holds_no_secret_and_hashes_each_customer_alike(cli, write, tmp_path):
    calls = [
        native(BILLING, id=at, customer=number, queue=BILLING[3][1])
        for at, number in enumerate(["+1 (555) 555-0123", "+15555550123"])
    ]
    path = write("from +15555550123.jsonl", json_lines(*calls))
    one, two = cli("analyze", path, "--json").lines
    assert one["customer"] == two["customer"] != cli("analyze", path, "--json", store="other").lines[0]["customer"]
    kept = b"".join(file.read_bytes() for file in (tmp_path / "store").iterdir())
    assert b"4111 1111" not in kept
    assert b"5555550123" not in kept


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "no-such-file"], "does not exist"),
        (["analyze", SAMPLE_CALLS, "--time-zone", "Mars/Base"], "time_zone"),
        (["analyze", SAMPLE_CALLS, "--key-pattern", "{colour}"], "the fields are"),
        (["analyze", SAMPLE_CALLS, "--model", SAMPLE_CALLS], "not a model folder"),
        (["show", "x"], "run `callscope analyze` first"),
    ],
)
def test_wrong_usage_exits_with_2_and_says_why(cli, arguments, message):
    answer = cli(*arguments)
    assert answer.exit_code == 2
    assert message in answer.stderr


def test_the_python_api_raises_errors_that_quote_nothing():
    with pytest.raises(callscope.InputError, match=r"^turns\[0\].start: not a time") as caught:
        callscope.analyze({"turns": [{"text": "hi", "start": "secret"}]})
    assert "secret" not in str(caught.value)


def loaded_by(code):
    script = f"import json, os, sys\n{code}\nprint(json.dumps([list(sys.modules), os.getenv('ORT_DISABLE_TELEMETRY')]))"
    return json.loads(subprocess.check_output([sys.executable, "-c", script], env={}))


def test_help_loads_no_model_and_analysis_needs_no_extra_and_sends_no_telemetry():
    assert not {"onnxruntime", "pydantic"} & set(loaded_by("import callscope.cli.main, callscope_training.cli")[0])
    modules, telemetry_off = loaded_by(f"import callscope; callscope.analyze({native(BILLING)})")
    assert not {"torch", "transformers", "boto3", "huggingface_hub"} & set(modules)
    assert telemetry_off == "1"
