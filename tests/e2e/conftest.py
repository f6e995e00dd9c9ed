import contextlib

import pytest

from scripts.kafka import shared
from tests.support.desk import Desk
from tests.support.kafka import Kafka
from tests.support.outside import Receiver
from tests.support.postgres import postgres_server
from tests.support.processes import Processes
from tests.support.secure import secure_kafka
from tests.support.stage import Stage


@pytest.fixture(scope="session")
def bootstrap():
    """The address of the shared broker, which is started if need be and left running."""
    return shared.start()


@pytest.fixture
def kafka(bootstrap):
    with contextlib.closing(Kafka(bootstrap)) as client:
        yield client


@pytest.fixture
def topic(kafka):
    """A new topic with one partition."""
    return kafka.topic()


@pytest.fixture
def group(kafka):
    return kafka.name("group")


@pytest.fixture
def processes(tmp_path):
    with contextlib.closing(Processes(tmp_path)) as started:
        yield started


@pytest.fixture
def dlt(kafka):
    return kafka.topic("dlt")


@pytest.fixture
def stage(kafka, processes, topic, group):
    return Stage(kafka, processes, topic, group)


@pytest.fixture
def receiver():
    with contextlib.closing(Receiver()) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def desk(request, processes, tmp_path, bootstrap):
    """On SQLite, unless the test gives it the parameter "postgres"."""
    on_postgres = getattr(request, "param", None) == "postgres"
    store = request.getfixturevalue("postgres").create_database() if on_postgres else tmp_path / "cases.db"
    return Desk(processes, store, bootstrap)


@pytest.fixture(scope="session")
def secure(tmp_path_factory):
    """A broker of its own costs seconds: mark its tests with xdist_group("secure"), so that one worker runs all."""
    with secure_kafka(tmp_path_factory.mktemp("secure")) as broker:
        yield broker


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and report.when == "call" and "processes" in item.funcargs:
        report.sections.append(("processes", item.funcargs["processes"].report()))
    return report
