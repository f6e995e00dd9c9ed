"""The library in somebody else's CMake project, tests/embed."""

import os
import shutil
import sys

import pytest

from scripts.host import ROOT
from tests.support.processes import BUILD

BUILD_SECONDS = 900
# ./dev embed names the system's own.
TOOLS = {
    "PATH": os.environ.get("LAZARET_TEST_PATH", os.environ["PATH"]),
    "CXX": os.environ.get("LAZARET_TEST_CXX", os.environ["CXX"]),
    "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache"),
    "LDFLAGS": "",
}


def configure(processes, directory, *definitions, expect=0):
    options = [f"-D{each}" for each in definitions]
    return processes.run("cmake", "-S", ROOT / "tests/embed", "-B", directory, *options, env=TOOLS, expect=expect)


def build(processes, directory):
    processes.run("cmake", "--build", directory, "-j", os.cpu_count(), env=TOOLS, timeout=BUILD_SECONDS)


def assert_that_it_quarantines(service, processes, kafka, topic, group):
    kafka.produce(topic, ['{"id":"a","amounts":[]}', '{"id":"b","amounts":[1]}'])
    process = processes.start(service, kafka.address, group, topic)
    kafka.wait_until_caught_up(group, topic)
    assert [record.header("reason") for record in kafka.read(f"{topic}.quarantine")] == ["empty"]
    assert process.stop() == 0


@pytest.fixture
def prefix(processes, tmp_path):
    """Moved after the install, as a package's files are."""
    processes.run("cmake", "--install", BUILD, "--component", "library", "--prefix", tmp_path / "staged")
    return (tmp_path / "staged").rename(tmp_path / "prefix")


@pytest.mark.slow
def test_an_installed_library_quarantines_a_record(prefix, processes, tmp_path, kafka, topic, group):
    configure(processes, tmp_path / "build", f"CMAKE_PREFIX_PATH={prefix}", "PARTS=testing;inbox;metrics;rocketmq")
    build(processes, tmp_path / "build")

    processes.run(tmp_path / "build/parts")
    assert_that_it_quarantines(tmp_path / "build/service", processes, kafka, topic, group)


def test_only_the_parts_that_are_asked_for_are_looked_for_and_linked(prefix, processes, tmp_path):
    configure(processes, tmp_path / "build", f"CMAKE_PREFIX_PATH={prefix}")
    found = (tmp_path / "build/CMakeCache.txt").read_text()
    linked = (tmp_path / "build/CMakeFiles/service.dir/link.txt").read_text()

    assert "rdkafka" in linked
    assert not [word for word in ("sqlite", "libpq", "_http", "_rocketmq", "_testing") if word in found + linked]
    refused = configure(processes, tmp_path / "build", "PARTS=inbx", expect=1)
    assert "no component inbx" in " ".join(refused.stderr.split())


@pytest.mark.slow
@pytest.mark.timeout(BUILD_SECONDS)
def test_a_fetched_library_quarantines_a_record(processes, kafka, topic, group):
    # Always the same place, for the compiler's cache. The repository has the files as they are, committed or not.
    directory = ROOT / "build-embed"
    shutil.rmtree(directory, ignore_errors=True)
    git = ["git", f"--git-dir={directory}/lazaret.git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    processes.run("git", "init", "--bare", "--initial-branch=main", directory / "lazaret.git")
    processes.run(*git, f"--work-tree={ROOT}", "add", "--all")
    processes.run(*git, f"--work-tree={ROOT}", "commit", "--no-gpg-sign", "--no-verify", "--message=A snapshot")

    settings = ["LAZARET_WERROR=ON", "CMAKE_UNITY_BUILD=ON", "CMAKE_UNITY_BUILD_BATCH_SIZE=0"]
    url = (directory / "lazaret.git").as_uri()
    configure(processes, directory, f"LAZARET_GIT={url}", f"CMAKE_PREFIX_PATH={sys.prefix}", *settings)
    build(processes, directory)

    made = {path.stem.removeprefix("liblazaret_") for path in directory.rglob("liblazaret_*.a")}
    assert "consumer" in made
    assert not made & {"testing", "sql", "server_http", "cases", "cli"}
    assert_that_it_quarantines(directory / "service", processes, kafka, topic, group)
