import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, case_rows, confirm
from tests.support.desk import letter
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.xdist_group("console-pages"), pytest.mark.timeout(400)]

HTML = '<img src=x onerror="console.error(1)"><script>console.error(2)</script>'
AWKWARD = f"=1+1 {HTML} \x1b[31m 订单失败 \u202egnp.exe"
AS_SHOWN = f"=1+1 {HTML} ⟦1B⟧[31m 订单失败 ⟦U+202E⟧gnp.exe"


def test_text_from_records_stays_text(topic, desk, site_of, visitors):
    labels = [(AWKWARD, AWKWARD), ("producer", AWKWARD)]
    site = site_of([letter(topic, 0, AWKWARD, AWKWARD, labels, AWKWARD), letter(topic, 1)])
    page = visitors.signed_in(site, "/cases")

    def is_text(within, text=AS_SHOWN):
        expect(within).to_contain_text(text)
        assert page.locator("main img, main script").count() == 0
        assert not re.search("[\x1b\u202e]", page.locator("main").inner_text())

    is_text(case_rows(page).last)
    lefts = [[cell.bounding_box()["x"] for cell in row.get_by_role("cell").all()] for row in case_rows(page).all()]
    assert lefts[0] == lefts[1]
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    cells = [cell for row in csv.reader(download.value.path().read_text().splitlines()) for cell in row]
    assert any("订单失败" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)

    case_rows(page).last.get_by_role("link").click()
    is_text(page.get_by_role("heading", level=1))
    for card in ("Value", "Error", "Headers", "Origin"):
        is_text(page.get_by_role("region", name=card, exact=True))
    button(page, "Edit the value").click()
    page.get_by_label("New value").press_sequentially("x")
    is_text(page.get_by_role("group", name="Changes"))
    confirm(page, "Save as revision 1", HTML)
    is_text(page.get_by_role("region", name="Timeline"), HTML)
    button(page, "Redrive").click()
    button(page, "Make the dry run").click()
    is_text(page.get_by_role("region", name="Key distribution"), "订单失败")
    for name in ("Causes", "Audit log"):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        is_text(page.get_by_role("table", name=name), "<img src=x")


def test_the_editor_changes_only_the_bytes_that_were_edited(topic, desk, site_of, visitors):
    value = b'\xef\xbb\xbf{"id":9007199254740993,\r\n"price":19.90 ,\n"name":"Jos\xe9","state":"old"}'
    site = site_of([letter(topic, 0, value)])
    [case] = desk.ids()
    page = visitors.signed_in(site, f"/cases/{case}")
    expect(page.get_by_role("region", name="Value")).to_contain_text('"id": 9007199254740993, "price": 19.90')

    edits = [("JSON", "old", "新"), ("Text", "新", "new"), ("Hex", "E9", "C3 A9")]
    results = [value.replace(b"old", "新".encode()), value.replace(b"old", b"new")]
    results.append(results[-1].replace(b"\xe9", "é".encode()))
    for revision, ((form, old, new), result) in enumerate(zip(edits, results, strict=True), 1):
        button(page, "Edit the value").click()
        page.get_by_role("dialog").get_by_role("radio", name=form).check()
        editor = page.get_by_label("New value")
        editor.fill(editor.input_value().replace(old, new))
        confirm(page, f"Save as revision {revision}")
        expect(page.get_by_role("radio", name=f"Revision {revision}")).to_be_checked()
        assert desk.value(case) == result

    with page.expect_download() as download:
        button(page, "Download the exact bytes").click()
    assert download.value.path().read_bytes() == results[-1]


def test_a_viewer_sees_no_contents_and_no_actions(topic, desk, site_of, visitors):
    site = site_of([letter(topic, 0, '{"card":"secret"}', "secret", [("h", "secret")], "the secret is wrong")])
    [case], plan = desk("cases"), desk.plan("--all")
    page = visitors.signed_in(site, role="viewer")
    pages = {
        "/causes": topic,
        f"/causes/{case['cause']}": f"{topic}[0]@0",
        "/cases": f"{topic}[0]@0",
        f"/cases/{case['id']}": "Contents are hidden from viewers",
        f"/redrives/{plan}": "Nothing has been sent",
    }
    actions = re.compile("Fix$|Redrive|Discard$|Edit|Send|Cancel|Export|Access$|Select")
    for path, text in pages.items():
        page.goto(path)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert "secret" not in page.content()
        assert page.get_by_role("button", name=actions).or_(page.get_by_role("checkbox")).count() == 0
        assert page.get_by_role("link", name=re.compile("Export|Access")).count() == 0


