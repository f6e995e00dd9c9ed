"""A real PostgreSQL on loopback, in a directory that is deleted when it stops."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

from scripts.host import free_port, tail
from tests.support.waiting import wait_until


class Postgres:
    def __init__(self, port):
        self.port = port

    def url(self, database):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def create_database(self):
        """Returns the URL of a new, empty one."""
        name = f"test_{uuid.uuid4().hex[:8]}"
        psql(self.url("postgres"), f"CREATE DATABASE {name}").check_returncode()
        return self.url(name)


def psql(url, statement):
    return subprocess.run(["psql", "-XAtq", url, "-c", statement], capture_output=True, text=True, check=False)


def _as_an_ordinary_user(directory):
    """PostgreSQL refuses to run as root. Returns the directory of its programs, and options for subprocess."""
    programs = Path(shutil.which("postgres")).resolve().parent
    if os.geteuid() != 0:
        return programs, {"cwd": directory}
    nobody = pwd.getpwnam("nobody")
    os.chown(directory, nobody.pw_uid, nobody.pw_gid)
    # That user cannot enter root's home, where the toolchain is, so it gets a copy of the server's files.
    toolchain = programs.parent
    wanted = [
        programs / "postgres",
        programs / "initdb",
        toolchain / "lib/plpgsql.so",
        toolchain / "lib/dict_snowball.so",
    ]
    loaded = subprocess.run(["ldd", *wanted], capture_output=True, text=True, check=True).stdout.split()
    wanted += {
        toolchain / "lib" / Path(word).name for word in loaded if word.startswith(f"{toolchain}/") and ".so." in word
    }
    share = toolchain / "share"
    wanted += [
        *share.glob("postgres*.*"),
        *share.glob("pg_*.sample"),
        *share.glob("*.sql"),
        *share.glob("sql_features.txt"),
    ]
    for folder in ("timezonesets", "tsearch_data", "extension"):
        wanted += [path for path in (share / folder).rglob("*") if path.is_file()]
    for path in wanted:
        target = directory / path.relative_to(toolchain)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    # Their prefix is compiled in, and is replaced as the package's installer replaced it: in place, at the same length.
    old = bytes(toolchain)
    for program in (directory / "bin").iterdir():
        program.write_bytes(program.read_bytes().replace(old, bytes(directory).rjust(len(old), b"/")))
    return directory / "bin", {"cwd": directory, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def postgres_server(durable=False, tls_pem=None):
    """`tls_pem` is a file with a key and its certificate."""
    with tempfile.TemporaryDirectory(prefix="pg-", dir="/tmp") as name:
        directory = Path(name)
        programs, options = _as_an_ordinary_user(directory)
        data, log, server = directory / "data", directory / "log", Postgres(free_port())
        create = [programs / "initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        made = subprocess.run(create, capture_output=True, text=True, check=False, **options)
        assert made.returncode == 0, f"initdb failed: {made.stderr}"
        settings = ["-h", "127.0.0.1", "-p", str(server.port), "-k", "", *([] if durable else ["-F"])]
        if tls_pem:
            pem = Path(shutil.copy(tls_pem, data))
            pem.chmod(0o600)
            shutil.chown(pem, data.owner())
            settings += ["--ssl=on", f"--ssl_cert_file={pem}", f"--ssl_key_file={pem}"]
        with log.open("wb") as output:
            process = subprocess.Popen([programs / "postgres", "-D", data, *settings], stderr=output, **options)

        def ready():
            assert process.poll() is None, f"PostgreSQL ended:\n{tail(log)}"
            return psql(server.url("postgres"), "SELECT 1").returncode == 0

        try:
            wait_until(ready, "PostgreSQL to start")
            yield server
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
