import pytest

from tests.support.stage import Stage


@pytest.fixture
def new_stage(kafka, processes):
    def make(partitions=1, config=None, topic=None):
        return Stage(kafka, processes, topic or kafka.topic("source", partitions, config), kafka.name("group"))

    return make


@pytest.fixture
def stage(new_stage):
    """A new group on a new topic with one partition."""
    return new_stage()
