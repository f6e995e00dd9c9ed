"""What Lazaret watches and reports to: somebody else's consumer, a webhook's receiver, and a scraper."""

import contextlib
import hashlib
import hmac
import json
import re
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from confluent_kafka import TopicPartition

from scripts.host import LOOPBACK
from tests.support.waiting import wait_until

SECRET = "a shared secret"


@contextlib.contextmanager
def repeating(step):
    """Calls step() again and again, on a thread."""
    stop = threading.Event()

    def loop():
        while not stop.is_set():
            step()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def member(kafka, group, topic, step=0):
    """Holds a topic's partitions, and moves each commit by `step` ten times a second."""
    with contextlib.closing(kafka.consumer(group)) as consumer:
        consumer.subscribe([topic])
        wait_until(lambda: (consumer.poll(0.05), consumer.assignment())[1], f"{group} to be given {topic}")
        consumer.pause(consumer.assignment())
        offsets = {partition: commit.offset for partition, commit in kafka.commits(group, topic).items()}

        def work():
            consumer.poll(0.1)
            if step:
                offsets.update({partition: offset + step for partition, offset in offsets.items()})
                consumer.commit(offsets=[TopicPartition(topic, *each) for each in offsets.items()], asynchronous=False)

        with repeating(work):
            yield


class Receiver:
    """Keeps the notices whose signatures are right. It answers 503 to the first `failures` posts."""

    def __init__(self, tls=None):
        self.notices, self.deliveries, self.failures = [], [], 0
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.send_response(receiver.take(self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self.server.server_port}/hook?token=hunter2"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def take(self, headers, body):
        self.deliveries.append(headers["Lazaret-Delivery"])
        signature = dict(part.split("=") for part in headers["Lazaret-Signature"].split(","))
        expected = hmac.new(SECRET.encode(), f"{signature['t']}.".encode() + body, hashlib.sha256).hexdigest()
        if len(self.deliveries) <= self.failures or not hmac.compare_digest(signature["v1"], expected):
            return 503
        self.notices.append(json.loads(body))
        return 204

    def alerts(self, kind=None, status=None):
        every = [alert for notice in self.notices for alert in notice["alerts"]]
        return [each for each in every if kind in (None, each["kind"]) and status in (None, each["status"])]

    def wait_for(self, kind, status="firing"):
        __tracebackhide__ = True
        return wait_until(lambda: self.alerts(kind, status), lambda: f"{kind} {status}; got {self.alerts()}")[0]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def listening(process):
    """The HOST:PORT of a process that was given --listen."""
    process.wait_for_output("serving /metrics")
    return re.search(r"/healthz at http://([\d.:]+)", process.stderr)[1]


def serve(desk, receiver, *flags, stuck_after="1s", interval="200ms"):
    timing = ("--interval", interval, "--stuck-after", stuck_after, "--listen", f"{LOOPBACK}:0")
    process = desk.start("serve", *timing, "--webhook", receiver.url, *flags, env={"LAZARET_WEBHOOK_SECRET": SECRET})
    listening(process)
    return process


def get(address, path):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"http://{address}{path}", timeout=30
    ) as reply:
        return reply.read().decode()
