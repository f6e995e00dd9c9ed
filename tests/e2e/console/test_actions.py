import pytest
from playwright.sync_api import expect

from tests.support.api import Site
from tests.support.browser import button, confirm, dry_run, figure
from tests.support.desk import letter
from tests.support.stage import scripted

pytestmark = [pytest.mark.xdist_group("console-repair"), pytest.mark.timeout(400)]


@pytest.mark.slow
def test_a_decoded_case_is_restored_reopened_and_purged(topic, desk, site_of, visitors):
    site = site_of([letter(topic, 0, "secret")], "--decoder", "tr a-z A-Z")
    page = visitors.signed_in(site, f"/cases/{desk.ids()[0]}", "admin")
    value = page.get_by_role("region", name="Value")
    expect(value.get_by_role("radio", name="Decoded")).to_be_checked()
    expect(value).to_contain_text("SECRET")
    value.get_by_role("radio", name="Text").check()
    expect(value).to_contain_text("secret")

    steps = [("Discard", "discarded"), ("Restore", "open"), ("Discard", "discarded"), ("Close", "closed")]
    steps += [("Reopen", "open"), ("Discard", "discarded"), ("Close", "closed")]
    for action, state in steps:
        button(page, action).click()
        confirm(page, f"{action} 1 case")
        assert desk.states() == [state]

    button(page, "Purge").click()
    expect(page.get_by_role("dialog")).to_contain_text("These copies remain")
    confirm(page, "Purge 1 case")
    expect(page.get_by_text("The contents were purged")).to_be_visible()
    assert "secret" not in page.content().lower()
    assert len(desk.ids("--state", "purged")) == 1


@pytest.mark.parametrize(("action", "state"), [("Discard", "discarded"), ("Fix", "fixed")])
def test_a_case_that_comes_after_the_preview_is_left_alone(kafka, topic, dlt, desk, site_of, visitors, action, state):
    page = visitors.signed_in(site_of([letter(topic, n, '{"fine": 1}') for n in range(2)]), "/cases")
    page.get_by_label("Select all that match").check()
    button(page, action).click()
    if action == "Fix":
        page.get_by_placeholder("/currency").fill("/fine")
        page.get_by_placeholder('"EUR"').fill("2")
    expect(button(page, f"{action} 2 cases")).to_be_enabled()
    kafka.produce(dlt, [letter(topic, 2, '{"fine": 1}')])
    assert len(desk.ids()) == 3
    confirm(page, f"{action} 2 cases")
    assert desk.states() == [state, state, "open"]


def test_a_plan_is_cancelled_and_another_is_verified_from_a_file_and_sent_again(kafka, topic, desk, site_of, visitors):
    site = site_of([letter(topic, n, key=f"订单{n}") for n in range(2)])
    page = visitors.signed_in(site, f"/redrives/{desk.plan('--all')}")
    button(page, "Cancel the plan").click()
    confirm(page, "Cancel the plan")
    expect(page.get_by_text("Cancelled").first).to_be_visible()
    expect(button(page, "Send…")).to_have_count(0)
    assert (desk.states(), kafka.read(topic)) == (["open", "open"], [])

    def send(action, verb):
        page.get_by_label("Select all that match").check()
        dry_run(page, action)
        button(page, "Send…").click()
        confirm(page, verb)
        expect(page.get_by_text("Sent is not handled")).to_be_visible()

    def upload(encoding):
        rows = "Total,Order\r\n12,订单0\r\n".encode(encoding)
        page.get_by_label("Or a file").set_input_files({"name": "done.csv", "mimeType": "text/csv", "buffer": rows})

    page.get_by_role("link", name="2 cases").click()
    send("Redrive", "Send 2 records")
    button(page, "Verify…").click()
    page.get_by_label("Its column, if it is a CSV").fill("order")
    upload("gbk")
    expect(page.get_by_text("That file is not UTF-8")).to_be_visible()
    upload("utf-8-sig")
    expect(page.get_by_role("dialog").get_by_role("row", name="Missing")).to_contain_text("订单1")
    confirm(page, "Record 1 as handled")
    expect(figure(page, "Handled")).to_have_text("1")

    page.goto("/cases?state=sent")
    send("Send again", "Send 1 record")
    assert [record.key.decode() for record in kafka.read(topic)] == ["订单0", "订单1", "订单1"]


def test_one_waiting_record_is_retried_now(stage, desk, visitors):
    stage.produce([scripted("later*1,done", key) for key in ("K0", "K1")])
    stage.start(delays=3_600_000)
    stage.catch_up()
    page = visitors.signed_in(Site(desk, "--group", stage.group), "/waiting")
    button(page.get_by_role("row", name="K1"), "Retry now").click()
    confirm(page, "Retry 1 record")
    stage.wait_for_successes(1)
    assert stage.handled() == [1]
    expect(page.get_by_role("row", name="K1")).to_have_count(0)
    expect(page.get_by_role("row", name="K0")).to_be_visible()
