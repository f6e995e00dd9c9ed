import pytest

from tests.support.desk import Desk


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
