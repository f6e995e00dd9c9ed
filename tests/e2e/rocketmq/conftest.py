import contextlib

import pytest

from scripts.rocketmq import shared
from tests.support.desk import Desk
from tests.support.rocketmq import Peer, RocketMQ


@pytest.fixture(scope="session")
def namesrv():
    """The address of the shared name server, which is started if need be and left running."""
    return shared.start()


@pytest.fixture(scope="session")
def peer(namesrv):
    with contextlib.closing(Peer(namesrv)) as jvm:
        yield jvm


@pytest.fixture
def rocketmq(peer):
    with contextlib.closing(RocketMQ(peer)) as client:
        yield client


@pytest.fixture
def topic(rocketmq):
    """A new topic with one queue."""
    return rocketmq.topic()


@pytest.fixture
def group(rocketmq):
    """A new group."""
    return rocketmq.group()


@pytest.fixture
def desk(rocketmq, processes, tmp_path):
    """The program, with a store of its own."""
    return Desk(processes, tmp_path / "cases.db", options=["--namesrv", rocketmq.address])
