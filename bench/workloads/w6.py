"""`lazaret run` into a trivial HTTP endpoint, and into child processes."""

import contextlib
import json
import os
import re
import shlex
import socket
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.report import with_spread
from bench.results import Pass, Result, describe
from bench.sides import BUILD, native, side, swept
from scripts.host import LOOPBACK, free_port

DATA = Data(records=400_000)
SPRING_RECORDS = 150_000
CONNECTIONS = 32
WRK_SECONDS = 3
STALL_SECONDS = 20
# The counters at the front of SharedTally in drivers/sink.cpp.
COUNTERS = struct.Struct("5q")


@contextlib.contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def new_tally() -> Iterator[Path]:
    with tempfile.NamedTemporaryFile() as file:
        file.truncate(COUNTERS.size)
        yield Path(file.name)


@contextlib.contextmanager
def endpoint(tally: Path) -> Iterator[str]:
    port = free_port()
    with running(native("sink", {"tally": tally, "port": port})) as sink:
        assert sink.stdout
        sink.stdout.readline()
        yield f"http://{LOOPBACK}:{port}/"


def counters(tally: Path) -> tuple[int, ...]:
    with tally.open("rb") as file:
        return COUNTERS.unpack(file.read(COUNTERS.size))


def run_command(bench: Bench, data: Data, *flags: str) -> list[str]:
    source = ["-b", bench.brokers, "--topic", data.topic, "--group", bench.new_group(), "--start", "earliest"]
    return [*shlex.split(bench.choices.wrap), str(BUILD / "lazaret"), "run", *source, *flags]


def one_pass(bench: Bench, data: Data, tally: Path, *flags: str) -> Pass:
    """Its CPU and memory are Lazaret's own, without the handler's."""
    with running(run_command(bench, data, *flags)) as process:
        started = time.time()
        while (now := counters(tally))[0] < data.records and time.time() - max(now[4] / 1e6, started) < STALL_SECONDS:
            time.sleep(0.05)
        ticks = sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
        peak_kib = int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
    handled, repeated, out_of_order, first, last = counters(tally)
    seconds, cpu_seconds = (last - first) / 1e6, ticks / os.sysconf("SC_CLK_TCK")
    return Pass(data.records, "", seconds, cpu_seconds, peak_kib / 1024, data.records - handled, repeated, out_of_order)


def wrk_script(bench: Bench, data: Data) -> str:
    """Makes wrk send the very request that Lazaret sends for one of the records."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(STALL_SECONDS)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        with running(run_command(bench, data, "--to", url, "--grace", "0")), listener.accept()[0] as connection:
            request = connection.recv(1 << 16).decode()
    # A `request` function would make wrk call Lua for each one.
    return f"wrk.format = function() return {json.dumps(request)} end\n"


def wrk_rate(bench: Bench, script: str) -> float:
    with new_tally() as tally, endpoint(tally) as url, tempfile.NamedTemporaryFile("w") as lua:
        print(script, file=lua, flush=True)
        output = bench.output_of(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{WRK_SECONDS}s", "-s", lua.name, url])
    return float(re.findall(r"Requests/sec:\s*(\S+)", output)[0])


def summarise(bench: Bench, label: str, passes: list[Pass]) -> Result:
    bench.report.line(label, describe(passes))
    if broken := sum(each.lost + each.out_of_order for each in passes):
        bench.report.at_most(f"{label}: records lost or out of order", broken, 0)
    return Result([passes])


def run(bench: Bench) -> None:
    data = DATA.first(bench.scaled(DATA.records))
    bench.preload(data)
    script = wrk_script(bench, data)
    wrk_rates, posted, piped = [], [], []
    for _ in range(bench.choices.rounds):
        with bench.alone():
            wrk_rates.append(wrk_rate(bench, script))
            with new_tally() as tally, endpoint(tally) as url:
                posted.append(one_pass(bench, data, tally, "--to", url, "--concurrency", str(CONNECTIONS)))
            with new_tally() as tally:
                piped.append(one_pass(bench, data, tally, "--exec", shlex.join(native("sink", {"tally": tally}))))

    bench.report.line(f"wrk connections={CONNECTIONS}", f"{with_spread(wrk_rates):>16} requests/s")
    ours = {
        "HTTP": summarise(bench, "lazaret run --to", posted),
        "child": summarise(bench, "lazaret run --exec", piped),
    }
    with new_tally() as tally, endpoint(tally) as url:
        peers = [side("spring-post", concurrency=8, url=url), swept("spring-post", concurrency=2, url=url)]
        spring = bench.measure(DATA.first(SPRING_RECORDS), peers)
    for name, result in ours.items():
        bench.report.at_least(f"{name}: records/s / wrk's", result.rate / statistics.median(wrk_rates), 0.7)
        bench.report.at_least(f"{name}: records/s / a Spring listener's that posts", result.rate / spring.rate, 2)
