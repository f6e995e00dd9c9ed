"""`lazaret run --to URL`"""

import socket
import subprocess
import threading
from urllib.parse import unquote_to_bytes

import pytest

from scripts.host import LOOPBACK, ROOT, free_port
from tests.e2e.run.endpoint import DROP, HANG, tls_server
from tests.support.kafka import Record
from tests.support.waiting import holds, wait_until

HEALTHY = [(f"key-{n}", f"ok-{n}") for n in range(60)]


def test_a_record_is_posted_as_a_cloud_event_with_its_origin(kafka, group, lazaret, endpoint):
    topic = lazaret.topic = kafka.topic(config={"retention.ms": "-1"})
    headers = [("traceparent", b"00-ab-cd-01"), ("a", b"1"), ("a", b"x\r\nInjected: yes"), ("bad\r\nname", b"1")]
    value = '{"loanId": "借 7"}'.encode()
    kafka.produce(topic, [Record(value, b"\xff k", headers, timestamp=1772366400123), Record(None, b"\xff k")])
    lazaret.run("--to", endpoint.start() + "?x=1", "--header", "X-Token: abc", "--business-key", "/loanId")
    kafka.wait_until_caught_up(group, topic)

    first, null = endpoint.requests
    assert (first.path, first.body) == ("/events?x=1", value)
    expected = {
        "Content-Type": "application/json",
        "ce-specversion": "1.0",
        "ce-id": first.headers["Idempotency-Key"],
        "ce-source": f"/topics/{topic}",
        "ce-type": "lazaret.record",
        "ce-time": "2026-03-01T12:00:00.123Z",
        "Lazaret-Group": group,
        "Lazaret-Topic": topic,
        "Lazaret-Partition": "0",
        "Lazaret-Offset": "0",
        "Lazaret-Attempt": "1",
        "Lazaret-Omitted": "1",
        "traceparent": "00-ab-cd-01",
        "X-Token": "abc",
        "Injected": None,
        "Lazaret-Null-Value": None,
    }
    assert {name: first.headers[name] for name in expected} == expected
    assert unquote_to_bytes(first.headers["Lazaret-Key"]) == b"\xff k"
    assert unquote_to_bytes(first.headers["Lazaret-Business-Key"]).decode() == "借 7"
    assert first.headers.get_all("Lazaret-Header-a") == ["1", "x%0D%0AInjected:%20yes"]
    assert (null.body, null.headers["Lazaret-Null-Value"]) == (b"", "true")


def test_a_cloud_event_keeps_its_attributes_and_large_headers_are_left_out(kafka, topic, group, lazaret, endpoint):
    event = {"ce_specversion": "1.0", "ce_id": "7", "ce_source": "/shop", "ce_type": "paid", "content-type": "text/csv"}
    large = [("stack", b"x" * 100_000), *((f"h{n}", b"1") for n in range(200))]
    kafka.produce(topic, [Record("v", "k", [*event.items(), *large])])
    lazaret.run("--to", endpoint.start())
    kafka.wait_until_caught_up(group, topic)

    (request,) = endpoint.requests
    assert {name: request.headers.get_all(name.replace("_", "-")) for name in event} == {
        k: [v] for k, v in event.items()
    }
    assert len(str(request.headers)) < 6000
    assert int(request.headers["Lazaret-Omitted"]) > 100


def test_statuses_mean_what_the_reply_table_says(kafka, topic, group, quarantine, lazaret, endpoint):
    def answer(request):
        status = int(request.body)
        return (status, f"because {status}", {"Retry-After": 2}) if request.attempt == 1 else 204

    finished, rejected = [200, 202, 409], [400, 413, 422, 410]
    later, retried = [429, 502, 503, 504], [301, 401, 404, 500]
    kafka.produce(topic, [(str(status), str(status)) for status in finished + rejected + later + retried])
    lazaret.run("--to", endpoint.start(answer), "--delays", "100ms", "--reply", "409=done,410=reject")
    wait_until(lambda: len(endpoint.requests) == 7 + 2 * 8, "the retries")

    reasons = {int(record.value): record.header("reason") for record in kafka.wait_for_records(quarantine, 4)}
    assert reasons == {status: f"because {status}" for status in rejected}
    for status in later + retried:
        first, second = endpoint.calls(b"%d" % status)
        assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
        assert status in retried or second.at - first.at > 1.9
    assert len({request.headers["Idempotency-Key"] for request in endpoint.requests}) == 15


