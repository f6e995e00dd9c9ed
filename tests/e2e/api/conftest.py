import pytest

from tests.support.api import Site


@pytest.fixture
def serve(desk, group, dlt):
    """Starts a server of the test's group and dead-letter topic."""
    return lambda *flags, **options: Site(desk, "--group", group, "--from", dlt, *flags, **options)
