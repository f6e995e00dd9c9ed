import time

import pytest

from tests.support.kafka import Record
from tests.support.outside import get, listening, serve
from tests.support.stage import scripted
from tests.support.waiting import wait_until


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_a_new_cause_is_told_once_however_many_records_have_it(desk, stage, receiver, group):
    receiver.failures = 2
    stage.produce([("first", "v")])
    consumer = stage.start()
    stage.catch_up()
    server = serve(desk, receiver, "--group", group, stuck_after="30s")

    stage.produce([scripted("reject", "payment-0", "card 4111")])
    cause = receiver.wait_for("new-cause")["cause"]
    assert len(set(receiver.deliveries[:3])) == 1
    stage.produce([scripted("reject", f"payment-{number}", "card 4111") for number in range(1, 1001)])
    wait_until(lambda: 'state="open"} 1001' in get(listening(server), "/metrics"), "every case to be collected")
    receiver.wait_for("surge")
    desk.change("discard", "--cause", cause)
    receiver.wait_for("new-cause", "resolved")

    assert server.stop() == 0
    assert len(receiver.alerts(status="firing")) == 2
    assert len(server.stderr.splitlines()) < 20
    assert len(consumer.stderr.splitlines()) < 20
    assert not any(secret in str(receiver.notices) + server.stderr for secret in ("card 4111", "payment-", "hunter2"))


def test_lag_and_dead_letters_that_cannot_be_collected_are_alerts(kafka, desk, receiver, topic, group):
    kafka.produce(topic, ["v"] * 50)
    kafka.commit(group, topic, 0)
    dead = kafka.topic("dead", config={"retention.ms": "3600000"})
    kafka.produce(dead, [Record("v", timestamp=int((time.time() - 3000) * 1000))])
    desk("cases")
    assert not desk.sql_error("CREATE TRIGGER full BEFORE INSERT ON cases BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    server = serve(desk, receiver, "--group", group, "--from", dead, "--lag-limit", "49")
    kinds = ("lag", "uncollected", "expiring", "collecting-fails")

    for kind in kinds:
        receiver.wait_for(kind)
    assert get(listening(server), "/healthz") == "ok\n"
    kafka.commit(group, topic, 1)
    assert not desk.sql_error("DROP TRIGGER full")
    for kind in kinds:
        receiver.wait_for(kind, "resolved")


def test_a_blocked_partition_and_unowned_records_are_alerts(kafka, desk, stage, receiver, topic, group):
    stage.produce([scripted("later", "slow")])
    consumer = stage.start(delays="3600000")
    stage.catch_up()
    serve(desk, receiver, "--group", group)
    kafka.configure(stage.quarantine, {"max.message.bytes": "10"})
    stage.produce([scripted("reject", "bad")])

    assert receiver.wait_for("blocked")["partitions"] == [0]
    kafka.configure(stage.quarantine, {"max.message.bytes": "2000000"})
    receiver.wait_for("blocked", "resolved")
    assert receiver.alerts("unowned") == []
    consumer.stop()
    assert receiver.wait_for("unowned")["topic"] == topic


def test_bad_settings_are_refused_at_the_start(desk, receiver, group):
    assert "--webhook-secret" in desk.refusal("serve", "--webhook", receiver.url, expect=2)
    assert "not an http" in desk.refusal("serve", "--webhook", "hooks", "--webhook-secret", "s", expect=2)
    taken = listening(serve(desk, receiver, "--group", group))
    assert "the port is taken" in desk.refusal("serve", "--listen", taken, expect=2)
