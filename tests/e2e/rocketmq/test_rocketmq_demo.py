import re
import sys

import pytest

from scripts.host import ROOT


@pytest.mark.parametrize("times", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_demo_frees_a_java_consumer_and_repairs_a_case_for_one_group(rocketmq, processes, tmp_path, times):
    topic = rocketmq.name("loans")
    demo = [ROOT / "examples/libraryd/rocketmq_demo.py", "--topic", topic, "--group", rocketmq.name()]
    for _ in range(times):
        story = processes.run(sys.executable, *demo, "--directory", tmp_path / "demo", timeout=150).stdout

        assert re.search(r"broker-a:0 +2 +6 +4 +stuck", story)
        assert "has handled offsets [0, 1, 3, 4, 5, 6, 7, 8, 9, 10]" in story
        assert re.findall(r"loans returned: (\d+)", story) == ["10", "11"]
        assert re.search(r"verified: +yes", story)
        assert re.findall(r"receipts mailed for L-1002: (\d+)", story) == ["1", "1"]
        assert len(rocketmq.read(topic)) == 11
