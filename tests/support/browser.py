"""Real Chromium on the console. It notes whatever a page should never do."""

import contextlib
import subprocess

from playwright.sync_api import expect, sync_playwright

from scripts.host import LOOPBACK, ROOT
from tests.support.waiting import PATIENCE


@contextlib.contextmanager
def chromium():
    found = subprocess.run([ROOT / "scripts/chromium.sh"], capture_output=True, text=True, check=False)
    assert found.returncode == 0, found.stderr
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found.stdout.strip())


class Visitors:
    """Each has a browser profile of their own."""

    def __init__(self, browser):
        self.browser, self.contexts, self.faults = browser, [], []
        # Chromium logs every reply that is not a success, also those that a test brings about.
        self.expected_failures = set()

    def stranger(self, site, **options):
        origin = f"http://{LOOPBACK}:{site.port}"
        options = {"base_url": origin, "viewport": {"width": 1440, "height": 900}, "locale": "en-US"} | options
        self.contexts.append(self.browser.new_context(**options))
        page = self.contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", lambda request: request.url.startswith(f"{origin}/") or self.faults.append(request.url))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._logged)
        return page

    def signed_in(self, site, path="/", role="operator", name=None, **options):
        link = site.desk("tokens", "--link", "--name", name or role, "--role", role)
        page = self.stranger(site, **options)
        page.goto(f"/sign-in#{link['secret']}")
        expect(page.get_by_role("navigation")).to_be_visible()
        if path != "/":
            page.goto(path)
        return page

    def close(self):
        for context in self.contexts:
            context.close()

    def _logged(self, message):
        if message.type in {"error", "warning"} and not any(each in message.text for each in self.expected_failures):
            self.faults.append(f"{message.text} at {message.location['url']}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def confirm(page, verb, reason="a test"):
    """Gives the open dialog its reason, and goes ahead."""
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Reason").fill(reason)
    button(dialog, verb).click()
    expect(dialog).to_be_hidden()


def dry_run(page, action="Redrive"):
    button(page, action).click()
    button(page, "Make the dry run").click()
    expect(page.get_by_text("Nothing has been sent")).to_be_visible()


def case_rows(page):
    return page.get_by_role("table", name="Cases").get_by_role("rowgroup").get_by_role("row")


def figure(page, label):
    return page.get_by_role("group", name=label, exact=True).locator("strong")
