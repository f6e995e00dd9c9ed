"""One corrupt record stops a library's loan-return service on real Kafka, Lazaret frees it, and a person repairs it."""

import argparse
import contextlib
import re
import sys
from collections.abc import Callable
from pathlib import Path

from examples.libraryd.console import open_console
from examples.libraryd.stage import CORRUPT_OFFSET, LOANS, KafkaStage, Stage, heading, returned, say, show
from scripts.host import DevError
from tests.support.processes import BUILD, Process

FIRST_RETURNS = 6
HEADERS_SHOWN = ("original-topic", "original-partition", "original-offset", "quarantined-at", "reason")


def publish(stage: Stage) -> None:
    heading("1. Six books come back")
    say(f"Each return is a record on {stage.topic}, which has one partition. One of them is corrupt.")
    stage.publish(range(FIRST_RETURNS))


def stall(stage: Stage) -> Process:
    heading("2. A plain consumer stalls")
    say("It commits after each success and retries a failure in place, so as never to lose a record.")
    plain = stage.start("libraryd-plain")
    plain.wait_for_output("attempt 3 failed")
    show([*plain.stdout.splitlines()[:5], "..."])
    stage.show_progress()

    say("Five more books come back. The service is alive and retrying, and nobody's loan is closed.")
    stage.publish(range(FIRST_RETURNS, LOANS))
    plain.wait_for_output(f"attempt {plain.stdout.count('failed') + 2} failed")
    stage.show_progress()
    return plain


def take_over(stage: KafkaStage, plain: Process) -> Process:
    heading("3. Lazaret takes over")
    say(f"The same service, built on Lazaret, starts in the same group, {stage.group}. No offset is reset.")
    plain.stop()
    service = stage.start("libraryd")
    service.wait_for_output(f"offset {LOANS - 1}: handled")
    stage.kafka.wait_until_caught_up(stage.group, stage.topic)
    show(service.stdout.splitlines())
    stage.show_progress()
    return service


def inspect(stage: KafkaStage) -> None:
    heading("4. The corrupt record is in quarantine")
    say(f"It was written to {stage.topic}.quarantine, byte for byte, before the commit moved past it.")
    for record in stage.kafka.read(f"{stage.topic}.quarantine"):
        rows = {"key": record.key.decode(), "value": record.value.decode()}
        rows |= {name: record.header(name) for name in HEADERS_SHOWN}
        show(f"{name:<20}{value}" for name, value in rows.items())


def fix(stage: Stage, *selection: str) -> str:
    heading("5. A person finds it and fixes it")
    say("The command line collects the quarantine topic into a case store. A fix is a revision beside the original.")
    case = stage.lazaret("cases", "--from", stage.quarantine, *selection).splitlines()[1].split()[0]
    stage.lazaret("fix", case, "--value", returned(CORRUPT_OFFSET), "--execute", "--reason", "read from the desk log")
    return case


def send(stage: Stage, *selection: str) -> str:
    """Plans a redrive, and executes the plan."""
    plan: str = re.findall(r"plan: +(\S+)", stage.lazaret("redrive", *selection))[0]
    stage.lazaret("redrive", "--plan", plan, "--execute", "--reason", "the dry run looks right")
    return plan


def redrive(stage: Stage, service: Process, case: str) -> None:
    heading("6. A dry run, the redrive, and proof")
    say("The dry run shows what would go where, and sends nothing. Then the plan is executed, and verified.")
    stage.lazaret("verify", send(stage, "--case", case), "--wait", "30s")
    show(service.stdout.splitlines()[-1:])
    stage.show_progress()
    stage.show_receipts(CORRUPT_OFFSET)


def redrive_again(stage: Stage, service: Process, case: str) -> None:
    heading("7. A second delivery changes nothing")
    say("A broker can deliver a record twice, and so can a person. The service's inbox knows the event by its loan.")
    send(stage, "--case", case, "--again")
    service.wait_for_output("nothing changes")
    show(service.stdout.splitlines()[-1:])
    stage.show_receipts(CORRUPT_OFFSET)
    stage.lazaret("audit")


def leave_work(stage: KafkaStage) -> None:
    heading("8. The same in a browser")
    say("More returns come in: from a kiosk whose new version leaves out the member, and two with other faults.")
    stage.publish_faulty()
    stage.kafka.wait_until_caught_up(stage.group, stage.topic)
    say("In the console, open the kiosk's cause, choose Fix, set /memberId to 500, and redrive it.")


def tell(stage: KafkaStage) -> None:
    publish(stage)
    service = take_over(stage, stall(stage))
    inspect(stage)
    case = fix(stage)
    redrive(stage, service, case)
    redrive_again(stage, service, case)
    leave_work(stage)
    open_console(stage.processes, ["-b", stage.kafka.address, "--store", str(stage.store), "--group", stage.group])
    service.stop()
    say(
        f"The service is examples/libraryd/libraryd.cpp. Kafka still runs at {stage.kafka.address}, with these topics;"
        " ./dev kafka stop ends it."
    )


def perform[S: Stage](story: Callable[[S], None], make: Callable[..., S], command: str, topic: str) -> None:
    parser = argparse.ArgumentParser(prog=command, description=sys.modules["__main__"].__doc__)
    parser.add_argument("--topic", default=topic, help="is deleted and made anew on the local broker")
    parser.add_argument("--group", default="libraryd")
    parser.add_argument("--directory", type=Path, default=BUILD / "demo", help="for the database and the logs")
    try:
        with contextlib.closing(make(**vars(parser.parse_args()))) as stage:
            try:
                story(stage)
            except AssertionError as error:
                raise DevError(f"The demo went wrong: {error}\n\n{stage.processes.report()}") from error
    except DevError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    perform(tell, KafkaStage, "./dev demo", "library.loan.returned")
