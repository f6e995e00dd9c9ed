"""A handler for `lazaret run --exec 'python3 child.py'`. docs/child-protocol.md describes the protocol."""

import json
import sys
import traceback
from collections.abc import Callable
from typing import Any


def handle(record: dict[str, Any], value: bytes) -> str:
    """Your code. Returns `done`, or `retry`, `later` or `reject` and a reason."""
    try:
        loan = json.loads(value)
        loan_id, fine = loan["loanId"], loan["fine"]
    except (ValueError, KeyError, TypeError) as error:
        return f"reject not a loan: {error!r}"
    if fine < 0:
        return "reject negative fine"
    # A record can come twice. Store record["id"] with the effect, and skip the ids that you have seen.
    print(f"returned {loan_id} ({record['id']})")
    return "done"


def serve(handler: Callable[[dict[str, Any], bytes], str]) -> None:
    """Speaks the protocol until Lazaret closes standard input."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # Prints do no harm on standard output, but here they are not held back in a buffer.
    answers.write(b"lazaret-ready 1\n")
    answers.flush()
    while line := requests.readline():
        record = json.loads(line)
        value = requests.read(record["size"] + 1)[:-1]
        try:
            answer = handler(record, value).replace("\n", " ")
        except Exception as error:
            details = {"reason": str(error), "type": type(error).__name__, "stack": traceback.format_exc()}
            answer = f"error {json.dumps(details)}"
        answers.write(f"{record['tag']} {answer}\n".encode())
        answers.flush()


if __name__ == "__main__":
    serve(handle)
