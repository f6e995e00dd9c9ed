"""`lazaret run --exec COMMAND`"""

import os
import signal
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest

from scripts.host import ROOT
from tests.support.kafka import Record
from tests.support.waiting import holds, wait_until

HEALTHY = [(f"key-{n}", f"ok-{n}") for n in range(60)]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def calls_with(child, value):
    return [call for call in child.calls if call["value"] == value.hex()]


def test_any_bytes_reach_the_child_exactly(kafka, topic, group, lazaret, child):
    every_byte = bytes(range(256))
    values = [every_byte * 3000, b"\n\n", b"", None]
    headers = [("a", every_byte), ("null", None), ("a", b"")]
    kafka.produce(topic, [Record(value, every_byte, headers) for value in values])
    lazaret.run("--exec", child.command)
    kafka.wait_until_caught_up(group, topic)

    assert [None if call["null"] else bytes.fromhex(call["value"]) for call in child.calls] == values
    call = child.calls[1]
    assert unquote_to_bytes(call["key"]) == every_byte
    assert [(name, None if value is None else unquote_to_bytes(value)) for name, value in call["headers"]] == headers
    assert [call[name] for name in ("group", "topic", "partition", "offset", "attempt")] == [group, topic, 0, 1, 1]
    assert call["timestamp"] == kafka.read(topic)[1].timestamp


def test_answers_become_verdicts(kafka, topic, quarantine, lazaret, child):
    values = ["say reject negative fine", "say okay", "raise", "once retry", 'once later {"reason": "x", "after": 0.1}']
    kafka.produce(topic, [(value, value) for value in values])
    lazaret.run("--exec", child.command, "--delays", "50ms", "--max-attempts", "2")
    records = {record.value: record for record in kafka.wait_for_records(quarantine, 3)}
    wait_until(lambda: all(len(calls_with(child, value.encode())) == 2 for value in values[1:]), "second attempts")

    assert records.keys() == {value.encode() for value in values[:3]}
    assert records[b"say reject negative fine"].header("reason") == "negative fine"
    assert "answered 'okay'" in records[b"say okay"].header("reason")
    assert records[b"raise"].header("lazaret-error-type") == "LookupError"
    assert "scripted_child.py" in records[b"raise"].header("lazaret-stack")


def test_stray_prints_are_logged_and_corrupt_nothing(kafka, topic, group, quarantine, lazaret, child):
    kafka.produce(topic, [("k", "noise"), ("k", "noise " + "x" * 500_000), ("k", "ok")])
    run = lazaret.run("--exec", f"echo starting; printf 'no newline'; {child.command}", "--concurrency", "1")
    kafka.wait_until_caught_up(group, topic)
    assert [call["attempt"] for call in child.calls] == [1, 1, 1]
    assert len({call["pid"] for call in child.calls}) == 1
    assert kafka.read(quarantine) == []
    assert "starting" in run.stderr
    assert "\\xff\\x1b[2J" in run.stderr


@pytest.mark.parametrize(
    ("poison", "cause"),
    [(b"segfault", "Segmentation fault"), (b"hoard", "memory limit of 100 MiB"), (b"hang", "no verdict within 500ms")],
)
def test_a_record_that_kills_or_hangs_the_child_is_quarantined_alone(
    poison, cause, kafka, topic, group, quarantine, lazaret, child
):
    kafka.produce(topic, [*HEALTHY, ("k", poison), *HEALTHY])
    timeout = "500ms" if poison == b"hang" else "30s"
    flags = ["--memory-limit", "100MiB", "--timeout", timeout, "--delays", "50ms", "--concurrency", "2"]
    # With a command after it, the shell stays between Lazaret and the handler.
    run = lazaret.run("--exec", f"ulimit -c 0; {child.command}; exit", *flags)
    members = wait_until(lambda: child.calls and kafka.members(group))

    # A verdict needs other records to succeed meanwhile.
    (record,) = wait_until(lambda: kafka.produce(topic, HEALTHY[:3]) or kafka.read(quarantine), "the verdict")
    assert record.value == poison
    assert cause in record.header("reason")
    assert poison == b"hang" or len(calls_with(child, poison)) <= 5
    kafka.wait_until_caught_up(group, topic)
    assert kafka.members(group).keys() == members.keys()
    assert run.stop() == 0
    assert not any(is_alive(call[who]) for call in child.calls for who in ("pid", "helper"))


