"""A private broker that asks for TLS, a password and ACLs."""

import contextlib
import subprocess
from types import SimpleNamespace

from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from scripts.host import LOOPBACK
from scripts.kafka.cluster import Cluster, Listener
from tests.support.kafka import Kafka

SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
# A superuser, and the one account of SASL PLAIN.
PLAIN_USER, PLAIN_PASSWORD = "admin", "plain-secret"
PLAIN_MODULE = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{PLAIN_USER}="{PLAIN_PASSWORD}";'


class SecureKafka:
    """`address` is the SASL_SSL listener. `kafka` is a superuser's client, on a plain listener beside it."""

    def __init__(self, directory, cluster):
        self.directory = directory
        self.address = cluster.bootstrap("SECURE")
        self.ca_pem = directory / "ca.pem"
        self.server_pem = directory / "broker.pem"  # A key, and its certificate for loopback.
        self.kafka = Kafka(cluster.bootstrap())

    def add_user(self, user, password):
        """Works with SCRAM-SHA-256 and SCRAM-SHA-512, and has no rights yet."""
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            change = UserScramCredentialUpsertion(user, ScramCredentialInfo(mechanism, 4096), password.encode())
            self.kafka.admin.alter_user_scram_credentials([change])[user].result()

    def allow(self, user, resource, name, *operations):
        """For example allow("svc", "topic", "orders", "read", "describe_configs")."""
        where = (ResourceType[resource.upper()], name, ResourcePatternType.LITERAL, f"User:{user}", "*")
        acls = [AclBinding(*where, AclOperation[each.upper()], AclPermissionType.ALLOW) for each in operations]
        for future in self.kafka.admin.create_acls(acls).values():
            future.result()

    def truststore(self, kind, password):
        """The CA in a Java trust store of kind JKS or PKCS12, made by keytool."""
        path = self.directory / f"{self.kafka.name('truststore')}.{kind.lower()}"
        store = ["-keystore", path, "-storetype", kind, "-storepass", password]
        _run("keytool", "-importcert", "-noprompt", "-alias", "ca", "-file", self.ca_pem, *store)
        return path


@contextlib.contextmanager
def secure_kafka(directory):
    settings = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:{PLAIN_USER}",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.secure.plain.sasl.jaas.config": PLAIN_MODULE,
        "listener.name.secure.scram-sha-256.sasl.jaas.config": SCRAM_MODULE,
        "listener.name.secure.scram-sha-512.sasl.jaas.config": SCRAM_MODULE,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(make_certificates(directory).keystore),
    }
    cluster = Cluster(directory, settings=settings)
    cluster.brokers[0].listeners["SECURE"] = Listener("SASL_SSL")
    with cluster:
        yield SecureKafka(directory, cluster)


def make_certificates(directory):
    """A new CA, and a certificate of its for loopback. `keystore` holds both `key` and `leaf`."""
    ca, ca_key, leaf, key = (directory / name for name in ("ca.pem", "ca.key", "broker.crt", "broker.key"))
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    _run(*new, "-subj", "/CN=test-ca", "-keyout", ca_key, "-out", ca)
    names = ["-addext", f"subjectAltName=IP:{LOOPBACK},DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
    _run(*new, "-subj", "/CN=localhost", "-keyout", key, "-out", leaf, "-CA", ca, "-CAkey", ca_key, *names)
    keystore = directory / "broker.pem"
    keystore.write_text(key.read_text() + leaf.read_text())
    return SimpleNamespace(ca=ca, leaf=leaf, key=key, keystore=keystore)


def _run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
