"""What a newcomer gets wrong first. Each is told in one message, with its cause and a next step."""

import pytest

from scripts.host import LOOPBACK, free_port
from tests.support.confined import after_mounts, read_only
from tests.support.desk import Desk, letter
from tests.support.processes import built

COMMANDS = {
    "run": ["--topic", "TOPIC", "--group", "billing", "--exec", "cat"],
    "cases": ["--from", "TOPIC"],
    "isolate": ["--topic", "TOPIC", "--group", "billing", "--partition", "0"],
}


@pytest.fixture
def told(processes, tmp_path):
    """Runs a command that must fail, and returns what it said."""

    def run(*words, topic="orders", mounts=None, expect=1):
        command = [built("lazaret"), *(topic if word == "TOPIC" else word for word in words)]
        command = after_mounts(mounts, *command) if mounts else command
        said = processes.run(*command, expect=expect, env={"XDG_DATA_HOME": str(tmp_path)}).stderr
        assert said.startswith("error: ")
        assert len(said.splitlines()) <= 2
        return said

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_no_broker(name, told):
    address = f"{LOOPBACK}:{free_port()}"
    assert f"cannot reach Kafka at {address}; check the address" in told(name, *COMMANDS[name], "-b", address)


@pytest.mark.parametrize("name", COMMANDS)
def test_no_name_server(name, told):
    address = f"{LOOPBACK}:{free_port()}"
    assert f"({address}: Connection refused). Check the address" in told(name, *COMMANDS[name], "--namesrv", address)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_missing_topic(name, told, kafka):
    missing = kafka.name("missing")
    said = told(name, *COMMANDS[name], "-b", kafka.address, topic=missing)
    assert f"topic {missing}: it does not exist; check the name" in said


@pytest.mark.xdist_group("secure")
@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_a_wrong_password(mechanism, told, secure):
    settings = ["security.protocol=SASL_SSL", f"sasl.mechanism={mechanism}", f"ssl.ca.location={secure.ca_pem}"]
    flags = [f"-X{each}" for each in [*settings, "sasl.username=billing", "sasl.password=hunter2"]]
    said = told("run", *COMMANDS["run"], "-b", secure.address, *flags)
    assert "check the credentials" in said
    assert "hunter2" not in said


def test_no_database(told):
    said = told("cases", "--store", f"postgresql://ops:hunter2@{LOOPBACK}:{free_port()}/cases")
    assert "Connection refused; check the URL" in said
    assert "hunter2" not in said


@pytest.mark.parametrize("exists", [False, True])
def test_a_read_only_store(exists, told, processes, tmp_path):
    store = tmp_path / "disk/cases.db"
    store.parent.mkdir()
    if exists:
        Desk(processes, store)("cases")
    said = told("cases", "--store", store, mounts=read_only(store.parent))
    assert str(store) in said
    assert "must be writable" in said


def test_a_full_disk(told, kafka, topic, tmp_path):
    kafka.produce(topic, [letter("orders", offset, "v" * 1000) for offset in range(3000)])
    store = tmp_path / "disk/cases.db"
    store.parent.mkdir()
    small = [["-t", "tmpfs", "-o", "size=1m", "tmpfs", store.parent]]

    said = told("collect", "--from", topic, "-b", kafka.address, "--store", store, mounts=small)
    assert f"{store}: database or disk is full; check the free space" in said
    assert not kafka.committed("lazaret-cases", topic)


def test_files_saved_on_windows(told, processes, tmp_path):
    config, client = tmp_path / "lazaret.toml", tmp_path / "client.properties"
    client.write_text("client.rack=west\n", encoding="utf-8-sig", newline="\r\n")
    config.write_text('command-config = "client.properties"\n', encoding="utf-8-sig", newline="\r\n")
    shown = processes.run(built("lazaret"), "lag", "--config", config, "--show-config", "--output", "jsonl").stdout
    assert '"name":"kafka.client.rack","value":"west"' in shown

    config.write_text('group = "billing"\n', encoding="utf-16")
    assert f"{config} is binary or UTF-16; save it as UTF-8" in told("lag", "--config", config, expect=2)
