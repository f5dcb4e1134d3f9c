"""The same files through one stack twice, the second time under faults. `make fault-run` does it with 5,000 calls."""

import json
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC

import boto3

from callscope.intake.statuses import file_statuses
from callscope.operations.background import messages_in
from callscope.reports.rows import call_row, file_rows, item_rows
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.cloud.store import CloudStore
from tests.cloud.emulated import EXISTING_BUCKET, invoke, report_text, resource, resources
from tests.cloud.faults import FaultyProxy
from tests.support import BILLING, DELIVERY, REQUESTS, eventually, json_lines, native

CALLS = int(os.environ.get("FAULT_RUN_CALLS", "160"))
PATIENCE = 120 + CALLS


def files_of(run):
    """What is saved first and then written over, and what each file holds in the end."""
    chance, requests = random.Random(1), [text for texts in REQUESTS.values() for text in texts]

    def call(number, **facts):
        lines = [BILLING[0], ("customer", chance.choice(requests)), *chance.choice((BILLING[2:5], DELIVERY[2:]))]
        return native(lines, id=f"{run}-{number}", started_at=f"2026-12-{1 + number % 28:02}T09:00:00Z", **facts)

    together = max(CALLS // 5, 110)  # Enough to be worked on in pieces.
    alone, last = range(together, CALLS), {}
    first = {f"{number}.json": json.dumps(call(number, queue="draft")) for number in alone[::8]}
    first |= {f"{number}.json": '{"turns": [' for number in alone[4::8]}
    last |= {f"{number}.json": json.dumps(call(number, queue="final")) for number in alone}
    last |= {f"bad-{number}.{kind}": "{" for number in alone[::20] for kind in ("json", "wav")}
    last["many.jsonl"] = "{bad line\n" + json_lines(*map(call, range(together)))
    last["agents.csv"] = "call_id,agent\n" + "".join(
        f"{run}-{number},agent {number % 7}\n" for number in range(0, CALLS, 25)
    )
    return [{f"new/{run}/{name}": body for name, body in files.items()} for files in (first, last)]


def upload(files):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Bucket(EXISTING_BUCKET).write, files, files.values()))


def settle(queues):
    eventually(
        lambda: not any(map(messages_in, queues)) and not time.sleep(1) and not any(map(messages_in, queues)), PATIENCE
    )


@contextmanager
def events_held_back():
    """Gives a function that takes the inbox's events, which no longer go to the analyzer by themselves."""
    events, rule = boto3.client("events"), resource("Second", "::Rule", "InboxArrivals")
    (target,), tap = (
        events.list_targets_by_rule(Rule=rule)["Targets"],
        boto3.resource("sqs").create_queue(QueueName="tap"),
    )
    events.put_targets(Rule=rule, Targets=[target | {"Arn": tap.attributes["QueueArn"]}])

    def take(count):
        bodies = []
        while len(bodies) < count:
            messages = eventually(lambda: tap.receive_messages(MaxNumberOfMessages=10))
            tap.delete_messages(
                Entries=[{"Id": one.message_id, "ReceiptHandle": one.receipt_handle} for one in messages]
            )
            bodies += [one.body for one in messages]
        return bodies

    try:
        yield take
    finally:
        events.put_targets(Rule=rule, Targets=[target])


@contextmanager
def through(proxy, queues):
    """Only the waits are changed, from minutes to seconds."""
    functions, sqs = boto3.client("lambda"), boto3.client("sqs")
    names = [
        resource("Second", "::Function", name)
        for name in ("Analyzer", "LargeFiles", "Background", "FeedChanges", "FeedExport")
    ]
    before = {name: functions.get_function_configuration(FunctionName=name) for name in names}
    changes = {"AWS_ENDPOINT_URL": proxy.url, "AWS_ENDPOINT_URL_S3": proxy.url, "FIRST_RETRY_SECONDS": "0.1"}
    for name, held in before.items():
        timeout = 10 + CALLS // 100 if "Export" in name else held["Timeout"]  # A killed export's lease lasts so long.
        functions.update_function_configuration(
            FunctionName=name, Environment={"Variables": held["Environment"]["Variables"] | changes}, Timeout=timeout
        )
    for queue in queues:
        sqs.set_queue_attributes(QueueUrl=queue, Attributes={"VisibilityTimeout": str(15 + CALLS // 100)})
    try:
        yield
    finally:
        for name, held in before.items():
            functions.update_function_configuration(
                FunctionName=name, Environment=held["Environment"], Timeout=held["Timeout"]
            )
        proxy.shutdown()


def of_run(run, lines):
    """Without what must differ: the run's name, and when each file arrived."""
    own = (line.replace(run, "run") for line in lines if run in line)
    return sorted(re.sub(r'"(arrived_at|day)":"[^"]+",(?="(arrived_at|status|analyzed)")', "", line) for line in own)


def test_under_faults_every_file_ends_as_in_a_clean_run_and_the_reports_agree(emulator, second, cli):
    store, began = CloudStore.of_stack("Second"), time.monotonic()
    queues = [url for name, url in resources("Second", "::Queue").items() if not name.startswith("DeadLetters")]
    upload(files_of("clean")[1])
    settle(queues)
    print(f"The clean run took {time.monotonic() - began:.0f} s.")

    analyzer, chance = boto3.resource("sqs").Queue(resource("Second", "::Queue", "Analyzer")), random.Random(2)
    proxy, (first, last), sent = (
        FaultyProxy(emulator, kill_chance=max(0.002, 2 / CALLS), most_kills=CALLS // 20),
        files_of("faulty"),
        0,
    )
    with through(proxy, queues), events_held_back() as take:
        late = []
        for files in (first, last):
            upload(files)
            fresh = take(len(files))
            bodies, late = [*fresh, *chance.sample(fresh, len(fresh) // 4), *late], fresh
            chance.shuffle(bodies)
            for body in bodies:
                analyzer.send_message(MessageBody=body)
            sent += len(bodies)
            boto3.client("lambda").invoke(FunctionName=second["ExportFunction"], InvocationType="Event")
        settle(queues)
        boto3.client("lambda").invoke(FunctionName=second["ExportFunction"])
        proxy.is_faulty = False
        (redriven,) = cli("redrive", "--stack", "Second", "--json").lines
        settle([*queues, second["DeadLetterQueue"]])
    print(
        f"{len(last):,} files, {len(first):,} written over, {sent:,} events; {dict(proxy.injected)}; redriven: {redriven}"
    )
    assert all(
        proxy.injected[fault] for fault in ("DynamoDB throttles", "S3 errors", "answers lost", "handlers killed")
    )

    outcomes, results = list(store.outcomes()), list(store.results())
    statuses = [one.model_dump_json() for one in file_statuses(outcomes)]
    stored = [one.model_dump_json() for one in results]
    assert (len(of_run("faulty", statuses)), len(of_run("faulty", stored))) == (len(last), CALLS)
    assert of_run("faulty", statuses) == of_run("clean", statuses)
    assert of_run("faulty", stored) == of_run("clean", stored)

    rows = [*file_rows(outcomes, UTC), *(row for one in results for row in (call_row(one, UTC), *item_rows(one, UTC)))]
    expected = of_run("clean", (row.model_dump_json() for row in rows))

    def reports_agree():
        invoke(second, "ExportFunction", {})
        lines = report_text(second).splitlines()
        return of_run("faulty", lines) == of_run("clean", lines) == expected

    eventually(reports_agree, PATIENCE)