def test_filters_survive_a_reload_and_a_long_list_keeps_few_rows(topic, site_of, visitors):
    letters = [letter(topic, n, key=f"K{n}", reason="50% a&b+c" if n == 3 else f"number {n}") for n in range(450)]
    page = visitors.signed_in(site_of(letters), "/cases")
    expect(case_rows(page).first).to_contain_text("number 449")
    wait_until(lambda: page.mouse.wheel(0, 50_000) or page.get_by_text("number 0").is_visible(), "the last row")
    assert case_rows(page).count() < 50
    page.get_by_text("number 0", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("number 0")
    page.go_back()
    expect(page.get_by_text("number 0", exact=True)).to_be_in_viewport()

    page.get_by_role("searchbox").fill("50% a&b+c")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Open").click()
    page.reload()
    expect(case_rows(page)).to_have_text([re.compile("K3")])
    expect(page.get_by_role("button", name="Open")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("group", name="The same on the command line")).to_contain_text("--error '50% a&b+c'")
    page.get_by_role("button", name="Fixed").click()
    expect(page.get_by_text("No case matches these filters")).to_be_visible()
    page.go_back()
    expect(case_rows(page)).to_have_count(1)


def test_cases_are_found_discarded_and_redriven_by_keyboard_alone(kafka, topic, desk, site_of, visitors):
    site = site_of([letter(topic, n, key=f"K{n}", reason="late" if n else "other") for n in range(4)])
    page = visitors.signed_in(site)
    keys = page.keyboard

    def tab_to(target, key="Tab"):
        expect(target).to_be_enabled()
        for _ in range(60):
            if target.evaluate("element => element.matches(':focus-visible')"):
                return
            keys.press(key)
        pytest.fail(f"{key} never reaches {target}")

    def go_ahead(verb):
        expect(page.get_by_label("Reason")).to_be_focused()
        keys.type("by keyboard")
        expect(button(page, verb)).to_be_enabled()
        keys.press("Enter")
        expect(page.get_by_role("dialog")).to_be_hidden()

    tab_to(page.get_by_role("navigation").get_by_role("link", name="Cases"), "Shift+Tab")
    keys.press("Enter")
    expect(case_rows(page)).to_have_count(4)
    keys.type("/late\n")
    expect(case_rows(page)).to_have_count(3)
    tab_to(case_rows(page).first.get_by_role("checkbox"))
    keys.type(" j ")
    tab_to(button(page, "Discard"))
    keys.press("Enter")
    keys.press("Escape")
    expect(button(page, "Discard")).to_be_focused()
    keys.press("Enter")
    go_ahead("Discard 2 cases")
    assert desk.states() == ["open", "open", "discarded", "discarded"]

    for target in (case_rows(page).last.get_by_role("link"), button(page, "Redrive")):
        tab_to(target)
        keys.press("Enter")
    expect(button(page, "Make the dry run")).to_be_focused()
    keys.press("Enter")
    tab_to(button(page, "Send…"))
    keys.press("Enter")
    go_ahead("Send 1 record")
    assert [record.key for record in kafka.wait_for_records(topic, 1)] == [b"K1"]


def test_a_link_signs_in_once_and_a_token_leads_back_to_the_page_that_was_asked_for(site_of, visitors):
    site = site_of([])
    link = re.search(r"http://\S+/sign-in#\S+", site.process.stderr)[0]
    admin = visitors.stranger(site)
    admin.goto(link)
    admin.get_by_role("link", name="Access").click()
    button(admin, "Create a token").click()
    admin.get_by_label("Name").fill("oncall")
    admin.keyboard.press("Enter")
    token = admin.get_by_role("group", name="The new token").inner_text().strip()
    admin.keyboard.press("Escape")

    visitors.expected_failures.add("401")
    page = visitors.stranger(site)
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("wrong, used up or expired")
    assert "#" not in page.url
    page.goto("/cases?state=open")
    page.get_by_label("Token or one-time link").fill(token)
    button(page, "Sign in").click()
    expect(page.get_by_text("No case matches these filters")).to_be_visible()

    button(admin.get_by_role("row", name="oncall"), "Revoke").click()
    button(admin.get_by_role("dialog"), "Revoke").click()
    expect(page.get_by_role("heading", name="Sign in to Lazaret")).to_be_visible()


def test_an_empty_console_speaks_the_browsers_language_and_says_when_the_server_is_gone(site_of, visitors):
    site = site_of([])
    page = visitors.signed_in(site, role="admin", locale="zh-CN", viewport={"width": 400, "height": 800})
    empty = {"告警": "暂无告警", "分区": "尚未发现消费组", "等待重试": "尚未发现消费组", "失败原因": "隔离区是空的"}
    empty |= {"工单": "隔离区是空的", "重投": "暂无重投记录", "审计日志": "登录", "访问控制": "还没有令牌"}
    for name, text in (empty | {"概览": "目前没有需要人工处理的事项"}).items():
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400

    page.get_by_role("radio", name="深色").check()
    page.get_by_role("radio", name="EN", exact=True).check()
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    page.reload()
    expect(page.get_by_text("Nothing needs a person now")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")

    visitors.expected_failures.add("net::ERR_")
    site.process.kill()
    expect(page.get_by_role("alert").first).to_contain_text("The server does not answer")


def test_masked_fields_stay_hidden_until_an_admin_lifts_the_mask(topic, desk, site_of, visitors):
    site = site_of([letter(topic, 0, '{"card":"4111","n":1}', "K")], "--mask", "card")
    path = f"/cases/{desk.ids()[0]}"
    for role in ("operator", "admin"):
        page = visitors.signed_in(site, path, role)
        value = page.get_by_role("region", name="Value")
        expect(value).to_contain_text('"card": "***"')
        assert button(page, "Edit the value").count() == 0
        assert button(page, "Unmask (audited)").count() == (role == "admin")
    button(page, "Unmask (audited)").click()
    expect(value).to_contain_text('"card": "4111"')
    assert [entry["person"] for entry in desk("audit", "--action", "unmask")] == ["admin"]
