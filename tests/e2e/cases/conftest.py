import pytest

from tests.support.desk import Desk
from tests.support.postgres import postgres_server
from tests.support.stage import Stage


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """The location of a new database. A test that uses it runs on both kinds."""
    return (
        request.getfixturevalue("postgres").create_database()
        if request.param == "postgres"
        else str(tmp_path / "cases.db")
    )


@pytest.fixture
def desk(processes, database, bootstrap):
    return Desk(processes, database, bootstrap)


@pytest.fixture
def laptop(processes, tmp_path, bootstrap):
    """A desk with a SQLite store of its own, for what does not depend on the store, or for a colleague."""
    return Desk(processes, tmp_path / "laptop.db", bootstrap)


@pytest.fixture
def dlt(kafka):
    return kafka.topic("dlt")


@pytest.fixture
def stage(kafka, processes, topic, group):
    return Stage(kafka, processes, topic, group)
