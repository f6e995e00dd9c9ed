"""The examples in deploy/, as far as they can be checked without what runs them."""

import json
import re

import pytest
import yaml

from scripts.host import ROOT
from tests.support.processes import built

# For the last writes, the commit and leaving the group.
SECONDS_AFTER_GRACE = 10


def settings(processes, *words, **options):
    shown = processes.run(built("lazaret"), *words, "--show-config", "--output", "json", **options).stdout
    return {row["name"]: row["value"] for row in json.loads(shown)}


def seconds_to_stop(shown):
    return int(shown.get("grace", "0s").removesuffix("s")) + SECONDS_AFTER_GRACE


@pytest.mark.parametrize("path", sorted((ROOT / "deploy/kubernetes").iterdir()), ids=lambda path: path.name)
def test_a_pod_has_valid_settings_probes_at_its_port_and_time_to_stop(path, processes, tmp_path):
    objects = {each["kind"]: each for each in yaml.safe_load_all(path.read_text())}
    for name, text in objects["ConfigMap"]["data"].items():
        (tmp_path / name).write_text(text)
    pod = objects["Deployment"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    words = [word.replace("/etc/lazaret", str(tmp_path)) for word in container["args"]]

    shown = settings(processes, *words, env={each["name"]: "a secret" for each in container["env"]})
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert shown["listen"] == f":{ports[container[probe]['httpGet']['port']]}"
    assert pod["terminationGracePeriodSeconds"] > seconds_to_stop(shown)


@pytest.mark.parametrize("path", sorted((ROOT / "deploy/systemd").iterdir()), ids=lambda path: path.name)
def test_a_unit_has_a_valid_command_and_time_to_stop(path, processes, tmp_path):
    unit = dict(re.findall(r"^(\w+)=(.*)", path.read_text(), re.MULTILINE))
    (tmp_path / "empty.toml").touch()
    shown = settings(processes, *unit["ExecStart"].split()[1:-1], tmp_path / "empty.toml")
    assert int(unit["TimeoutStopSec"]) > seconds_to_stop(shown)
