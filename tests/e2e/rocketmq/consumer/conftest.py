import pytest

from tests.e2e.rocketmq.consumer.stage import PopStage


@pytest.fixture
def stage(rocketmq, processes, topic):
    """Its group does not exist yet."""
    return PopStage(rocketmq, processes, topic, rocketmq.name())
