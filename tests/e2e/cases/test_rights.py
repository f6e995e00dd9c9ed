import pytest

from scripts.host import free_port
from tests.support.desk import EXECUTE, Desk, letter
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("secure")


def signed_in(secure, processes, store, user, password):
    settings = {"security.protocol": "SASL_SSL", "ssl.ca.location": secure.ca_pem, "sasl.mechanism": "SCRAM-SHA-256"}
    settings |= {"sasl.username": user, "sasl.password": password}
    return Desk(processes, store, secure.address, [f"-X{name}={value}" for name, value in settings.items()])


def test_each_missing_right_is_named_and_the_documented_ones_are_enough(secure, processes, tmp_path):
    user, topic, dlt = secure.kafka.name("oncall"), secure.kafka.topic("orders"), secure.kafka.topic("dlt")
    secure.kafka.produce(dlt, [letter(topic, 0)])
    secure.add_user(user, "s3cret-word")
    desk = signed_in(secure, processes, tmp_path / "cases.db", user, "s3cret-word")

    def says(text, *words):
        last = []
        wait_until(
            lambda: last.append(desk.run(*words, expect=None).stderr) or text in last[-1],
            lambda: f"{text!r} in {last[-1]!r}",
            30,
            0.2,
        )

    says(f"Describe right on topic {dlt}", "cases", "--from", dlt)
    secure.allow(user, "topic", dlt, "describe")
    says(f"Read right on topic {dlt}", "cases", "--from", dlt)
    secure.allow(user, "topic", dlt, "read")
    says("can be read and not changed", "cases", "--from", dlt)
    assert desk.offsets() == [0]
    assert "group lazaret-cases" in desk.refusal("discard", "--all", *EXECUTE)
    secure.allow(user, "group", "lazaret-cases", "read")
    secure.allow(user, "topic", topic, "describe")
    says("Describe right on group billing", "redrive", "--all")
    secure.allow(user, "group", "billing", "describe")
    says("This was a dry run", "redrive", "--all")
    plan = desk.plan("--all")
    assert f"Write right on topic {topic}" in desk.refusal("redrive", "--plan", plan, *EXECUTE)
    secure.allow(user, "topic", topic, "write")
    says("To check the result", "redrive", "--plan", plan, *EXECUTE)
    assert len(secure.kafka.read(topic)) == 1


def test_a_wrong_password_is_one_sentence_without_the_password(secure, processes, tmp_path):
    refusal = signed_in(secure, processes, tmp_path / "cases.db", "nobody", "s3cret-word").refusal("cases")
    assert refusal.startswith("error: cannot sign in to Kafka")
    assert refusal.count("Kafka") == 1
    assert "s3cret-word" not in refusal


def test_no_broker_is_one_sentence_and_a_way_on(processes, tmp_path):
    desk = Desk(processes, tmp_path / "cases.db", f"127.0.0.1:{free_port()}")
    first, second = desk.refusal("cases").splitlines()
    assert first.startswith("error: cannot reach Kafka")
    assert "--offline" in second
    assert desk("cases", "--offline") == []
