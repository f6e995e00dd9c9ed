"""Settings that would break a promise are refused before any record is read."""

import pytest

from tests.support.stage import healthy, refusal


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("acks", "0"),
        ("acks", "1"),
        ("request.required.acks", "0"),
        ("enable.auto.commit", "true"),
        ("auto.commit.enable", "true"),
        ("enable.idempotence", "false"),
        ("no.such.property", "1"),
    ],
)
def test_an_unsafe_or_unknown_property_is_refused_by_name(stage, name, value):
    stage.produce(healthy(1))

    member = stage.start({name: value})

    assert name in refusal(member)
    assert member.returncode == 2
    assert stage.calls() == []


def test_a_topic_cannot_be_its_own_quarantine(stage):
    assert stage.topic in refusal(stage.start(quarantine_topic="{topic}"))


@pytest.mark.parametrize("ours", ["quarantine", "retry_log"])
def test_a_group_cannot_subscribe_to_a_topic_that_it_writes(kafka, stage, ours):
    written = kafka.create_topic(getattr(stage, ours))

    member = stage.start(topics=f"{stage.topic},{written}")

    assert written in refusal(member)
    assert member.returncode == 2


def test_a_missing_topic_is_named_and_nothing_is_created_for_it(kafka, stage):
    missing = kafka.name("mistyped")

    assert missing in refusal(stage.start(topics=missing))
    assert kafka.partitions(f"{missing}.quarantine") == []
