"""Redrives to the original topic, which is how a group without Lazaret gets its records back."""

import contextlib
import json
import random
import sqlite3

import pytest

from tests.support.desk import EXECUTE, letter
from tests.support.kafka import Record
from tests.support.postgres import psql
from tests.support.waiting import wait_until


def numbered(kafka, desk, dlt, topic, count):
    kafka.produce(dlt, [letter(topic, offset, str(offset), f"k{offset}") for offset in range(count)])
    return desk.plan("--from", dlt)


def numbers(kafka, topic):
    return [int(record.value) for record in kafka.read(topic)]


def start_slowly(kafka, desk, plan, topic):
    executor = desk.start("redrive", "--plan", plan, "--rate", "20", "--output", "json", *EXECUTE)
    wait_until(lambda: kafka.ends(topic)[0] > 5, "the redrive to be under way")
    return executor


def test_nothing_is_sent_without_a_plan(kafka, laptop, topic, dlt):
    plan = numbered(kafka, laptop, dlt, topic, 1)
    assert "--plan" in laptop.refusal("redrive", "--all", *EXECUTE, expect=2)
    assert "frozen" in laptop.refusal("redrive", "--plan", plan, "--key", "k0", *EXECUTE, expect=2)
    assert laptop("redrive", "--plan", plan)["cases"] == 1
    assert kafka.read(topic) == []


def test_keys_go_in_offset_order_to_their_recorded_partition(kafka, desk, dlt, group):
    topic = kafka.topic("orders", 3)
    kafka.produce(topic, [(f"k{n % 6}", str(n)) for n in range(24)], {"partitioner": "murmur2"})
    originals = kafka.read(topic)
    letters = [letter(topic, each.offset, each.value, each.key, partition=each.partition) for each in originals]
    kafka.produce(dlt, letters[::-1])
    kafka.commit(group, topic, 0)
    assert not any("partition" in warning for warning in desk("redrive", "--from", dlt)["warnings"])

    kafka.add_partitions(topic, 5)
    run = desk("redrive", "--all")
    desk.execute(run["plan"], "--rate", "1000")

    assert (run["cases"], run["keys"], run["top_keys"][0]["cases"]) == (24, 6, 4)
    assert run["destinations"][0]["other_groups"] == [group]
    assert any("from 3 to 5" in warning for warning in run["warnings"])
    copies = [each for each in kafka.read(topic) if each.header("x-redrive-batch") == run["plan"]]
    assert [(each.partition, each.key, each.value) for each in copies] == [
        (each.partition, each.key, each.value) for each in originals
    ]


def test_a_plan_executed_twice_or_by_two_people_sends_each_case_once(kafka, desk, topic, dlt):
    plan = numbered(kafka, desk, dlt, topic, 100)
    rival = desk.plan("--all")
    racers = [desk.start("redrive", "--plan", each, "--rate", "200", *EXECUTE) for each in (plan, plan, rival)]
    for racer in racers:
        assert racer.wait() == 0 or "is being executed by" in racer.stderr

    assert desk.execute(plan)["state"] == "done"
    assert sorted(numbers(kafka, topic)) == list(range(100))
    assert sum(each["skipped"] for each in desk("plans")) == 100


def test_a_killed_plan_resumes_and_repeats_at_most_one_batch(kafka, desk, topic, dlt):
    plan = numbered(kafka, desk, dlt, topic, 1000)
    executor = start_slowly(kafka, desk, plan, topic)
    assert "is being executed by" in desk.refusal("redrive", "--plan", plan, *EXECUTE)
    executor.kill()
    wait_until(lambda: desk("plans")[0]["state"] == "interrupted", "the plan's lock to go")

    assert desk.execute(plan, "--rate", "100000")["sent"] == 1000
    sent = numbers(kafka, topic)
    assert list(dict.fromkeys(sent)) == list(range(1000))
    assert len(sent) <= 1002


def test_a_plan_can_be_paused_resumed_and_cancelled(kafka, desk, topic, dlt):
    plan = numbered(kafka, desk, dlt, topic, 1000)
    executor = start_slowly(kafka, desk, plan, topic)
    desk.execute(plan, "--pause")
    assert executor.wait() == 3
    paused = json.loads(executor.stdout)
    assert (paused["state"], paused["sent"]) == ("paused", kafka.ends(topic)[0])

    executor = desk.start("redrive", "--plan", plan, "--rate", "20", *EXECUTE)
    wait_until(lambda: kafka.ends(topic)[0] > paused["sent"], "the plan to resume")
    desk.execute(plan, "--cancel")
    assert executor.wait() == 3

    assert "was cancelled" in desk.refusal("redrive", "--plan", plan, *EXECUTE)
    assert numbers(kafka, topic) + desk.offsets("--state", "open") == list(range(1000))


def test_a_case_that_changed_after_the_dry_run_is_not_sent(kafka, desk, topic, dlt):
    plan = numbered(kafka, desk, dlt, topic, 3)
    desk.change("fix", "--key", "k0", "--value", "7")
    desk.change("discard", "--key", "k1")
    kafka.produce(dlt, [letter(topic, 3, "3")])

    assert desk("redrive", "--plan", plan)["cases"] == 1
    assert desk.execute(plan)["skipped"] == 2
    assert numbers(kafka, topic) == [2]


def test_the_rate_spaces_the_records(kafka, laptop, topic, dlt):
    laptop.execute(numbered(kafka, laptop, dlt, topic, 120))
    times = [record.timestamp for record in kafka.read(topic)]
    assert times[-1] - times[0] >= 900


