"""The archive of ./dev package, on a machine that has nothing else."""

import contextlib
import shutil
import subprocess
import sys
import tarfile

import pytest

from scripts.host import ROOT
from tests.e2e.run.endpoint import Endpoint, tls_server
from tests.support.confined import BareMachine
from tests.support.outside import SECRET, Receiver
from tests.support.postgres import postgres_server
from tests.support.secure import PLAIN_PASSWORD, PLAIN_USER

pytestmark = pytest.mark.xdist_group("secure")

HOME = "/some where/else"
LAZARET = f"{HOME}/bin/lazaret"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "scripts.package", dist], cwd=ROOT, check=True)
    (archive,) = dist.glob("lazaret-*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(dist, filter="data")
    bare = BareMachine(tmp_path_factory.mktemp("root"))
    (dist / archive.name.removesuffix(".tar.gz")).rename(bare.place(HOME))
    yield bare
    shutil.rmtree(bare.place(HOME))


@pytest.fixture
def trust(machine, secure):
    """Adds the test's authority to the machine's, as a family of distributions does."""

    def add(family):
        digest = subprocess.check_output(["openssl", "x509", "-hash", "-noout", "-in", secure.ca_pem], text=True)
        path = {"debian": f"/etc/ssl/certs/{digest.strip()}.0", "red hat": "/etc/pki/tls/cert.pem"}[family]
        shutil.copy(secure.ca_pem, machine.place(path))

    yield add
    shutil.rmtree(machine.root / "etc", ignore_errors=True)


def sign_in(secure, mechanism="PLAIN", user=PLAIN_USER):
    settings = ["security.protocol=SASL_SSL", f"sasl.mechanism={mechanism}", f"sasl.username={user}"]
    return ["-b", secure.address, *(f"-X{each}" for each in [*settings, f"sasl.password={PLAIN_PASSWORD}"])]


def test_it_holds_licences_and_completions_and_its_libraries_name_no_place_of_the_build(machine):
    top = machine.place(HOME)
    for name in ("librdkafka", "openssl", "libpq", "cli11", "libstdcxx", "cyrus-sasl"):
        assert any(file.stat().st_size > 100 for file in (top / "licenses" / name).iterdir())
    assert "react-dom" in (top / "licenses/console.md").read_text()
    assert "Apache License" in (top / "LICENSE").read_text()
    assert sum("redrive" in file.read_text() for file in (top / "share").glob("*/*/*")) == 3
    libraries = list((top / "lib").rglob("*.so*"))
    assert len(libraries) > 10
    assert [file.name for file in libraries if sys.prefix.encode() in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("family", "mechanism"), [("debian", "PLAIN"), pytest.param("red hat", "SCRAM-SHA-512", marks=pytest.mark.slow)]
)
def test_kafka_a_handler_a_store_and_a_webhook_are_reached_over_tls(
    family, mechanism, machine, trust, secure, processes
):
    trust(family)
    kafka, tls = secure.kafka, tls_server(secure.server_pem, secure.server_pem)
    topic, group = kafka.topic(), kafka.name("group")
    kafka.produce(topic, ["bad", "fine"])
    secure.add_user(PLAIN_USER, PLAIN_PASSWORD)
    shared = [*sign_in(secure, mechanism), "--group", group]

    with contextlib.ExitStack() as stack:
        stack.callback((endpoint := Endpoint()).stop)
        url = endpoint.start(lambda request: 422 if request.body == b"bad" else 204, tls).replace("http:", "https:")
        processes.start(*machine.command(LAZARET, "run", *shared, "--topic", topic, "--start=earliest", "--to", url))
        kafka.wait_until_caught_up(group, topic)

        database = stack.enter_context(postgres_server(tls_pem=secure.server_pem)).create_database()
        receiver = stack.enter_context(contextlib.closing(Receiver(tls)))
        settings = {"STORE": f"{database}?sslmode=verify-full&sslrootcert=system", "LISTEN": "127.0.0.1:0"}
        settings |= {"WEBHOOK": receiver.url, "WEBHOOK_SECRET": SECRET, "INTERVAL": "200ms"}
        variables = {f"LAZARET_{name}": value for name, value in settings.items()}
        server = processes.start(*machine.command(LAZARET, "serve", *shared, env=variables))
        assert receiver.wait_for("new-cause")["topic"] == topic
        assert server.stop() == 0


def test_an_authority_that_the_machine_does_not_know_is_refused(machine, secure, processes):
    refused = processes.run(*machine.command(LAZARET, "lag", *sign_in(secure)), expect=1)
    assert "certificate verify failed" in refused.stderr
