import gzip
import json
import random
import zlib

from tests.e2e.rocketmq.consumer.stage import healthy, scripted
from tests.support.rocketmq import Message
from tests.support.stage import refusal, status
from tests.support.waiting import holds, wait_for, wait_until

COMPRESSED = 1
LARGEST_BODY = 4 << 20


def test_what_will_not_decode_or_decompress_is_quarantined_whole_and_then_acknowledged(stage):
    bad, _ = stage.send(
        Message("payload=corrupt", "returned", "loan-1", {"producer": "desk"}),
        Message('{"id":"1","amount":2}', keys="good"),
    )
    (broken,) = stage.send(Message(b"x\x9c not zlib", "returned", "loan-2"), sys_flag=COMPRESSED)
    member = stage.start_briefly(form="json")

    letters = {each.keys: each for each in stage.wait_for_quarantine(2)}
    letter, fields = letters["loan-1"], letters["loan-1"].properties
    assert (letter.body, letter.tag, letter.id, fields["producer"]) == (b"payload=corrupt", "returned", bad.id, "desk")
    assert (fields["original-topic"], fields["original-partition"], fields["original-offset"]) == (
        stage.topic,
        "0",
        "0",
    )
    assert (fields["lazaret-group"], fields["lazaret-class"], fields["lazaret-attempts"]) == (stage.group, "data", "1")
    assert fields["lazaret-decoder"]
    assert "JSON" in fields["reason"]
    assert (letters["loan-2"].body, letters["loan-2"].id) == (broken.body, broken.id)
    assert "does not decompress as zlib" in letters["loan-2"].properties["reason"]

    wait_for(lambda: status(member)["quarantined"], 2)
    wait_for(stage.done, ["good"])
    stage.assert_settled()
    assert sorted(stage.desk.offsets("--offline")) == [0, 2]
    assert sorted(stage.desk.offsets("--from", stage.quarantine)) == [0, 2]


def test_a_body_that_unpacks_past_the_limit_is_quarantined_as_it_was_stored(stage):
    bomb = zlib.compress(bytes((64 << 20) + 1))
    stage.send(Message(bomb), sys_flag=COMPRESSED)
    stage.start()
    (letter,) = stage.wait_for_quarantine()
    assert (letter.body, stage.calls()) == (bomb, [])
    assert "past the limit" in letter.properties["reason"]


def test_the_handler_gets_each_codecs_body_and_the_messages_own_properties(stage):
    body = json.dumps(list(range(3000))).encode()
    for codec in ("zlib", "lz4", "zstd"):
        stage.send(Message(body, "tag", codec, {"zone": "欧洲"}), compression=codec)
    stage.send(Message(gzip.compress(body), "tag", "gzip", {"zone": "欧洲"}), sys_flag=COMPRESSED)
    stage.start(content=True)
    stage.wait_for_done(4)
    for call in stage.successes():
        headers = dict(call.record.headers)
        assert (call.record.value, headers.pop("TAGS"), headers.pop("zone")) == (body, b"tag", "欧洲".encode())
        assert list(headers) == ["UNIQ_KEY"]


def test_the_largest_message_and_one_with_our_own_names_are_kept_whole(stage):
    large = random.Random(1).randbytes(LARGEST_BODY)
    stage.send(
        Message(large, keys="large", properties={"do": "later*1,reject", "reason": "the producer's"}), sys_flag=0
    )
    stage.send(Message("v", keys="wordy", properties={"do": "later*1,reject", "notes": "n" * 31_000}))
    member = stage.start()
    wait_for(lambda: status(member)["quarantined"], 2)

    # Another store has only the topic to go by.
    stage.desk.options[1] += "-other"
    cases = {case["offset"]: case["id"] for case in stage.desk("cases", "--from", stage.quarantine)}
    assert stage.desk.value(cases[0]) == large
    assert "the producer's" in json.dumps(stage.desk("show", cases[0]))
    assert "n" * 31_000 in json.dumps(stage.desk("show", cases[1]))


def test_a_refused_quarantine_write_is_not_acknowledged_and_its_case_outlives_the_topic(stage, rocketmq):
    member = stage.start_briefly()
    member.wait_for_output("consuming")
    rocketmq.delete_topic(stage.quarantine)
    stage.send(scripted("reject", "bad"), *healthy(3))
    stage.wait_for_done(3)
    wait_until(lambda: stage.quarantine in status(member)["partitions"][0]["blocked"], "the queue to show as blocked")
    member.kill()

    stage.start()
    (letter,) = stage.wait_for_quarantine()
    assert letter.properties["original-offset"] == "0"
    rocketmq.delete_topic(stage.quarantine)
    (case,) = stage.desk("cases", "--offline")
    assert stage.desk.value(case["id"]) == b"v"


def test_nothing_is_acknowledged_while_the_store_refuses(stage):
    member = stage.start(ordering="partition")
    member.wait_for_output("consuming")
    assert not stage.desk.sql_error(
        "CREATE TRIGGER full BEFORE INSERT ON cases BEGIN SELECT RAISE(ABORT, 'no room'); END"
    )
    stage.send(scripted("reject", "bad"))
    member.wait_for_output("cannot write to the case store")
    holds(lambda: stage.rocketmq.committed(stage.group, stage.topic) == 0, 1, "the offset stays")

    assert not stage.desk.sql_error("DROP TRIGGER full")
    wait_for(lambda: stage.rocketmq.committed(stage.group, stage.topic), 1)
    assert len(stage.letters()) == len(stage.desk.ids("--offline")) == 1


def test_only_the_exact_tags_reach_the_handler(stage):
    # Aa and BB have one hash, which is all that the broker compares.
    stage.send(*(Message("v", tag, str(tag)) for tag in ("BB", "other", None, "Aa", "paid")))
    stage.start(tags="Aa || paid", ordering="partition")
    wait_for(lambda: stage.rocketmq.committed(stage.group, stage.topic), 5)
    assert stage.done() == ["Aa", "paid"]


def test_a_new_group_must_say_where_to_start(stage):
    stage.send(*healthy(3))
    assert "holds 3 messages" in refusal(stage.start(start=None))
    member = stage.start(start="latest")
    member.wait_for_output("consuming")
    stage.send(*healthy(1, "new"))
    stage.wait_for_done(1)
    assert member.stop() == 0

    stage.send(*healthy(1, "later"))
    stage.start(start=None)
    wait_for(stage.done, ["new0", "later0"])


def test_what_cannot_work_is_refused_at_the_start(stage):
    assert "does not exist" in refusal(stage.start(topics="no-such-topic"))
    assert "cannot be a RocketMQ topic" in refusal(stage.start(topics="with.dots"))
    assert "feed itself" in refusal(stage.start(quarantine_topic="{topic}"))
    assert "is not a RocketMQ property" in refusal(stage.start(acks=0))
    assert "no name server answers" in refusal(stage.start(brokers="127.0.0.1:1"))
    assert "/no/such" in refusal(stage.start(store="/no/such/cases.db"))
