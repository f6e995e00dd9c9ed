import struct
from pathlib import Path

from scripts import java
from tests.support.kafka import Record
from tests.support.waiting import wait_for

OWN = ("trace", b"t-1")
MARKS = {"x-redrive-batch", "x-fixed-by", "x-fix-reason", "lazaret-case", "lazaret-case-topic", "lazaret-revision"}


def prefixed(prefix, **fields):
    return [(prefix + name.replace("__", ".").replace("_", "-"), value) for name, value in fields.items()]


def written_by_others(topic):
    """(format, headers, group, error type, reason) of letters whose origin is partition 1, offset 7."""
    origin = {"topic": topic, "partition": "1", "offset": "7"}
    later = {"topic": "a-later-hop", "partition": "0", "offset": "99"}
    binary = {"topic": topic, "partition": struct.pack(">i", 1), "offset": struct.pack(">q", 7)}
    return [
        (
            "spring-cloud-stream",
            prefixed("x-original-", **binary, timestamp_type="CreateTime")
            + prefixed("x-exception-", fqcn="Boom", message="no", stacktrace="at x"),
            "ship",
            "Boom",
            "no",
        ),
        (
            "connect",
            prefixed(
                "__connect.errors.",
                **origin,
                connector__name="s3",
                exception__class__name="Old",
                exception__message="old",
            )
            + prefixed("__connect.errors.", **later, exception__class__name="Boom", exception__message=None),
            "connect-s3",
            "Boom",
            "",
        ),
        (
            "streams",
            prefixed("__streams.errors.", **origin, exception="Boom", message="no", stacktrace="at x"),
            "ship",
            "Boom",
            "no",
        ),
        (
            "share-group",
            prefixed("__dlq.errors.", **origin, group="pack", delivery__count="5", message="no"),
            "pack",
            "",
            "no",
        ),
        (
            "smallrye",
            prefixed("dead-letter-", **later, exception_class_name="Boom", reason="no")
            + prefixed("dead-letter-", **origin, exception_class_name="Old", reason="old"),
            "ship",
            "Boom",
            "no",
        ),
        (
            "smallrye",
            prefixed("delayed-retry-", **origin, count="3", exception_class_name="Boom", reason="no"),
            "ship",
            "Boom",
            "no",
        ),
        (
            "karafka",
            [(f"source_{name}", value) for name, value in (origin | {"consumer_group": "ruby"}).items()],
            "ruby",
            "",
            "",
        ),
        ("kpipe", prefixed("x-dlq-source-", **origin) + prefixed("x-dlq-exception-", message="no"), "ship", "", "no"),
        (
            "plain",
            [*prefixed("original-", **origin), ("quarantined-at", "1790000000000"), ("reason", "no")],
            "ship",
            "",
            "no",
        ),
    ]


def test_other_writers_letters_are_read_and_redriven_without_their_bookkeeping(kafka, laptop):
    topic = kafka.topic("orders", 2)
    dlt = kafka.create_topic(f"error.{topic}.ship")
    try:
        letters = written_by_others(topic)
        kafka.produce(dlt, [Record(str(n), "k", [OWN, *each[1]]) for n, each in enumerate(letters)])
        cases = sorted(laptop("cases", "--from", dlt), key=lambda case: case["from_offset"])
        laptop.redrive("--all")
    finally:
        kafka.delete_topic(dlt)

    assert [(case["format"], case["group"], case["type"], case["reason"]) for case in cases] == [
        (each[0], *each[2:]) for each in letters
    ]
    assert {(case["topic"], case["partition"], case["offset"]) for case in cases} == {(topic, 1, 7)}
    sent = kafka.read(topic)
    assert [(each.partition, [h for h in each.headers if h[0] not in MARKS]) for each in sent] == [(1, [OWN])] * len(
        letters
    )


def test_an_envelope_of_a_newer_version_is_still_a_case(kafka, laptop, dlt):
    kafka.produce(dlt, [Record("v", "k", [OWN, ("lazaret-envelope", "9")])])
    shown = laptop("show", laptop.ids("--from", dlt)[0])
    assert (shown["value"], len(shown["headers"])) == ("v", 2)
    assert "upgrade Lazaret" in shown["reason"]


def test_dead_letters_of_real_spring_kafka_are_repaired_without_touching_the_service(kafka, laptop, processes):
    plain, retried = kafka.topic("plain", 2), kafka.topic("retried", 2)
    for name in (f"{plain}-dlt", f"{retried}-retry", f"{retried}-dlt"):
        kafka.create_topic(name, 2)
    for topic in (plain, retried):
        values = ['{"id":1,"amount":5}', '{"id":2,"amount":-5}', "corrupt"]
        kafka.produce(topic, [Record(value, "k", [OWN], partition=1) for value in values])
    options = [
        "-Xmx256m",
        "-XX:TieredStopAtLevel=1",
        f"-Dbrokers={kafka.address}",
        f"-Dplain={plain}",
        f"-Dretried={retried}",
    ]
    shop = processes.start(*java.command(Path(__file__).with_name("spring"), "Shop", options=options))

    for topic, form in ((plain, "spring"), (retried, "spring-retry")):
        dlt = f"{topic}-dlt"
        kafka.wait_for_records(dlt, 2, timeout=120)
        thrown, corrupt = sorted(laptop("cases", "--from", dlt), key=lambda case: case["offset"])
        assert [(case["format"], case["topic"], case["partition"], case["offset"]) for case in (thrown, corrupt)] == [
            (form, topic, 1, 1),
            (form, topic, 1, 2),
        ]
        assert (thrown["type"], thrown["reason"]) == (
            "java.lang.IllegalArgumentException",
            "negative amount in order 25",
        )
        assert (thrown["group"], corrupt["group"]) == (f"{topic}-group",) * 2
        assert (thrown["class"], corrupt["class"]) == ("program", "data")
        assert "Shop.handle" in laptop("show", thrown["id"])["stack"]

        plan = laptop.plan(thrown["id"])
        laptop.execute(plan, "--wait", "0", expect=None)
        wait_for(lambda plan=plan: laptop("verify", plan, expect=3)["failed"], 1)
        assert laptop.states("--from", dlt) == ["open", "open"]

        laptop.change("fix", thrown["id"], "--set", f'/amount="{topic}"')
        laptop.execute(laptop.plan(thrown["id"]), "--wait", "0")
        shop.wait_for_output(f'handled {{"id":2,"amount":"{topic}"}}')
        assert [header for header in kafka.read(topic)[-1].headers if header[0] not in MARKS] == [OWN]
