import contextlib

import pytest


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield exits
