"""The end of a demo: the console, open on what the demo has left."""

import contextlib
import json
import os
import re
import shlex
import sys
import threading
import webbrowser

from examples.libraryd.stage import say, show
from scripts.host import LOOPBACK
from tests.support.processes import Processes, built

QUICK = ["--interval", "2s", "--stuck-after", "10s"]


def has_browser() -> bool:
    """Without a display, Python would start a text browser in this terminal."""
    return any(name in os.environ for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))


def open_console(processes: Processes, options: list[str]) -> None:
    """On a terminal it serves until it is interrupted. `options` are those of `lazaret serve`, with `--store`."""
    program = os.path.relpath(built("lazaret"))
    store = ["--store", options[options.index("--store") + 1]]
    if sys.stdin.isatty():
        serve(processes, program, options, store)
    else:
        say("On a terminal, the demo would now stay open with the console.")
    say("To open the console on this data later, start the server, and ask for a link that signs in:")
    show(f"$ {shlex.join([program, *words])}" for words in (["serve", *options], ["tokens", "--link", *store]))


def serve(processes: Processes, program: str, options: list[str], store: list[str]) -> None:
    server = processes.start(program, "serve", *options, *QUICK, "--listen", f"{LOOPBACK}:0")
    server.wait_for_output("serving /metrics")
    url = re.findall(r"/healthz at (http://[\d.:]+)", server.stderr)[0]
    made = processes.run(program, "tokens", "--link", "--name", "oncall", "--url", url, *store, "--output", "json")
    link = json.loads(made.stdout)["link"]
    with contextlib.suppress(KeyboardInterrupt):
        say("This link signs in once. Ctrl-C ends the demo.")
        show([link])
        if has_browser():
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        code = server.wait(timeout=None)
        raise AssertionError(f"the server exited with {code}")
    server.stop()
