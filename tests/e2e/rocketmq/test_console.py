import re

import pytest
from playwright.sync_api import expect

from tests.support.api import Site
from tests.support.browser import Visitors, button, case_rows, chromium, confirm
from tests.support.rocketmq import stuck_orderly_consumer
from tests.support.waiting import wait_for


@pytest.mark.timeout(400)
@pytest.mark.slow
def test_the_console_names_a_stuck_queue_and_frees_it_while_the_consumer_runs(rocketmq, desk, group):
    topic = rocketmq.topic(queues=2)
    consumer = stuck_orderly_consumer(rocketmq, topic, group, "broker-a:1", behind=1)
    with chromium() as browser:
        visitors = Visitors(browser)
        page = visitors.signed_in(Site(desk, "--group", group))
        page.get_by_role("link", name="Partition broker-a:1: Stuck").click()
        button(page, "Isolate").click()
        page.get_by_label("Through offset").fill("2")
        confirm(page, "Isolate 1 record")
        # The pull may happen to end before the page has had to explain the wait.
        expect(page.get_by_role("region", name="Isolate")).to_contain_text(re.compile("next pull|is isolated"))
        rocketmq.send(topic, "wakes the pull", queue="broker-a:1")
        page.get_by_role("link", name="Go to the cases").click()
        expect(case_rows(page)).to_contain_text([f"{topic}[broker-a:1]@2"])
    wait_for(lambda: [each.offset for each in consumer.handled() if each.queue == "broker-a:1"], [0, 1, 3, 4])
    assert visitors.faults == []
