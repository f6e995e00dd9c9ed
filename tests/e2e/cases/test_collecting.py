import json
import random
import resource
import signal
import stat

from tests.support.desk import EXECUTE, Desk, letter
from tests.support.kafka import Record
from tests.support.processes import built
from tests.support.stage import scripted

COLLECTOR = "lazaret-cases"


def test_a_repeated_letter_and_a_repeated_collection_give_one_case(kafka, desk, dlt):
    kafka.produce(dlt, [letter("orders", 7, key="A"), letter("orders", 7, key="A"), letter("orders", 7, group="mail")])
    first = desk("cases", "--from", dlt)
    kafka.produce(dlt, [letter("orders", 7, key="A")])

    assert desk("cases") == first
    assert [
        [case[name] for name in ("state", "topic", "partition", "offset", "group", "reason")] for case in first
    ] == [
        ["open", "orders", 0, 7, "billing", "it failed"],
        ["open", "orders", 0, 7, "mail", "it failed"],
    ]
    assert kafka.committed(COLLECTOR, dlt) == 4


def test_another_record_at_the_same_origin_is_another_case(kafka, desk, dlt):
    kafka.produce(dlt, [letter("orders", 7, "before the topic was recreated"), *[letter("orders", 7, "after")] * 2])
    assert [desk.value(case) for case in desk.ids("--from", dlt)] == [b"before the topic was recreated", b"after"]


def test_collectors_that_race_on_a_new_store_agree(kafka, desk, dlt):
    kafka.produce(dlt, [letter("orders", offset) for offset in range(3000)])
    racers = [desk.start("collect", "--from", dlt, "--output", "json") for _ in range(3)]

    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert sum(json.loads(racer.stdout)[0]["added"] for racer in racers) == 3000
    assert desk.offsets() == list(range(3000))


def test_a_killed_collection_loses_nothing(kafka, desk, dlt):
    desk("collect", "--from", dlt)
    kafka.produce(dlt, [letter("orders", offset, "v" * 1000) for offset in range(20_000)])
    collector = desk.start("collect")
    while collector.running and not desk("cases", "--offline", "--limit", "1"):
        pass
    collector.kill()

    assert kafka.committed(COLLECTOR, dlt) <= len(desk("cases", "--offline"))
    assert desk.offsets() == list(range(20_000))


def test_a_store_that_cannot_grow_commits_nothing_and_catches_up_later(kafka, laptop, dlt):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    laptop("collect", "--from", dlt)
    kafka.produce(dlt, [letter("orders", offset, "v" * 1000) for offset in range(3000)])

    assert "free space" in laptop.run("collect", expect=1, preexec_fn=limit_file_size).stderr
    assert kafka.committed(COLLECTOR, dlt) == 0
    assert laptop.offsets() == list(range(3000))


def test_letters_that_expired_uncollected_are_reported(kafka, laptop, dlt):
    laptop("collect", "--from", dlt)
    kafka.produce(dlt, [letter("orders", offset) for offset in range(5)])
    kafka.delete_records(dlt, before=3)

    assert laptop("collect", expect=3)[0]["expired"] == 3
    assert laptop.offsets() == [3, 4]
    assert [(entry["action"], entry["cases"]) for entry in laptop("audit")] == [("expired", 3)]


def test_cases_outlive_their_topic_and_its_successor_is_read_from_the_start(kafka, laptop, dlt):
    kafka.produce(dlt, [letter("orders", 1), letter("orders", 2)])
    laptop("collect", "--from", dlt)
    kafka.delete_topic(dlt)
    assert laptop.change("discard", "--all")["cases"] == 2

    kafka.create_topic(dlt)
    kafka.produce(dlt, [letter("orders", offset) for offset in (3, 4, 5)])
    assert laptop.offsets() == [1, 2, 3, 4, 5]


def test_a_split_record_is_one_case_once_all_of_its_parts_are_in(kafka, desk, stage, dlt):
    value = random.Random(1).randbytes(300_000)
    kafka.create_topic(stage.quarantine, config={"max.message.bytes": "100000", "retention.ms": "-1"})
    stage.produce([scripted("reject", "k", value)])
    stage.start()
    stage.catch_up()
    parts = [Record(part.value, part.key, part.headers) for part in kafka.read(stage.quarantine)]
    assert len(parts) > 2

    kafka.produce(dlt, [letter("orders", 1), *parts[:0:-1], parts[1]])
    assert desk.offsets("--from", dlt) == [1]
    assert kafka.committed(COLLECTOR, dlt) == 1

    kafka.produce(dlt, [parts[0], parts[1]])
    assert desk.value(desk.ids()[1]) == value
    assert kafka.lag(COLLECTOR, dlt) == 0


def test_the_default_store_is_private_and_readable_without_a_broker(kafka, dlt, processes, tmp_path):
    kafka.produce(dlt, [letter("orders", 1)])
    home = {"XDG_DATA_HOME": str(tmp_path)}
    processes.run(built("lazaret"), "collect", "-b", kafka.address, "--from", dlt, env=home)

    assert stat.S_IMODE((tmp_path / "lazaret/cases.db").stat().st_mode) == 0o600
    assert "it failed" in processes.run(built("lazaret"), "cases", env=home).stdout


def test_a_store_of_a_newer_version_is_refused(desk):
    desk("cases")
    assert desk.sql_error("INSERT INTO lazaret_schema VALUES (99)") == ""
    assert "upgrade Lazaret" in desk.refusal("cases")


def test_a_mistyped_topic_is_not_remembered(laptop, kafka):
    assert "does not exist" in laptop.refusal("cases", "--from", kafka.name("typo"))
    assert "no dead-letter topic yet" in laptop.run("cases").stderr


def test_a_database_password_is_never_printed(processes, postgres):
    for user, rest in (("nobody:hunter2", "none"), ("nobody:hunter2%zz", "none"), ("nobody:a@hunter2", "none")):
        url = postgres.url(rest).replace("postgres@", f"{user}@")
        failure = Desk(processes, url).run("cases", expect=None)
        assert failure.returncode != 0
        assert "hunter2" not in failure.stderr


def test_a_second_store_reads_but_changes_nothing_until_it_takes_over(kafka, desk, laptop, topic, dlt):
    kafka.produce(dlt, [letter(topic, 0)])
    [case] = desk.ids("--from", dlt)
    plan = desk.plan(case)

    assert laptop.ids("--from", dlt) == [case]
    for words in (["redrive", case], ["fix", case, "--null", *EXECUTE], ["discard", case, "--offline", *EXECUTE]):
        assert desk.store in laptop.refusal(*words)

    assert desk.store in laptop.change("take-over", dlt)["previous_owner"]
    assert laptop.store in desk.refusal("redrive", "--plan", plan, *EXECUTE)
    assert laptop.redrive(case)["sent"] == 1
    assert len(kafka.read(topic)) == 1
