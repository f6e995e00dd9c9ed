"""A child-process handler that notes each call in a journal, then does what the record's value says."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from examples.handlers.child import serve


def handle(record, value):
    helper = subprocess.Popen(["sleep", "120"]).pid if value == b"hang" else None
    with Path(sys.argv[1]).open("a") as journal:
        journal.write(json.dumps(record | {"value": value.hex(), "pid": os.getpid(), "helper": helper}) + "\n")
    match value.partition(b" "):
        case (b"segfault", _, _):
            os.kill(os.getpid(), signal.SIGSEGV)
        case (b"hang", _, _):
            time.sleep(120)
        case (b"hoard", _, _):
            hoard = b"x" * (200 << 20)
            time.sleep(120)
            return f"retry {len(hoard)}"
        case (b"raise", _, _):
            raise LookupError("no such member")
        case (b"noise", _, _):
            os.write(
                1, json.dumps(record).encode() + b"\ndone\nreject no\n\xff\x1b[2J" + b"." * 300_000 + b"no newline"
            )
        case (b"last", _, _):
            os.write(1, f"{record['tag']} done\n".encode())
            time.sleep(0.2)
            os._exit(0)
        case (b"say", _, answer):
            return answer.decode()
        case (b"once", _, answer) if record["attempt"] == 1:
            return answer.decode()
    return "done"


serve(handle)
