"""./dev on a machine that has no conda: the installer comes from a local file server, and only records its calls."""

import functools
import hashlib
import http.server
import shutil
import threading
from pathlib import Path

import pytest

from scripts.host import LOOPBACK, ROOT

INSTALLER = """#!/bin/bash
echo "${0##*/} $*" >> "$CALLS"
[[ -e $CALLS.fail ]] && exit 1
mkdir -p "$6"
"""
BASICS = ["bash", "chmod", "dirname", "flock", "grep", "mkdir", "mv", "rm", "sha256sum", "true", "uname"]


class Machine:
    def __init__(self, home, processes, url):
        self.home, self.processes = home, processes
        self.bin, self.checkout, self.calls = home / "bin", home / "checkout", home / "calls"
        self.bin.mkdir()
        self.install(*BASICS)
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        for name in ("dev", "environment.yml"):
            shutil.copy(ROOT / name, self.checkout)
        self.env = {
            "PATH": str(self.bin),
            "XDG_CACHE_HOME": str(home / "a cache"),
            "CALLS": str(self.calls),
            "LAZARET_DEV_MICROMAMBA_URL": url,
            "LAZARET_DEV_MICROMAMBA_SHA256": hashlib.sha256(INSTALLER.encode()).hexdigest(),
        }

    def install(self, *programs):
        for program in programs:
            (self.bin / program).symlink_to(shutil.which(program))

    def dev(self, expect=0, **env):
        return self.processes.run(self.checkout / "dev", "exec", "true", env=self.env | env, expect=expect)

    def installs(self):
        return self.calls.read_text().splitlines() if self.calls.exists() else []


@pytest.fixture
def machine(tmp_path, processes):
    (tmp_path / "www").mkdir()
    (tmp_path / "www/micromamba").write_text(INSTALLER)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with http.server.HTTPServer((LOOPBACK, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        machine = Machine(tmp_path, processes, f"http://{LOOPBACK}:{server.server_port}/micromamba")
        machine.install("curl" if shutil.which("curl") else "wget")
        yield machine
        server.shutdown()


def test_micromamba_is_downloaded_and_the_toolchain_installed_once(machine):
    machine.dev()
    machine.dev()

    prefix = machine.home / "a cache/lazaret/toolchain"
    assert machine.installs() == [f"micromamba env create --yes --quiet --prefix {prefix} --file environment.yml"]


def test_a_download_with_another_checksum_is_never_run(machine):
    refused = machine.dev(expect=1, LAZARET_DEV_MICROMAMBA_SHA256="")

    assert "checksum" in refused.stderr
    assert machine.installs() == []
    assert list((machine.home / "a cache").glob("lazaret/micromamba-*/*")) == []


def test_a_failed_download_says_what_to_do(machine):
    refused = machine.dev(expect=1, LAZARET_DEV_MICROMAMBA_URL=machine.env["LAZARET_DEV_MICROMAMBA_URL"] + "-missing")

    assert "put micromamba, mamba or conda on PATH" in refused.stderr


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_an_installer_on_the_path_is_preferred_to_a_download(machine, name):
    (machine.bin / name).write_text(INSTALLER)
    (machine.bin / name).chmod(0o755)

    assert "Downloading" not in machine.dev().stderr
    assert [call.split()[0] for call in machine.installs()] == [name]


def test_a_changed_pin_installs_again_and_a_changed_comment_does_not(machine):
    environment = machine.checkout / "environment.yml"
    machine.dev()

    environment.write_text(environment.read_text() + "  # A remark\n")
    machine.dev()
    assert len(machine.installs()) == 1

    environment.write_text(environment.read_text() + "  - jq=1.8.1\n")
    machine.dev()
    assert len(machine.installs()) == 2


def test_a_failed_installation_is_tried_again(machine):
    sabotage = Path(f"{machine.calls}.fail")
    sabotage.touch()
    assert "could not install" in machine.dev(expect=1).stderr

    sabotage.unlink()
    machine.dev()
    assert len(machine.installs()) == 2