def test_a_build_that_crashes_on_everything_quarantines_nothing(kafka, topic, quarantine, lazaret):
    kafka.produce(topic, HEALTHY[:5])
    run = lazaret.run("--exec", "echo lazaret-ready 1; read line; echo crashing; exit 3", "--delays", "50ms")
    wait_until(lambda: run.stderr.count(": crashing") > 20, "many deaths")
    assert kafka.read(quarantine) == []


def test_a_child_that_exits_between_records_costs_no_attempt(kafka, topic, group, lazaret, child):
    kafka.produce(topic, [("k", "last"), ("k", "last"), ("k", "ok")])
    run = lazaret.run("--exec", child.command, "--concurrency", "1")
    kafka.wait_until_caught_up(group, topic)
    assert [call["attempt"] for call in child.calls] == [1, 1, 1]
    assert len({call["pid"] for call in child.calls}) == 3
    assert "exited" not in run.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("./no-such-handler", "command not found"),
        ("cat >/dev/null; :", "`lazaret-ready 1`"),
        ("echo lazaret-ready 2; sleep 9", "speaks protocol 2"),
    ],
)
def test_a_command_that_cannot_start_is_an_outage(command, cause, kafka, topic, group, quarantine, lazaret):
    kafka.produce(topic, HEALTHY)
    run = lazaret.run("--exec", command, "--max-attempts", "1", "--timeout", "500ms")
    run.wait_for_output(cause)
    holds(lambda: not kafka.read(quarantine), 0.5, "nothing is quarantined")
    assert run.stop() == 0
    assert not kafka.committed(group, topic)


def test_a_child_may_take_longer_to_start_than_a_call_may_take(kafka, topic, group, lazaret, child):
    kafka.produce(topic, [("k", "ok")])
    lazaret.run("--exec", f"sleep 1.5; {child.command}", "--timeout", "500ms", "--concurrency", "1")
    wait_until(lambda: child.calls)
    assert child.calls[0]["attempt"] == 1


def test_no_process_outlives_a_killed_runner(kafka, topic, lazaret, child):
    kafka.produce(topic, [("k", "hang")])
    run = lazaret.run("--exec", f"{child.command}; exit")
    (call,) = wait_until(lambda: child.calls)
    assert is_alive(call["pid"])
    assert is_alive(call["helper"])
    os.kill(run.pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(call["pid"]) and not is_alive(call["helper"]), "the orphans to die")


def test_the_child_does_not_inherit_the_brokers_secrets(kafka, topic, lazaret, child):
    kafka.produce(topic, ["ok"])
    environment = {"LAZARET_X_SSL_KEY_PASSWORD": "hunter2", "ITS_OWN": "kept"}
    run = lazaret.run("--exec", f'echo "[$LAZARET_X_SSL_KEY_PASSWORD$ITS_OWN]"; {child.command}', env=environment)
    run.wait_for_output("[kept]")


def test_the_python_example_handles_and_rejects(kafka, topic, quarantine, lazaret):
    kafka.produce(topic, [("1", '{"loanId": "L1", "fine": 0}'), ("2", '{"loanId": "L2", "fine": -1}')])
    run = lazaret.run("--exec", f"{sys.executable} child.py", cwd=ROOT / "examples/handlers")
    run.wait_for_output("returned L1")
    assert kafka.wait_for_records(quarantine, 1)[0].header("reason") == "negative fine"
    assert run.stop() == 0
