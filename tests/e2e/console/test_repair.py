import sys

import pytest
from playwright.sync_api import expect

from scripts.host import ROOT
from tests.support.api import Site
from tests.support.browser import button, case_rows, confirm, dry_run, figure
from tests.support.desk import letter
from tests.support.kafka import Record
from tests.support.stage import Stage, scripted
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("console-repair"), pytest.mark.timeout(400)]

BROKEN = b'{"id":9007199254740993,"price":19.90,\r\n "currency":EUR}'


def test_a_stuck_partition_is_isolated_fixed_redriven_and_handled(kafka, processes, group, desk, visitors):
    topic = kafka.topic("orders", partitions=32)
    kafka.produce(topic, [Record("{}", f"k{each}", partition=each) for each in range(32)])
    kafka.produce(topic, [Record(BROKEN, "A-17", partition=7), Record("{}", "A-18", partition=7)])
    plain = processes.start(sys.executable, ROOT / "examples/handlers/stubborn.py", kafka.address, group, topic)
    wait_until(lambda: kafka.lag(group, topic) == 2, "the consumer to reach the broken record")
    page = visitors.signed_in(Site(desk, "--group", group), name="oncall")

    cells = page.get_by_role("group", name=f"Partitions of {topic}")
    expect(cells.get_by_role("link", name="Healthy")).to_have_count(31)
    expect(page.get_by_role("region", name="Needs attention")).to_contain_text("Partition 7 is stuck")
    cells.get_by_role("link", name="Partition 7: Stuck, lag 2").click()
    expect(page.get_by_role("region", name="The record at the commit")).to_contain_text('"currency":EUR')

    button(page, "Isolate").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"lazaret isolate --group {group} --topic {topic} --partition 7")
    page.get_by_label("Through offset").fill("1")
    confirm(page, "Isolate 1 record", "not JSON")
    expect(page.get_by_text("Now stop every consumer")).to_be_visible()
    page.reload()
    assert kafka.committed(group, topic, 7) == 1
    plain.stop()
    expect(page.get_by_text("1 record is isolated, and the commit is at 2")).to_be_visible()
    stage = Stage(kafka, processes, topic, group)
    stage.start(content=True)
    stage.wait_for_successes(1)

    page.get_by_role("link", name="Go to the cases").click()
    case_rows(page).get_by_role("link").click()
    button(page, "Edit the value").click()
    editor = page.get_by_label("New value")
    editor.fill(editor.input_value().replace("EUR", '"EUR"'))
    expect(page.get_by_role("dialog").get_by_role("group", name="Changes")).to_contain_text('"currency": "EUR"')
    confirm(page, "Save as revision 1", "the quotes were missing")

    dry_run(page)
    expect(page.get_by_role("region", name="Key distribution")).to_contain_text("A-17")
    expect(page.get_by_role("region", name="What the first fixes change")).to_contain_text("9007199254740993")
    expect(page.get_by_role("table", name="Where they go")).to_contain_text("That group alone")
    assert len(stage.calls()) == 1
    button(page, "Send…").click()
    confirm(page, "Send 1 record", "the diff is right")
    expect(page.get_by_text("Verified: the case was handled")).to_be_visible()

    assert [call.record.value for call in stage.successes()] == [b"{}", BROKEN.replace(b"EUR", b'"EUR"')]
    assert desk.states() == ["handled"]
    page.get_by_role("link", name="Audit log").click()
    for reason in ("not JSON", "the quotes were missing", "the diff is right"):
        expect(page.get_by_role("row").filter(has_text=reason).first).to_contain_text("oncall")


def test_a_whole_cause_is_fixed_approved_paused_resumed_and_verified(kafka, topic, desk, site_of, visitors):
    letters = [letter(topic, n, f'{{"n":{n}.0}}', f"K{n}", reason=f"order {n} has no currency") for n in range(120)]
    site = site_of([*letters, letter(topic, 120, reason="something else")], "--approval", "required")
    page = visitors.signed_in(site, "/causes")
    page.get_by_role("link", name="has no currency").click()
    button(page, "Fix").click()
    page.get_by_label("JSON pointer").fill("/currency")
    page.get_by_label("New JSON").fill('"EUR"')
    confirm(page, "Fix 120 cases")
    dry_run(page)
    expect(button(page, "Send…").or_(button(page, "Approve"))).to_have_count(0)

    second = visitors.signed_in(site, page.url, name="approver")
    button(second, "Approve").click()
    confirm(second, "Approve")
    button(page, "Send…").click()
    page.get_by_label("Records a second").fill("1")
    confirm(page, "Send 120 records")
    expect(figure(page, "Sent, unconfirmed")).not_to_have_text("0")
    button(page, "Pause").click()
    confirm(page, "Pause")
    button(page, "Resume…").click()
    assert len(kafka.read(topic)) < 120
    page.get_by_label("Records a second").fill("1000")
    page.get_by_label("Reason").fill("go on")
    page.get_by_role("dialog").get_by_role("button", name="Send ").click()
    expect(page.get_by_text("Sent is not handled")).to_be_visible()
    assert sorted(each.value for each in kafka.read(topic)) == sorted(
        b'{"n":%d.0,"currency":"EUR"}' % n for n in range(120)
    )

    button(page, "Verify…").click()
    page.get_by_label("Processed business keys").fill("\n".join(f"K{n}" for n in range(1, 120)))
    expect(page.get_by_role("dialog").get_by_role("row", name="Missing")).to_contain_text("K0")
    confirm(page, "Record 119 as handled")
    expect(figure(page, "Handled")).to_have_text("119")
    button(page, "Close").click()
    confirm(page, "Close 119 cases")
    assert len(desk.ids("--state", "closed")) == 119


@pytest.mark.slow
def test_a_waiting_record_is_quarantined_and_its_redrive_fails_again(stage, desk, visitors):
    stage.produce([scripted("later", "slow"), ("other", "v")])
    member = stage.start(delays=3_600_000)
    stage.catch_up()
    member.stop()
    page = visitors.signed_in(Site(desk, "--group", stage.group), "/waiting")
    expect(page.get_by_text("Records wait with no consumer")).to_be_visible()
    button(page.get_by_role("row", name="slow"), "Quarantine now").click()
    confirm(page, "Quarantine 1 record")
    expect(page.get_by_text("No record is waiting")).to_be_visible()

    stage.start(always="reject")
    page.get_by_role("navigation").get_by_role("link", name="Cases").click()
    page.get_by_label("Select all that match").check()
    dry_run(page)
    button(page, "Send…").click()
    confirm(page, "Send 1 record")
    expect(figure(page, "Failed again")).to_have_text("1")
    page.get_by_role("link", name="See why").click()
    expect(case_rows(page)).to_contain_text(["Open"])


@pytest.mark.slow
def test_a_colleagues_fix_is_not_overwritten(topic, desk, site_of, visitors):
    site = site_of([letter(topic, 0, '{"a":1}')])
    [case] = desk.ids()
    page = visitors.signed_in(site, f"/cases/{case}")
    button(page, "Edit the value").click()
    page.get_by_label("New value").fill('{"a":2}')
    page.get_by_label("Reason").fill("mine")
    expect(button(page, "Save as revision 1")).to_be_enabled()
    desk.change("fix", case, "--set", "/a=3")
    visitors.expected_failures.add("409")
    button(page, "Save as revision 1").click()
    expect(page.get_by_role("alert")).to_contain_text("Somebody has changed this case")
    expect(page.get_by_label("New value")).to_have_value('{"a":2}')
    assert desk.value(case) == b'{"a":3}'
