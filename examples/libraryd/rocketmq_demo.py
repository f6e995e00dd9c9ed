"""One corrupt message meets two consumers on real RocketMQ: it stops a Java one, and not the one built on Lazaret."""

import threading
from pathlib import Path

from examples.libraryd.console import open_console
from examples.libraryd.demo import FIRST_RETURNS, fix, perform, publish, redrive, redrive_again
from examples.libraryd.stage import CORRUPT_OFFSET, LOANS, Stage, heading, say, show
from scripts.rocketmq import shared
from tests.support.processes import Process
from tests.support.rocketmq import FIRST_QUEUE, JavaConsumer, Message, Peer, RocketMQ
from tests.support.waiting import wait_for, wait_until


class RocketStage(Stage):
    def __init__(self, topic: str, group: str, directory: Path) -> None:
        super().__init__(topic, group, directory)
        self.rocketmq = RocketMQ(Peer(shared.start()))
        self.quarantine, self.brokers = f"{topic}_quarantine", f"rocketmq://{self.rocketmq.address}"
        self.settings = {"LAZARET_NAMESRV": self.rocketmq.address}
        # Deleting a topic deletes its offsets too.
        for old in self.rocketmq.topics():
            if old in (topic, self.quarantine) or old.startswith(f"{topic}_{group}_retry_"):
                self.rocketmq.delete_topic(old)
        self.rocketmq.create_topic(topic)
        self.java_group: str = self.rocketmq.create_group(f"{group}-statistics")

    def produce(self, records: list[tuple[str, str]]) -> None:
        self.rocketmq.send(self.topic, *(Message(value, tag="returned", keys=key) for key, value in records))

    def offsets(self) -> tuple[int, int]:
        return self.rocketmq.committed(self.group, self.topic), self.rocketmq.end(self.topic)

    def java_offset(self) -> int:
        return self.rocketmq.committed(self.java_group, self.topic) or 0

    def close(self) -> None:
        super().close()
        self.rocketmq.close()
        self.rocketmq.peer.close()


def stall(stage: RocketStage) -> JavaConsumer:
    heading("2. A Java consumer stalls")
    say(f"RocketMQ's own orderly consumer, in the group {stage.java_group}, retries a failure for ever.")
    java: JavaConsumer = stage.rocketmq.consume(stage.topic, stage.java_group, poison="corrupt", orderly=True)
    wait_for(stage.java_offset, CORRUPT_OFFSET)
    stage.lazaret("lag", "--group", stage.java_group, "--topic", stage.topic, "--for", "2s")
    return java


def free(stage: RocketStage, java: JavaConsumer) -> None:
    heading("3. Lazaret frees it while it runs")
    say("The message is saved first, and then that one queue's offset moves. Meanwhile five more books come back.")

    def publish_once_it_has_moved() -> None:
        """The consumer hears of the new offset when its idle pull ends, which a new message hastens."""
        wait_until(lambda: stage.java_offset() > CORRUPT_OFFSET, "the offset to move")
        stage.publish(range(FIRST_RETURNS, LOANS))

    branches = threading.Thread(target=publish_once_it_has_moved, daemon=True)
    branches.start()
    queue = ("--group", stage.java_group, "--topic", stage.topic, "--partition", FIRST_QUEUE)
    stage.lazaret("isolate", *queue, "--through", str(CORRUPT_OFFSET), "--execute", "--reason", "it is not JSON")
    branches.join()
    wait_for(stage.java_offset, LOANS)
    show([f"the Java consumer has handled offsets {[each.offset for each in java.handled()]}"])


def serve(stage: RocketStage) -> Process:
    heading("4. A service on Lazaret needs no help")
    say(f"It has the Kafka demo's handler, and reads the same messages in the group {stage.group}.")
    service = stage.start("libraryd")
    wait_until(lambda: service.stdout.count("handled") == LOANS - 1, "the service to handle the sound messages")
    wait_for(lambda: len(stage.rocketmq.read(stage.quarantine)), 2)
    wait_for(stage.offsets, (LOANS, LOANS))
    show(service.stdout.splitlines())
    stage.show_progress()
    return service


def tell(stage: RocketStage) -> None:
    publish(stage)
    java = stall(stage)
    free(stage, java)
    service = serve(stage)
    case = fix(stage, "--group", stage.group)
    redrive(stage, service, case)
    redrive_again(stage, service, case)
    say(
        f"Both redrives went to {stage.group} alone: the Java consumer has handled only {len(java.handled())} messages."
    )
    say(f"Its own case is open. RocketMQ still runs at {stage.rocketmq.address}; ./dev rocketmq stop ends it.")
    groups = f"{stage.group},{stage.java_group}"
    open_console(stage.processes, ["--namesrv", stage.rocketmq.address, "--store", str(stage.store), "--group", groups])
    service.stop()


if __name__ == "__main__":
    perform(tell, RocketStage, "./dev demo rocketmq", "library_loan_returned")
