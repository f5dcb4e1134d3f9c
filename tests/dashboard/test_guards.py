import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from benchmarks.generated import put_all
from callscope import extras
from callscope.dashboard.index import Index
from callscope.dashboard.reports import Reports
from callscope.dashboard.server import serving
from callscope.dashboard.site import Site
from tests.dashboard.support import call_saying, local_client, override
from tests.reports.support import ZONE


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8765"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_requests_from_other_sites_are_refused(full, headers):
    for path in ("/", "/calls.csv", "/call?id=call-000001", "/status", "/static/pages.js", "/nowhere"):
        answer = full.get(path, headers=headers)
        assert (answer.status_code, answer.mimetype) == (403, "text/plain")


def test_a_change_needs_the_browsers_word_that_it_came_from_the_dashboard(tmp_path, store):
    put_all([call_saying("a", "hello")], store)
    client = local_client(tmp_path)
    for headers in ({}, {"Origin": "https://other.example"}, {"Sec-Fetch-Site": "none"}):
        assert override(client, "a", "greeting", "fail", headers).status_code == 403
    assert store.get_call("a").result.review is None


def test_pages_are_neither_cached_nor_framed_and_run_only_their_own_scripts(full):
    for path in ("/", "/calls.csv", "/nowhere"):
        headers = full.get(path, buffered=True).headers
        assert headers["Cache-Control"] == "no-store"
        assert {"script-src 'self'", "frame-ancestors 'none'"} <= set(headers["Content-Security-Policy"].split("; "))


def test_an_unexpected_error_quotes_nothing(full, monkeypatch, capsys, caplog):
    def fail(self, typed):
        raise ValueError(typed)

    monkeypatch.setattr(Index, "matching", fail)
    assert full.get("/calls?q=quokka").status_code == 500
    logged = "".join(capsys.readouterr()) + caplog.text
    assert "ValueError" in logged
    assert "quokka" not in logged


def test_a_failing_job_is_told_on_the_pages(tmp_path):
    (table := tmp_path / "line.csv").write_text("")
    with serving(Site(Reports(tmp_path, ZONE), (table,)), 0) as address:
        page = build_opener(ProxyHandler({})).open(address).read().decode()
    assert "Building call flows failed, so the figures may be out of date: line.csv" in page


def test_the_command_serves_on_loopback_logs_no_search_and_stops_cleanly(tmp_path, store):
    put_all([call_saying("a", "a quokka")], store)
    start = "import signal; signal.signal(2, signal.default_int_handler); from callscope.cli.main import app; app()"
    command = [sys.executable, "-c", start, "--store", tmp_path, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            assert build_opener(ProxyHandler({})).open(f"{address}/calls?q=quokka").status == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.communicate(timeout=30)[0], server.returncode) == ("", 0)


def test_mistakes_in_the_command_say_what_to_do(cli, write, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        answers = {"choose another with --port": cli("serve", "--port", taken.getsockname()[1])}
    answers["time_zone"] = cli("serve", "--time-zone", "Nowhere/Land")
    answers["--days goes with --stack"] = cli("serve", "--days", 3)
    answers["empty.csv"] = cli("serve", "--flow", write("empty.csv", ""))
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "duckdb")
    answers['"duckdb>='] = cli("serve")
    for advice, answer in answers.items():
        assert (answer.exit_code, advice in answer.stderr) == (2, True), advice
