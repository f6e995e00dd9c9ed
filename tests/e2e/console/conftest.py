import contextlib

import pytest

from tests.support.api import Site
from tests.support.browser import Visitors, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visitors(browser):
    """In every test, no page logs an error or asks anything of another origin."""
    with contextlib.closing(Visitors(browser)) as all_of_them:
        yield all_of_them
    assert all_of_them.faults == []


@pytest.fixture
def site_of(kafka, desk, group, dlt):
    """Starts a server whose store holds these dead letters."""

    def start(letters, *flags):
        kafka.produce(dlt, letters)
        desk.run("collect", "--from", dlt)
        return Site(desk, "--group", group, *flags)

    return start
