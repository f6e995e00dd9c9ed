"""Settings, as the program takes them from flags, variables and a file."""

import json
import re

import pytest

from scripts.host import ROOT
from tests.support.processes import built


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-X", "acks=0"], "acks=0"),
        (["-X", "request.required.acks=1"], "acks=1"),
        (["-X", "enable.auto.commit=true"], "enable.auto.commit"),
        (["-X", "sasl.mechanizm=PLAIN"], "sasl.mechanizm"),
        (["--quarantine-topic", "{topic}"], "quarantine"),
        (["--topic", "TOPIC.quarantine"], "quarantine"),
        (["--topic", "TOPIC.GROUP.retry"], "retry"),
        (["--exec", "cat"], "--to contradicts --exec"),
        (["--memory-limit", "1GiB"], "--memory-limit needs --exec"),
        (["--timeout", "30"], "--timeout is '30'"),
        (["--header", "X: a\r\nY: b"], "one line"),
        (["--header", "Content-Length: 0"], "cannot set Content-Length"),
        (["--reply", "404=ignore"], "404=ignore"),
        (["--ca-file", "ca.pem"], "https://"),
        (["--business-key", "loanId"], "--business-key"),
    ],
)
def test_a_harmful_or_wrong_setting_is_refused_at_the_start(flags, cause, topic, group, lazaret, endpoint):
    flags = [flag.replace("TOPIC", topic).replace("GROUP", group) for flag in flags]
    assert cause in lazaret.call("run", "--to", endpoint.url, *flags, expect=2).stderr


def test_a_new_group_must_say_where_to_start(kafka, topic, lazaret, endpoint):
    kafka.produce(topic, ["old"])
    refused = lazaret.call("run", "--to", endpoint.start(), expect=None)
    assert refused.returncode in (1, 2)
    assert "start" in refused.stderr
    assert endpoint.requests == []


def test_a_file_and_variables_are_enough_to_run(kafka, bootstrap, topic, group, endpoint, processes, tmp_path):
    config = tmp_path / "billing.toml"
    lines = [
        f'bootstrap-server = "{bootstrap}"',
        f'topic = ["{topic}"]',
        'group = "overridden"',
        "[run]",
        f'to = "{endpoint.start()}"',
        'start = "earliest"',
    ]
    config.write_text("\r\n".join(lines), encoding="utf-8-sig")
    kafka.produce(topic, ["one"])
    processes.start(built("lazaret"), "run", env={"LAZARET_CONFIG": str(config), "LAZARET_GROUP": group})
    kafka.wait_until_caught_up(group, topic)
    assert endpoint.bodies == [b"one"]


def test_show_config_gives_sources_and_no_secret(processes, tmp_path):
    properties, config = tmp_path / "client.properties", tmp_path / "lazaret.toml"
    properties.write_text('sasl.jaas.config=a.PlainLoginModule required username="svc" password="hunter2";\n')
    config.write_text(
        'command-config = "client.properties"\nheader = "X-Key: hunter2"\n[kafka]\nssl.key.password = "hunter2"\n'
    )
    flags = ["--config", config, "--to", "https://host/a?key=hunter2", "--store", "postgres://u:hunter2@db/cases"]
    shown = processes.run(
        built("lazaret"), "run", *flags, "--show-config", "--output", "json", env={"LAZARET_TIMEOUT": "5s"}
    )

    rows = {row["name"]: (row["value"], row["source"]) for row in json.loads(shown.stdout)}
    assert rows["timeout"] == ("5s", "LAZARET_TIMEOUT")
    assert rows["max-age"] == ("24h", "default")
    assert rows["header"] == ("[redacted]", f"header at {config}:2")
    assert rows["kafka.sasl.username"] == ("svc", str(properties))
    assert "hunter2" not in shown.stdout + shown.stderr


def test_every_option_of_run_is_in_its_manual(processes):
    own_options = processes.run(built("lazaret"), "run", "--help").stdout.partition("Options of every command")[0]
    flags = set(re.findall(r"^  (--[a-z-]+)", own_options, re.MULTILINE))
    assert len(flags) > 20
    assert flags <= set(re.findall(r"--[a-z-]+", (ROOT / "docs/runner.md").read_text()))
