import re
import sys

import pytest


@pytest.mark.slow
@pytest.mark.unsanitized
@pytest.mark.timeout(600)
def test_every_side_of_the_benchmarks_accounts_for_every_record(processes):
    """At this scale the speeds mean nothing, so a missed target is no failure."""
    options = ["W1", "W2", "W3", "W4", "--variants", "256B,async", "--scale", "0.01", "--rounds", "1"]
    run = processes.run(sys.executable, "-m", "bench", *options, expect=None, timeout=600)

    assert run.returncode in (0, 3)
    rows = re.findall(r"^  (\S+) .* lost (\d+), repeated (\d+)", run.stdout, re.MULTILINE)
    assert set(rows) == {(side, "0", "0") for side in ("lazaret", "bare", "spring", "spring-retry", "parallel")}
