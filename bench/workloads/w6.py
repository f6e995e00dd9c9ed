"""`lazaret run` into a trivial HTTP endpoint, and into child processes."""

import json
import re
import shlex
import socket
import statistics
import tempfile
import time
from pathlib import Path

from bench.data import Data
from bench.harness import Bench
from bench.report import with_spread
from bench.results import Pass, Result, describe
from bench.runner import counters, cpu_seconds, endpoint, new_tally, peak_mib, run_command, running
from bench.sides import native, side, swept
from scripts.host import LOOPBACK

DATA = Data(records=400_000)
SPRING_RECORDS = 150_000
CONNECTIONS = 32
WRK_SECONDS = 3
STALL_SECONDS = 20


def one_pass(bench: Bench, data: Data, tally: Path, *flags: str) -> Pass:
    """Its CPU and memory are Lazaret's own, without the handler's."""
    with running(run_command(bench, data.topic, *flags)) as process:
        started = time.time()
        while (now := counters(tally)).handled < data.records:
            if time.time() - max(now.last_micros / 1e6, started) > STALL_SECONDS:
                break
            time.sleep(0.05)
        cpu, peak = cpu_seconds(process.pid), peak_mib(process.pid)
    end = counters(tally)
    seconds = (end.last_micros - end.first_micros) / 1e6
    return Pass(data.records, "", seconds, cpu, peak, data.records - end.handled, end.repeated, end.out_of_order)


def wrk_script(bench: Bench, data: Data) -> str:
    """Makes wrk send the very request that Lazaret sends for one of the records."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(STALL_SECONDS)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        with running(run_command(bench, data.topic, "--to", url, "--grace", "0")), listener.accept()[0] as connection:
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
        bench.report.lead(f"{name}: records/s / a Spring listener's that posts", result.rate / spring.rate, 2)
