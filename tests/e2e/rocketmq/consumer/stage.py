"""Directs puppets on RocketMQ."""

from tests.support.desk import Desk
from tests.support.rocketmq import Message
from tests.support.stage import Stage
from tests.support.waiting import PATIENCE, holds, wait_until

# The shortest invisible time, and how long after it a broker has surely delivered the message again.
LEASE_MS = 3000
LAPSE_SECONDS = 10


def scripted(script, key, body="v", **rest):
    return Message(body, keys=key, properties={"do": script}, **rest)


def healthy(count, stem="k"):
    return [Message("v", keys=f"{stem}{index}") for index in range(count)]


class PopStage(Stage):
    """A redelivered message has lost its offset, so each is known by its key."""

    def __init__(self, rocketmq, processes, topic, group):
        super().__init__(rocketmq, processes, topic, group)
        self.rocketmq = rocketmq
        self.store = processes.directory / "cases.db"
        self.desk = Desk(processes, self.store, options=["--namesrv", rocketmq.address])

    @property
    def quarantine(self):
        return f"{self.topic}_quarantine"

    def start(self, _properties=None, **flags):
        return super().start({"store": self.store}, **flags)

    def start_briefly(self, **flags):
        """A member whose leases lapse soon. On a loaded machine they may do so while it runs."""
        return self.start(invisible=LEASE_MS, **flags)

    def send(self, *messages, **where):
        return self.rocketmq.send(self.topic, *messages, **where)

    def calls_of(self, key):
        return [call for call in self.calls() if call.key == key.encode()]

    def done(self):
        """The key of each success, in order and with repeats."""
        return [call.key.decode() for call in self.successes()]

    def wait_for_done(self, count, timeout=PATIENCE):
        __tracebackhide__ = True
        wait_until(
            lambda: len(set(self.done())) >= count, lambda: f"{count} done: {len(set(self.done()))}", timeout, 0.1
        )

    def wait_for_tries(self, key, count=1):
        __tracebackhide__ = True
        wait_until(lambda: len(self.calls_of(key)) >= count, lambda: f"{count} calls: {self.calls_of(key)}")
        return self.calls_of(key)

    def letters(self):
        return self.rocketmq.read(self.quarantine)

    def wait_for_quarantine(self, count=1, timeout=PATIENCE):
        __tracebackhide__ = True
        wait_until(lambda: len(self.letters()) >= count, f"{count} in {self.quarantine}", timeout, 0.2)
        return self.letters()

    def assert_settled(self):
        """Nothing comes back to a running member, as it would if it had not been acknowledged."""
        __tracebackhide__ = True
        before = len(self.calls()), len(self.letters())
        holds(lambda: len(self.calls()) == before[0], LAPSE_SECONDS, "no message is delivered again")
        assert len(self.letters()) == before[1]
