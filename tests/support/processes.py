"""Child processes whose output is kept in files, and which never outlive their test."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from scripts.host import ROOT, tail
from tests.support.waiting import PATIENCE, wait_until

BUILD = ROOT / os.environ.get("LAZARET_TEST_BUILD", "build")


def built(name):
    """The path of a program in the build directory, such as built("lazaret") or built("tests/puppet")."""
    path = BUILD / name
    assert path.is_file(), f"{path} is missing: run ./dev build"
    return path


class Process:
    def __init__(self, command, log_stem, env=None, **options):
        self.command = [str(part) for part in command]
        self.stdout_path, self.stderr_path = Path(f"{log_stem}.out"), Path(f"{log_stem}.err")
        options.setdefault("stdin", subprocess.DEVNULL)
        with self.stdout_path.open("wb") as out, self.stderr_path.open("wb") as err:
            self.popen = subprocess.Popen(
                self.command, stdout=out, stderr=err, env=os.environ | (env or {}), process_group=0, **options
            )

    @property
    def pid(self):
        return self.popen.pid

    @property
    def running(self):
        return self.popen.poll() is None

    @property
    def returncode(self):
        return self.popen.poll()

    @property
    def stdout(self):
        return self.stdout_path.read_text(errors="replace")

    @property
    def stderr(self):
        return self.stderr_path.read_text(errors="replace")

    def wait_for_output(self, text, timeout=PATIENCE):
        """Waits for text on either stream, and fails at once if the process ends without printing it."""
        __tracebackhide__ = True

        def printed():
            ended = not self.running
            found = text in self.stdout or text in self.stderr
            assert found or not ended, f"{self.command[0]} exited with {self.returncode} and never printed {text!r}"
            return found

        wait_until(printed, f"{self.command[0]} to print {text!r}", timeout)

    def signal(self, number):
        self.popen.send_signal(number)

    def wait(self, timeout=PATIENCE):
        return self.popen.wait(timeout)

    def stop(self, timeout=PATIENCE):
        """SIGTERM; returns the exit code."""
        self.signal(signal.SIGTERM)
        return self.wait(timeout)

    def kill(self):
        """kill -9, of its children too."""
        if self.running:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self.popen.wait()

    def report(self):
        state = "still running" if self.running else f"exit code {self.returncode}"
        streams = f"--- stdout\n{tail(self.stdout_path, 15)}\n--- stderr\n{tail(self.stderr_path)}"
        return f"$ {' '.join(self.command)}\n({state})\n{streams}"


class Processes:
    """Starts the processes of one test."""

    def __init__(self, directory):
        self.directory = directory
        self.started = []

    def start(self, *command, **options):
        """Options are subprocess.Popen's; `env` adds to the environment."""
        stem = self.directory / f"{len(self.started)}-{Path(command[0]).name}"
        self.started.append(Process(command, stem, **options))
        return self.started[-1]

    def run(self, *command, expect=0, timeout=PATIENCE, **options):
        """Runs to the end and checks the exit code, unless `expect` is None."""
        __tracebackhide__ = True
        process = self.start(*command, **options)
        code = process.wait(timeout)
        assert expect is None or code == expect, f"exit code {code}, not {expect}: {process.stderr}"
        return process

    def report(self):
        return "\n\n".join(process.report() for process in self.started[-8:])

    def close(self):
        for process in self.started:
            process.kill()
