import os
import pty
import re
import signal
import sys
import urllib.parse

from scripts.host import ROOT
from tests.support.api import Client
from tests.support.waiting import wait_until


def check_story(story, kafka, topic, group):
    assert "offset 2: attempt 3 failed, position 3" in story
    assert re.findall(r"committed \d+.*", story) == [
        "committed 2, end 6, lag 4; loans returned: 2",
        "committed 2, end 11, lag 9; loans returned: 2",
        "committed 11, end 11, lag 0; loans returned: 10",
        "committed 11, end 11, lag 0; loans returned: 11",
    ]
    assert re.search(r"original-offset +2\n", story)
    assert re.search(r"verified: +yes", story)
    assert re.findall(r"receipts mailed for L-1002: (\d+)", story) == ["1", "1"]
    record = kafka.read(f"{topic}.quarantine")[0]
    assert (record.key, record.value) == (b"L-1002", b"payload=corrupt")
    assert kafka.members(group) == {}


def test_demo_tells_its_story_each_time_and_on_a_terminal_leaves_the_console_open(kafka, group, processes, tmp_path):
    topic = kafka.name("library.loan.returned")
    demo = [sys.executable, ROOT / "examples/libraryd/demo.py", "--topic", topic, "--group", group]
    demo += ["--directory", tmp_path / "demo"]
    story = processes.run(*demo).stdout
    check_story(story, kafka, topic, group)
    assert "lazaret serve -b " in story

    opened = tmp_path / "opened"
    terminal = pty.openpty()
    process = processes.start(*demo, stdin=terminal[1], env={"BROWSER": f"sh -c 'echo \"$0\" > {opened}' %s"})
    link = urllib.parse.urlsplit(wait_until(lambda: opened.exists() and opened.read_text().strip(), "a browser"))
    assert link.geturl() in process.stdout
    visitor = Client(link.port).signed_in(link.fragment)
    cause = visitor.wait("/causes", until=lambda causes: causes["total"] == 3)["items"][0]
    visitor.change("/fix", cause=cause["id"], set=["/memberId=500"])
    plan = visitor.plan(cause=cause["id"])
    visitor.change("/plans/{id}/execute", plan)
    visitor.wait("/plans/{id}", plan, lambda status: status["handled"] == 24)

    process.signal(signal.SIGINT)
    assert process.wait() == 0
    check_story(process.stdout, kafka, topic, group)
    for end in terminal:
        os.close(end)
