"""Half an hour of light load with poison, retries, rebalances and repairs, to see whether anything grows."""

import itertools
import json
import os
import random
import re
import shlex
import statistics
import sys
import time
from pathlib import Path

import pytest

from scripts.host import LOOPBACK, ROOT
from tests.e2e.run.endpoint import Endpoint
from tests.support.api import Client
from tests.support.desk import Desk
from tests.support.kafka import send
from tests.support.outside import Receiver, get, listening, repeating, serve

SECONDS = 60 * float(os.environ.get("LAZARET_TEST_SOAK_MINUTES", "30"))
RECORDS_A_SECOND = 200
VISIT_SECONDS = 20
# The first third is warm-up. From the median of the second to that of the last, each may grow by this much.
ALLOWED = {"KiB": 2048, "descriptors": 2, "threads": 2}
# How often each answer is given, in a thousand records. "always" is retried until it is convicted.
FATES = {"done": 978, "reject": 2, "retry": 10, "later": 9, "always": 1}
PAGES = ("/overview", "/causes", "/cases", "/partitions", "/plans", "/alerts", "/audit")
STATUSES = {"done": 204, "reject": 422, "retry": 500, "later": 503}

CHILD = """
from examples.handlers.child import serve
from tests.e2e.install.test_soak import verdict
serve(lambda record, value: verdict(value, record["attempt"]))
"""


def verdict(value, attempt):
    fate = json.loads(value)["fate"]
    if fate == "always":
        return "later"
    return fate if fate == "reject" or attempt == 1 else "done"


def usage(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kibibytes, threads = (int(re.search(rf"{name}:\s*(\d+)", status)[1]) for name in ("VmRSS", "Threads"))
    return {"KiB": kibibytes, "descriptors": len(list(Path(f"/proc/{process.pid}/fd").iterdir())), "threads": threads}


def thirds(samples, measure):
    size = len(samples) // 3
    return [statistics.median(each[measure] for each in samples[at : at + size]) for at in (0, size, 2 * size)]


def traffic(kafka, topic):
    producer, dice, numbers = kafka.producer({"linger.ms": 50}), random.Random(1), itertools.count()

    def step():
        for fate in dice.choices(list(FATES), list(FATES.values()), k=RECORDS_A_SECOND // 4):
            # Ever new keys, so that whatever is kept for a key shows.
            number = next(numbers)
            send(producer, topic, (f"k{number // 5}", json.dumps({"id": number, "fate": fate, "pad": "x" * 200})))
        producer.flush()
        time.sleep(0.25)

    return repeating(step)


def repair(desk):
    if desk.ids("--state", "open"):
        desk.change("fix", "--state", "open", "--set", '/fate="done"')
        desk.redrive("--state", "fixed")


@pytest.mark.slow
@pytest.mark.timeout(SECONDS + 600)
def test_memory_and_descriptors_stay_flat(kafka, processes, group, tmp_path, request):
    topic, desk = kafka.topic(partitions=6), Desk(processes, tmp_path / "cases.db", kafka.address)
    endpoint, receiver = Endpoint(), Receiver()
    request.addfinalizer(endpoint.stop)
    request.addfinalizer(receiver.close)
    url = endpoint.start(lambda call: STATUSES[verdict(call.body, call.attempt)])
    child = shlex.join(["env", f"PYTHONPATH={ROOT}", sys.executable, "-c", CHILD])
    run = ["run", "--topic", topic, "--group", group, "--start", "earliest", "--delays", "200ms,1s"]
    # Few enough connections that all are open long before the warm-up ends.
    run += ["--listen", f"{LOOPBACK}:0", "--concurrency", "4"]
    watched = {"run --to": desk.start(*run, "--to", url), "run --exec": desk.start(*run, "--exec", child)}

    with traffic(kafka, topic):
        kafka.wait_for_records(f"{topic}.quarantine", 1)
        watched["serve"] = serve(desk, receiver, "--group", group, stuck_after="20s", interval="2s")
        port = int(listening(watched["serve"]).rpartition(":")[2])
        token = desk("tokens", "--create", "soak", "--role", "operator")["secret"]
        api, pages = Client(port, {"Authorization": f"Bearer {token}"}), itertools.cycle(PAGES)
        samples = {name: [] for name in watched}
        started = time.monotonic()
        for visit in itertools.takewhile(lambda _: time.monotonic() - started < SECONDS, itertools.count()):
            visitor = desk.start(*run, "--to", url) if visit % 2 == 0 else None
            for _ in range(VISIT_SECONDS // 2):
                time.sleep(2)
                api.get(next(pages))
                for name, process in watched.items():
                    get(listening(process), "/metrics")
                    samples[name].append(usage(process))
            if visitor:
                assert visitor.stop() == 0
            else:
                repair(desk)
            endpoint.requests.clear()

    kafka.wait_until_caught_up(group, topic)
    states = desk.states()
    print(f"\n{sum(kafka.ends(topic).values())} records, {len(states)} cases, {visit + 1} rebalances")
    medians = {(name, measure): thirds(samples[name], measure) for name in watched for measure in ALLOWED}
    for (name, measure), figures in medians.items():
        print(f"{name:12}{measure:12}", *(f"{figure:10.0f}" for figure in figures))
    assert states.count("handled") > SECONDS / 10
    assert [key for key, (_, middle, last) in medians.items() if last - middle > ALLOWED[key[1]]] == []
    assert [process.stop() for process in watched.values()] == [0, 0, 0]
