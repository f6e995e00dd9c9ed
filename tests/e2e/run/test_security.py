"""A broker that asks for TLS, SCRAM and ACLs, reached with a Java team's own client.properties."""

import json
import re
import subprocess

import pytest

from scripts.host import ROOT
from tests.support.processes import built
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("secure")

PASSWORD = 'hunter2 ;="\\'
STORE_PASSWORD = "hunter2-store"
JAVA_FILE = r"""# Shared with the billing service
bootstrap.servers={address}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
    username="{user}" \
    password="hunter2 ;=\\"\\\\";
ssl.truststore.location={truststore}
ssl.truststore.password=hunter2-store
value.deserializer=org.apache.kafka.common.serialization.StringDeserializer
enable.auto.commit=true
"""


def documented_rights():
    """The manual's own table for a consumer, as (resource, name, operation)."""
    section = (ROOT / "docs/security.md").read_text().partition("### A consumer")[2].partition("###")[0]
    rows = re.findall(r"^\| (topic|group) `(\S+)` \| ([A-Za-z, ]+) \|", section, re.MULTILINE)
    return [(resource, name, operation) for resource, name, operations in rows for operation in operations.split(", ")]


class Team:
    """A user, its topics as an administrator made them, and its file."""

    def __init__(self, secure, directory, truststore, without=None, create=True):
        admin = secure.kafka
        self.user, self.topic, self.group = admin.name("user"), admin.topic(), admin.name("group")
        if create:
            admin.create_topic(
                f"{self.topic}.quarantine", config={"retention.ms": "-1", "max.message.bytes": "2097152"}
            )
            admin.create_topic(
                f"{self.topic}.{self.group}.retry", config={"cleanup.policy": "compact", "max.message.bytes": "2097152"}
            )
        secure.add_user(self.user, PASSWORD)
        for resource, name, operation in documented_rights():
            # With no right at all on a resource, Kafka hides it, and Describe would be the one that is missed.
            granted = "Describe" if (resource, name, operation) == without else operation
            secure.allow(self.user, resource, self.fill(name), granted.replace("Configs", "_configs"))
        admin.produce(self.topic, [("a", "bad"), ("b", "later"), ("c", "fine")])
        self.file = directory / f"{self.user}.properties"
        self.file.write_text(JAVA_FILE.format(address=secure.address, user=self.user, truststore=truststore))

    def fill(self, name):
        return name.replace("TOPIC", self.topic).replace("GROUP", self.group)

    def command(self, name, *flags):
        return [built("lazaret"), name, "-F", self.file, "--topic", self.topic, "--group", self.group, *flags]

    def run(self, url):
        return self.command("run", "--to", url, "--start", "earliest", "--delays", "1h")


def answer(request):
    return {b"bad": 422, b"later": 503}.get(request.body, 204)


@pytest.fixture(scope="module")
def jks(secure):
    return secure.truststore("JKS", STORE_PASSWORD)


def test_the_documented_rights_and_a_java_file_are_enough(secure, jks, tmp_path, processes, endpoint):
    team = Team(secure, tmp_path, jks)
    run = processes.start(*team.run(endpoint.start(answer)), "-X", "debug=security,conf")
    wait_until(lambda: len(endpoint.requests) == 3, "every record")
    secure.kafka.wait_until_caught_up(team.group, team.topic)
    assert [record.value for record in secure.kafka.read(f"{team.topic}.quarantine")] == [b"bad"]
    waiting = processes.run(*team.command("waiting", "--output", "json"))
    assert [row["key"] for row in json.loads(waiting.stdout)] == ["b"]
    assert run.stop() == 0
    assert "hunter2" not in run.stdout + run.stderr + waiting.stderr


def test_each_missing_right_is_named(secure, jks, tmp_path, processes, endpoint):
    url = endpoint.start(answer)
    teams = {right: Team(secure, tmp_path, jks, without=right) for right in documented_rights()}
    runs = {right: processes.start(*team.run(url)) for right, team in teams.items()}
    assert len(runs) >= 5
    for (resource, name, operation), run in runs.items():
        run.wait_for_output(
            f"the {operation} right on {resource} {teams[resource, name, operation].fill(name)} is missing"
        )
        run.kill()


def test_without_the_right_to_create_it_prints_the_command_for_an_administrator(
    secure, jks, tmp_path, processes, endpoint
):
    team = Team(secure, tmp_path, jks, create=False)
    assert re.search(
        rf"kafka-topics.*--create.*{team.topic}\.", processes.run(*team.run(endpoint.url), expect=1).stderr
    )


def test_a_topic_that_is_hidden_is_not_reported_as_missing(secure, jks, tmp_path, processes, endpoint):
    team = Team(secure, tmp_path, jks)
    hidden = secure.kafka.topic()
    refused = processes.run(*team.run(endpoint.url), "--quarantine-topic", hidden, expect=1)
    assert f"the Describe right on topic {hidden} is missing" in refused.stderr


def test_a_pkcs12_truststore_works_and_wrong_passwords_are_told_without_being_shown(secure, tmp_path, processes):
    team = Team(secure, tmp_path, secure.truststore("PKCS12", STORE_PASSWORD))
    processes.run(*team.command("waiting"))

    refused = processes.run(*team.command("waiting", "-X", "sasl.password=hunter2-wrong"), expect=1)
    assert "uthentication" in refused.stderr
    team.file.write_text(team.file.read_text().replace(STORE_PASSWORD, "hunter2-wrong"))
    locked = processes.run(*team.command("waiting"), expect=2)
    assert "password is wrong" in locked.stderr
    assert "hunter2" not in refused.stderr + locked.stderr


@pytest.mark.parametrize(
    ("kind", "flags", "key_password"),
    [
        ("JKS", [], "hunter2-key"),
        ("PKCS12", [], STORE_PASSWORD),
        ("PKCS12", ["-J-Dkeystore.pkcs12.legacy"], STORE_PASSWORD),
    ],
    ids=["jks", "pkcs12", "pkcs12-of-java-8"],
)
def test_a_keystore_gives_the_client_a_key_that_matches_its_certificate(
    kind, flags, key_password, secure, jks, tmp_path, processes
):
    keystore = tmp_path / "client.jks"
    store = ["-keystore", keystore, "-storetype", kind, "-storepass", STORE_PASSWORD, "-keypass", key_password]
    subprocess.run(
        ["keytool", *flags, "-genkeypair", "-keyalg", "EC", "-dname", "CN=billing", *store],
        check=True,
        capture_output=True,
    )
    team = Team(secure, tmp_path, jks)
    with team.file.open("a") as file:
        file.write(
            f"ssl.keystore.location={keystore}\nssl.keystore.password={STORE_PASSWORD}\nssl.key.password={key_password}\n"
        )

    # The client loads both and checks them against each other before it connects.
    loaded = processes.run(*team.command("waiting", "-X", "debug=security")).stderr
    assert "Loading private key from string" in loaded
    assert "PRIVATE KEY" not in loaded
