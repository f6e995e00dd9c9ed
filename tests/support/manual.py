"""Reads the manual's pages, and follows their examples as a reader would."""

import re
import subprocess

from scripts.host import ROOT
from tests.support.waiting import wait_until

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def blocks(text):
    """(language, text) of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def shows(output, expected):
    """Whether each expected line is there. `...` stands for anything, and the widths of columns do not count."""
    squeezed = re.sub(r" +", " ", output)
    patterns = (".*".join(re.escape(part.strip()) for part in line.split("...")) for line in expected.splitlines())
    return all(re.search(pattern, squeezed) for pattern in patterns)


class Reader:
    """One shell. A `text` block is what the `sh` block before it prints, and PLAN the plan that was last printed."""

    def __init__(self, processes):
        self.shell = processes.start("bash", "-c", "exec 2>&1 bash -e", stdin=subprocess.PIPE, cwd=ROOT)
        self.steps = 0
        self._type("trap 'kill 0' EXIT\n")  # So that a failure leaves nothing running.

    def follow(self, text):
        commands, start = "", 0
        for language, block in blocks(text):
            if language == "sh":
                commands, start = block, len(self.shell.stdout)
                self._type(commands)
            elif language == "text":
                self._expect(block, commands, start)

    def _type(self, commands):
        self.steps += 1
        plans = re.findall(r"plan: +(\S+)", self.shell.stdout)
        typed = commands.replace("PLAN", plans[-1]) if plans else commands
        self.shell.popen.stdin.write(f"{{ {typed}}} </dev/null\necho '<step {self.steps}>'\n".encode())
        self.shell.popen.stdin.flush()
        self.shell.wait_for_output(f"<step {self.steps}>", timeout=150)

    def _expect(self, expected, commands, start):
        # A reader is slower than a test, so a command that only looks is typed again.
        only_looks = re.fullmatch(r"lazaret (cases|causes|lag) .*\n", commands)

        def seen():
            found = shows(self.shell.stdout[start:], expected)
            if only_looks and not found:
                self._type(commands)
            return found

        wait_until(seen, f"{expected!r} from {commands!r}")