def test_the_idempotency_key_survives_a_redrive_and_changes_with_a_fix(kafka, topic, group, lazaret, endpoint):
    kafka.produce(topic, [("k", "original")])
    lazaret.run("--to", endpoint.start())
    key = wait_until(lambda: endpoint.requests)[0].headers["Idempotency-Key"]

    def redriven(revision, case_topic=topic):
        return Record(
            "v", "k", {"lazaret-case": key, "lazaret-revision": revision, "lazaret-case-topic": case_topic}.items()
        )

    kafka.produce(topic, [redriven("0"), redriven("2"), redriven("0", "upstream")])
    kafka.wait_until_caught_up(group, topic)
    _, same, fixed, inherited = (request.headers["Idempotency-Key"] for request in endpoint.requests)
    assert (same, fixed) == (key, f"{key}-r2")
    assert key not in inherited


def test_connections_are_kept_alive_and_a_closed_idle_one_costs_no_attempt(kafka, topic, group, lazaret, endpoint):
    kafka.produce(topic, [(f"key-{n % 50}", str(n)) for n in range(500)])
    run = lazaret.run("--to", endpoint.start(), "--concurrency", "4")
    kafka.wait_until_caught_up(group, topic)
    assert len({request.client_port for request in endpoint.requests}) <= 4

    endpoint.close_connections()
    kafka.produce(topic, HEALTHY)
    kafka.wait_until_caught_up(group, topic)
    assert run.stop() == 0
    assert [request.attempt for request in endpoint.requests] == [1] * 560
    assert "dropped the connection" not in run.stderr
    assert "560" in run.stdout
    for key in range(50):
        assert [int(r.body) for r in endpoint.requests[:500] if int(r.body) % 50 == key] == list(range(key, 500, 50))


def test_a_refused_connection_charges_nothing(kafka, topic, group, quarantine, lazaret, endpoint):
    kafka.produce(topic, HEALTHY)
    run = lazaret.run("--to", endpoint.url + "?token=hunter2-hunter2", "--max-attempts", "1")
    run.wait_for_output(f"cannot reach {endpoint.url}: Connection refused")
    endpoint.start()
    kafka.wait_until_caught_up(group, topic)
    assert [request.attempt for request in endpoint.requests] == [1] * len(HEALTHY)
    assert kafka.read(quarantine) == []
    assert "hunter2" not in run.stderr


def test_a_wrong_path_or_token_quarantines_nothing(kafka, topic, group, quarantine, lazaret, endpoint):
    kafka.produce(topic, HEALTHY)
    url = endpoint.start(lambda request: (401, f"who is {request.headers['Authorization']}?"))
    run = lazaret.run("--to", url, "--delays", "50ms", env={"LAZARET_HEADER": "Authorization: Bearer hunter2-hunter2"})
    run.wait_for_output("HTTP 401: who is Bearer ***?")
    holds(lambda: not kafka.read(quarantine), 2, "nothing is quarantined")

    handled = set()
    endpoint.answer = lambda request: handled.add(request.body) or 204
    wait_until(lambda: len(handled) == len(HEALTHY), "every record")
    assert kafka.read(quarantine) == []
    assert "hunter2" not in run.stderr + str(kafka.read(f"{topic}.{group}.retry"))


@pytest.mark.parametrize(("fault", "error_type"), [(DROP, "connection lost"), (HANG, "deadline")])
def test_a_record_that_kills_or_hangs_the_endpoint_is_quarantined_alone(
    fault, error_type, kafka, topic, group, quarantine, lazaret, endpoint
):
    kafka.produce(topic, [*HEALTHY, ("k", "poison"), *HEALTHY])
    url = endpoint.start(lambda request: fault if request.body == b"poison" else 204)
    run = lazaret.run("--to", url, "--timeout", "500ms", "--delays", "50ms")
    members = wait_until(lambda: endpoint.requests and kafka.members(group))

    # A verdict needs other records to succeed meanwhile.
    (record,) = wait_until(lambda: kafka.produce(topic, HEALTHY[:3]) or kafka.read(quarantine), "the verdict")
    assert (record.value, record.header("lazaret-error-type")) == (b"poison", error_type)
    assert fault == HANG or len(endpoint.calls(b"poison")) <= 5
    kafka.wait_until_caught_up(group, topic)
    assert kafka.members(group).keys() == members.keys()
    assert run.stop() == 0


