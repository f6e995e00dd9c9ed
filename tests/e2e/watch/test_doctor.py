from tests.support.desk import letter
from tests.support.outside import member


def faults(findings):
    return {each["check"]: each for each in findings if each["level"] == "problem"}


def test_each_fault_of_a_set_up_is_named_with_its_fix(kafka, desk, topic):
    dead = kafka.topic("dead", config={"retention.ms": "259200000", "max.message.bytes": "10000"})
    kafka.produce(dead, [letter(topic, 1)])
    doctor = ("doctor", "--topic", topic, "--from", dead, "--reconcile-every", "2d", "--redrive-window", "7d")

    found = faults(desk(*doctor, "--dedup-ttl", "1d", expect=3))

    assert set(found) == {"retention", "collect", "size", "dedup"}
    assert f"--topic {dead} --add-config retention.ms=345600000" in found["retention"]["fix"]
    assert f"lazaret serve --from {dead}" in found["collect"]["fix"]
    assert "more than 7d" in found["dedup"]["fix"]

    kafka.configure(dead, dict(found[check]["fix"].split()[-1].split("=") for check in ("retention", "size")))
    desk("collect", "--from", dead)
    assert faults(desk(*doctor, "--dedup-ttl", "8d")) == {}


def test_a_group_is_triaged_in_order(kafka, desk, group):
    topic = kafka.topic(partitions=1)
    dlt = kafka.create_topic(f"{topic}-dlt")
    kafka.produce(topic, ["v"] * 5)
    kafka.produce(dlt, [letter(topic, offset, reason=f"no customer {offset}", group=group) for offset in range(120)])
    kafka.commit(group, topic, 2)
    kafka.commit(group, dlt, 120)
    with member(kafka, group, topic):
        findings = desk("doctor", "--group", group, "--for", "500ms", expect=3)

    lag, cause, stuck, dependency, pile = findings[:5]
    assert "local: 1 of 2 partitions" in lag["finding"]
    assert "120 of the latest 120 dead letters" in cause["finding"]
    assert "no customer #" in cause["finding"]
    assert f"lazaret isolate --group {group} --topic {topic} --partition 0" in stuck["fix"]
    assert (dependency["level"], pile["level"]) == ("ok", "warning")
    assert "reads its own dead-letter topic" in faults(findings)["loop"]["finding"]
    assert all(each["fix"] for each in findings if each["level"] != "ok")
