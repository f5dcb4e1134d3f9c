"""Faults on a laptop, and the commands that mend them."""

import csv
import resource
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from callscope import LocalStore
from tests.support import BILLING, calls_about, eventually, json_lines, native

CALLSCOPE = Path(sys.executable).with_name("callscope")


@pytest.fixture
def folder(write):
    for at, one in enumerate(calls_about("parcel", 40)):
        write(f"{at}.json", one)
    write("facts.csv", "call_id,agent\nparcel-3,dana\ncancel-7,ravi")
    write("bad.json", "{")
    return write("many.jsonl", json_lines(*calls_about("cancel", 220))).parent


def start(folder, *options, **more):
    command = [CALLSCOPE, "--store", folder.parent / "store", "analyze", folder, "--json", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **more)


def assert_next_run_completes(cli, folder, *, runs_again=True):
    assert cli("doctor").exit_code == 0
    for store in ("clean", "store")[: 1 + runs_again]:
        cli("analyze", folder, "--workers", 1, store=store)
    with LocalStore(folder.parent / "store") as store, LocalStore(folder.parent / "clean") as clean:
        assert list(store.results()) == list(clean.results())
    assert cli("status", "--json").lines == cli("status", "--json", store="clean").lines


def test_a_run_killed_at_any_point_leaves_a_store_that_opens_and_no_process(cli, folder):
    for lines, workers in ((0, "1"), (1, "1"), (41, "1"), (120, "2")):
        with start(folder, "--workers", workers) as process:
            while not (folder.parent / "store/callscope.db").exists():
                time.sleep(0.001)
            for _ in range(lines):
                process.stdout.readline()
            children = psutil.Process(process.pid).children()
            process.kill()
        eventually(lambda: not any(map(is_working, children)), 10)  # noqa: B023
        assert cli("status").exit_code == 0
    assert_next_run_completes(cli, folder)


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(cli, folder):
    for size in (5000, 400_000):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
        process = start(folder, "--workers", "1", preexec_fn=limit)
        _, errors = process.communicate()
        assert (process.returncode, b"disk" in errors, b"Traceback" in errors) == (2, True, False)
    assert_next_run_completes(cli, folder)


def test_two_runs_at_once_give_one_runs_store(cli, folder):
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: start(folder, "--workers", "1").communicate(), range(2)))
    assert [(len(printed.splitlines()), errors) for printed, errors in outputs] == [(262, b"")] * 2
    assert_next_run_completes(cli, folder, runs_again=False)


def test_many_programs_can_make_one_store_at_the_same_moment(tmp_path):
    def key(number):
        with LocalStore(tmp_path / str(number // 8)) as store:
            return store.customer_key()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(key, range(160)))) == 20


def test_making_a_store_waits_for_a_program_that_has_begun_to(tmp_path):
    with closing(sqlite3.connect(tmp_path / "callscope.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.2, other.rollback).start()
        with LocalStore(tmp_path) as store:
            assert list(store.results()) == []
    with closing(sqlite3.connect(tmp_path / "callscope.db")) as later:
        assert later.execute("PRAGMA journal_mode").fetchall() == [("wal",)]


def test_rescoring_on_two_cores_gives_what_a_new_analysis_gives(cli, folder, write):
    card = write("../short.yaml", "items: [greeting]")
    for store, steps in {"store": ("analyze", "use", "rescore"), "clean": ("use", "analyze")}.items():
        commands = {
            "analyze": ("analyze", folder),
            "use": ("scorecard", "use", card),
            "rescore": ("rescore", "--workers", 2),
        }
        for step in steps:
            cli(*commands[step], store=store)
    with LocalStore(folder.parent / "store") as store, LocalStore(folder.parent / "clean") as clean:
        assert list(store.results()) == list(clean.results())


def test_a_backfill_of_a_folder_passes_over_what_is_done(cli, write):
    folder = write("a.json", native(BILLING)).parent
    cli("backfill", folder)
    write("b.json", native(BILLING))
    assert cli("backfill", folder).stdout == "Analysed 1 call from 1 file; 1 done already.\n"


def test_a_redrive_tries_the_rejected_files_again(cli, write):
    dated = write("a.json", native(BILLING, id="a", started_at="03/04/2026"))
    cli("analyze", dated, gone := write("b.json", "{"))
    gone.unlink()
    assert cli("redrive", "--json").lines == [{"files": 1, "rejected again": 1, "no longer there": 1}]
    cli("redrive", "--date-order", "dmy")
    assert cli("show", "a", "--json").lines[0]["started_at"].startswith("2026-04-03")


def test_an_export_opens_in_a_spreadsheet_as_text_and_spares_an_earlier_one(cli, write, tmp_path):
    cli("analyze", write("a.json", native(BILLING, id="a", agent="=1+1", started_at="2026-03-02T23:30:00Z")))
    assert [cli("export", tmp_path / "calls.csv", "--time-zone", "Asia/Tokyo").exit_code for _ in range(2)] == [0, 2]
    (row,) = csv.DictReader((tmp_path / "calls.csv").read_text("utf-8-sig").splitlines())
    assert (row["call_id"], row["agent"], row["day"], "charged twice" in row["purpose"]) == (
        "a",
        "'=1+1",
        "2026-03-03",
        True,
    )


def test_the_doctor_makes_no_store_and_names_one_that_is_too_new(cli, tmp_path):
    assert ({line["status"] for line in cli("doctor", "--json").lines}, (tmp_path / "store").exists()) == (
        {"ok"},
        False,
    )
    with LocalStore(tmp_path / "store"), closing(sqlite3.connect(tmp_path / "store/callscope.db")) as database:
        database.execute("PRAGMA user_version = 99")
    answer = cli("doctor")
    assert (answer.exit_code, "newer Callscope" in answer.stdout) == (1, True)
