"""Fetches the jars of a pom.xml and compiles the small Java programs beside it."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from scripts.host import CACHE, DevError, locked

# The toolchain's Java has certificates of its own, which lack any that a company added for its proxy.
SYSTEM_TRUST_STORES = (Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts"))
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"


def classpath(project: Path, defines: Sequence[str] = ()) -> str:
    """The class path of a directory that holds a pom.xml and any *.java files below it.

    `defines` override the pom's properties, as NAME=VALUE.
    Both steps are cached by content and safe to call from several processes at once.
    """
    pom = project / "pom.xml"
    jars = _cached(f"{project.name}-jars", [pom], defines, lambda out: _fetch(pom, defines, out)) / "*"
    sources = sorted(project.rglob("*.java"))
    if not sources:
        return str(jars)
    classes = _cached(f"{project.name}-classes", [pom, *sources], defines, lambda out: _compile(sources, jars, out))
    return f"{classes}{os.pathsep}{jars}"


def command(
    project: Path, main_class: str, *arguments: str, options: Iterable[str] = ("-Xmx512m",), defines: Sequence[str] = ()
) -> list[str]:
    """The command line that runs a class of the project or of its jars."""
    return ["java", *options, "-cp", classpath(project, defines), main_class, *arguments]


def _cached(name: str, inputs: list[Path], defines: Sequence[str], make: Callable[[Path], None]) -> Path:
    content = [*(path.read_bytes() for path in inputs), *map(str.encode, defines)]
    digest = hashlib.sha256(b"\0".join(content)).hexdigest()[:12]
    directory = CACHE / "java" / f"{name}-{digest}"
    with locked(directory):
        if not directory.exists():
            partial = directory.with_name(directory.name + ".partial")
            partial.mkdir(exist_ok=True)
            make(partial)
            partial.rename(directory)
    return directory


def _fetch(pom: Path, defines: Sequence[str], out: Path) -> None:
    if not shutil.which("mvn"):
        raise DevError("Maven 3.10 fetches the brokers' jars, and mvn is not on PATH; install it")
    print(f"Fetching the jars of {pom}", file=sys.stderr)
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in SYSTEM_TRUST_STORES if store.exists()][:1]
    environment = os.environ | {"MAVEN_OPTS": " ".join([*trust, os.environ.get("MAVEN_OPTS", "")])}
    maven = ["mvn", "-B", "-q", "-f", str(pom), COPY_JARS, "-DincludeScope=runtime", f"-DoutputDirectory={out}"]
    maven += [f"-D{define}" for define in defines]
    repository = CACHE / "java" / "maven"
    with locked(repository):
        _run([*maven, f"-Dmaven.repo.local={repository}"], f"Maven could not fetch the jars of {pom}", environment)


def _compile(sources: list[Path], jars: Path, out: Path) -> None:
    javac = ["javac", "-parameters", "-proc:none", "-cp", str(jars), "-d", str(out), *map(str, sources)]
    _run(javac, f"{sources[0].parent} does not compile")


def _run(arguments: list[str], failure: str, environment: dict[str, str] | None = None) -> None:
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise DevError(f"{failure}:\n{result.stdout}{result.stderr}")