def test_a_refused_write_stops_the_plan_and_it_resumes_in_order(kafka, desk, dlt):
    topic = kafka.topic("small", config={"max.message.bytes": "20000"})
    values = [b"%d" % n * 2000 for n in range(30)] + [bytes(500_000), random.Random(1).randbytes(30_000), b"last"]
    kafka.produce(dlt, [letter(topic, offset, value, "k") for offset, value in enumerate(values)])
    plan = desk.plan("--from", dlt)

    assert "max.message.bytes" in desk.refusal("redrive", "--plan", plan, "--rate", "10000", *EXECUTE)
    assert desk.states()[-2:] == ["open", "open"]
    assert [record.value for record in kafka.read(topic)] == values[:-2]

    kafka.configure(topic, {"max.message.bytes": "1000000"})
    desk.execute(plan)
    assert list(dict.fromkeys(record.value for record in kafka.read(topic))) == values


def test_a_case_of_unknown_origin_needs_a_topic_and_never_goes_to_its_own(kafka, laptop, topic, dlt):
    kafka.produce(dlt, [Record("v", "k", [("mine", "1")])])
    [case] = laptop("cases", "--from", dlt)
    assert (case["format"], case["topic"], case["offset"]) == ("unknown", None, None)

    assert "--to-topic" in laptop.refusal("redrive", "--all", expect=2)
    assert "only come back" in laptop.refusal("redrive", "--all", "--to-topic", dlt, expect=2)
    laptop.execute(laptop.plan("--all", "--to-topic", topic), "--first", "0")
    [record] = kafka.read(topic)
    assert (record.key, record.value, record.headers[0]) == (b"k", b"v", ("mine", b"1"))


def test_a_record_of_unreadable_offsets_is_not_sent_as_a_tombstone(kafka, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, 0, None, headers=[("lazaret-unreadable", "0-3")]), letter(topic, 4, None)])
    assert desk.redrive("--from", dlt)["sent"] == 1
    assert desk.states() == ["open", "sent"]


def test_failing_in_another_group_opens_another_case(kafka, laptop, topic, dlt):
    laptop.execute(numbered(kafka, laptop, dlt, topic, 1))
    [sent] = kafka.read(topic)
    kafka.produce(dlt, [letter(topic, 9, sent.value, sent.key, sent.headers, group="mail")])
    assert [(case["group"], case["state"]) for case in laptop("cases")] == [("billing", "sent"), ("mail", "open")]

    plan = laptop.redrive("--group", "mail")["plan"]
    assert [value for name, value in kafka.read(topic)[1].headers if name == "x-redrive-batch"] == [plan.encode()]


def test_sent_is_not_handled_until_the_teams_own_keys_say_so(kafka, desk, topic, dlt, tmp_path):
    plan = numbered(kafka, desk, dlt, topic, 3)
    desk.execute(plan)
    assert desk("verify", plan, expect=3)["sent"] == 3

    sheet = tmp_path / "paid.csv"
    sheet.write_bytes(b"\xef\xbb\xbfamount;Order\r\n1,50;k0\r\n2;k1\r\n2;k1\r\n;\r\n")
    result = desk.change("verify", plan, "--processed", sheet, "--column", "order", expect=3)

    assert [(each["business_key"], each["verdict"]) for each in result["problems"]] == [
        ("k1", "doubled"),
        ("k2", "missing"),
    ]
    assert desk.states() == ["handled", "sent", "sent"]


def test_verify_reads_the_teams_database(kafka, laptop, topic, dlt, database):
    table = "CREATE TABLE paid (id BIGINT); INSERT INTO paid VALUES (9007199254740993), (NULL)"
    if "://" in database:
        psql(database, table).check_returncode()
    else:
        with contextlib.closing(sqlite3.connect(database)) as shop:
            shop.executescript(table)
    kafka.produce(dlt, [letter(topic, 0, '{"id":9007199254740993}')])
    plan = laptop.redrive("--from", dlt, "--business-key", "/id")["plan"]

    laptop.refusal("verify", plan, "--database", database, "--query", "DELETE FROM paid RETURNING id")
    assert laptop("verify", plan, "--database", database, "--query", "SELECT id FROM paid;")["verified"]
    assert laptop.states() == ["sent"]


@pytest.mark.parametrize("count", [12_000, pytest.param(400_000, marks=[pytest.mark.slow, pytest.mark.timeout(900)])])
def test_a_bad_deploy_is_one_cause_one_fix_and_one_plan(kafka, desk, topic, dlt, count):
    labels = [("producer", "checkout"), ("producer-version", "2.3.0")]
    reason = "order A-{0} of member {0} has no currency"
    kafka.produce(
        dlt, (letter(topic, n, f'{{"id":{n}}}', f"k{n % 999}", labels, reason.format(n)) for n in range(count))
    )

    [cause] = desk("causes", "--from", dlt, timeout=300)
    assert (cause["cases"], cause["producers"]) == (count, ["checkout 2.3.0"])
    assert desk.change("fix", "--cause", cause["id"], "--set", '/currency="EUR"', timeout=300)["changed"] == count
    assert desk.execute(desk.plan("--cause", cause["id"]), "--rate", "1000000", timeout=300)["sent"] == count
    assert [each.value for each in kafka.read(topic)] == [b'{"id":%d,"currency":"EUR"}' % n for n in range(count)]
