import contextlib

import pytest

from tests.support.desk import Desk
from tests.support.outside import Receiver
from tests.support.postgres import postgres_server
from tests.support.stage import Stage


@pytest.fixture
def desk(request, processes, tmp_path, bootstrap):
    """On SQLite, unless the test gives it the parameter "postgres"."""
    if getattr(request, "param", None) != "postgres":
        yield Desk(processes, tmp_path / "cases.db", bootstrap)
        return
    with postgres_server() as server:
        yield Desk(processes, server.create_database(), bootstrap)


@pytest.fixture
def stage(kafka, processes, topic, group):
    return Stage(kafka, processes, topic, group)


@pytest.fixture
def receiver():
    with contextlib.closing(Receiver()) as server:
        yield server


@pytest.fixture
def stack():
    with contextlib.ExitStack() as exits:
        yield exits
