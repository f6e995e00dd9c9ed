"""Measures Lazaret and its peers on the local broker. Exits 3 if a target is missed."""

import argparse
import contextlib
import importlib
import pkgutil
import sys
from pathlib import Path

from bench import chart, workloads
from bench.harness import Bench, Choices
from scripts.host import DevError

TARGET_MISSED = 3
WORKLOADS = sorted(module.name.upper() for module in pkgutil.iter_modules(workloads.__path__))


def comma_separated(text: str) -> list[str]:
    return text.split(",")


def setting(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def parse() -> tuple[list[str], Choices]:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", type=str.upper, choices=WORKLOADS, help="default: all")
    add("--sides", type=comma_separated, default=[], help="only these, such as lazaret,bare,spring,parallel")
    add("--variants", type=comma_separated, default=[], help="only these of a workload, such as 256B,zipf")
    add("--rounds", type=int, default=3, help="measured passes for each side (default: 3)")
    add("--attempts", type=int, default=1, help="how often to try a side while other programs disturb it")
    add("--scale", type=float, default=1, help="multiplies the number of records and the JVM's warm-up")
    add("--sweep", action="store_true", help="try more settings of each side than those known to be its best")
    add("--set", type=setting, action="append", default=[], dest="settings", metavar="NAME=VALUE",
        help="overrides a driver's setting; a name with a dot is a client property")  # fmt: skip
    add("--wrap", default="", metavar="COMMAND", help="runs each driver under this, such as 'perf record -g'")
    add("--lock", default="", metavar="COMMAND", help="is held during each measurement, such as 'flock /tmp/cpu'")
    add("--chart", type=Path, default=chart.SAVED.with_name("leads.svg"), metavar="FILE", help="where to draw it")
    arguments = vars(parser.parse_args())
    return arguments.pop("workloads") or WORKLOADS, Choices(**arguments)


def main() -> int:
    names, choices = parse()
    with contextlib.closing(Bench(choices)) as bench:
        for name in names:
            workload = importlib.import_module(f"bench.workloads.{name.lower()}")
            bench.report.start(name, str(workload.__doc__).splitlines()[0])
            workload.run(bench)
    bench.report.summarise()
    if choices.scale == 1 and not choices.settings and not choices.wrap:
        chart.update(bench.report.leads, choices.chart)
    return TARGET_MISSED if bench.report.missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except DevError as error:
        sys.exit(str(error))