def test_a_stop_abandons_a_hung_request_and_charges_nothing(kafka, topic, group, lazaret, endpoint):
    kafka.produce(topic, [("k", "slow")])
    run = lazaret.run("--to", endpoint.start(lambda request: HANG), "--grace", "200ms", "--timeout", "10m")
    wait_until(lambda: endpoint.requests)
    assert run.stop() == 0

    endpoint.answer = lambda request: 204
    lazaret.run("--to", endpoint.url)
    wait_until(lambda: len(endpoint.requests) == 2)
    assert endpoint.requests[1].attempt == 1


def test_a_reply_that_comes_before_the_whole_body_counts(kafka, lazaret):
    topic = lazaret.topic = kafka.topic(config={"max.message.bytes": str(20 << 20)})
    kafka.produce(topic, [b"x" * (16 << 20)])

    def refuse_at_once(listener):
        with listener.accept()[0] as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 413 Too Large\r\nContent-Length: 7\r\n\r\ntoo big")

    with socket.create_server((LOOPBACK, 0)) as listener:
        threading.Thread(target=refuse_at_once, args=(listener,), daemon=True).start()
        lazaret.run("--to", f"http://{LOOPBACK}:{listener.getsockname()[1]}")
        assert kafka.wait_for_records(f"{topic}.quarantine", 1)[0].header("reason") == "too big"


@pytest.fixture
def certificate(tmp_path):
    """Self-signed, for the name localhost alone: (certificate, key)."""
    files = tmp_path / "cert.pem", tmp_path / "key.pem"
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    subprocess.run([*new.split(), "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


def test_https_with_a_client_certificate_is_kept_alive(kafka, topic, group, lazaret, endpoint, certificate):
    pem, key = certificate
    kafka.produce(topic, [*HEALTHY, ("large", "x" * 500_000)])
    endpoint.start(tls=tls_server(pem, key, client_ca=pem))
    url = f"https://localhost:{endpoint.port}/"
    lazaret.run("--to", url, "--ca-file", pem, "--cert-file", pem, "--key-file", key, "--concurrency", "2")
    kafka.wait_until_caught_up(group, topic)
    assert len(endpoint.requests) == len(HEALTHY) + 1
    assert len({request.client_port for request in endpoint.requests}) <= 2


@pytest.mark.parametrize(
    ("host", "trusted", "cause"), [("localhost", False, "self-signed"), (LOOPBACK, True, "mismatch")]
)
def test_https_sends_nothing_to_an_unverified_endpoint(
    host, trusted, cause, kafka, topic, lazaret, endpoint, certificate
):
    kafka.produce(topic, HEALTHY)
    endpoint.start(tls=tls_server(*certificate))
    run = lazaret.run("--to", f"https://{host}:{endpoint.port}/", *(["--ca-file", certificate[0]] if trusted else []))
    run.wait_for_output("its certificate is refused")
    assert cause in run.stderr
    assert endpoint.requests == []


def test_a_refused_client_certificate_is_an_outage_and_not_a_crash(kafka, topic, lazaret, endpoint, certificate):
    kafka.produce(topic, HEALTHY)
    endpoint.start(tls=tls_server(*certificate, client_ca=certificate[0]))
    run = lazaret.run("--to", f"https://localhost:{endpoint.port}/", "--ca-file", certificate[0])
    run.wait_for_output("cannot reach")
    assert "certificate required" in run.stderr


def test_the_java_example_handles_and_rejects(kafka, topic, group, quarantine, lazaret, processes):
    port = free_port()
    java = processes.start("java", "-XX:TieredStopAtLevel=1", ROOT / "examples/handlers/Endpoint.java", port)
    kafka.produce(topic, [("1", '{"loanId": "L1", "fine": 0}'), ("2", "payload=corrupt")])
    java.wait_for_output("listening")
    lazaret.run("--to", f"http://{LOOPBACK}:{port}/loans")
    java.wait_for_output('returned {"loanId": "L1"')
    assert kafka.wait_for_records(quarantine, 1)[0].header("reason") == "no loanId"
