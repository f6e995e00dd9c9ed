import re
import sys

from scripts.host import ROOT


def test_demo_frees_the_partition_and_repairs_the_record_each_time_it_is_run(kafka, group, processes, tmp_path):
    topic = kafka.name("library.loan.returned")
    options = ["--topic", topic, "--group", group, "--directory", tmp_path / "demo"]
    for _ in range(2):
        story = processes.run(sys.executable, ROOT / "examples/libraryd/demo.py", *options).stdout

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
        [record] = kafka.read(f"{topic}.quarantine")
        assert (record.key, record.value) == (b"L-1002", b"payload=corrupt")
        assert kafka.members(group) == {}
