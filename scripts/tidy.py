"""Runs clang-tidy on one unity file a CMake target, since most of its time goes into parsing the same headers."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.host import ROOT

BUILD = ROOT / "build"
UNITS = BUILD / "lint"
# Nearly every target includes these, so they are parsed once.
COMMON_HEADERS = (
    "algorithm chrono deque expected fmt/format.h fmt/ranges.h functional map memory mutex optional ranges set span "
    "stop_token string thread vector"
)
PRECOMPILED = UNITS / "common.pch"
# Whatever a target is compiled with, these have to be those of the precompiled headers.
COMMON_FLAGS = ["-std=gnu++23", "-pthread", "-DFMT_SHARED", f"-isystem{sys.prefix}/include"]


def check(files: list[Path]) -> bool:
    """Checks these sources and the project's headers that they include. Prints what it finds."""
    subprocess.run(["ninja", "--quiet", "-C", str(BUILD), "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    UNITS.mkdir(exist_ok=True)
    sources, flags = _targets({ROOT / file for file in files})
    found = {file for each in sources.values() for file in each}
    ours = [file for file in files if file.parts[0] == "src" and file.suffix == ".cpp"]
    if missed := [file for file in ours if ROOT / file not in found]:
        print(f"No target compiles {missed[0]}, so clang-tidy cannot check it.")
        return False
    _precompile()
    largest_first = sorted(sources, key=lambda target: -sum(file.stat().st_size for file in sources[target]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda target: _tidy(target, sources[target], flags[target]), largest_first))
    return all(results)


def _precompile() -> None:
    header = PRECOMPILED.with_suffix(".hpp")
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    toolchain = [f"--gcc-toolchain={sys.prefix}", "--target=x86_64-conda-linux-gnu"]
    output = ["-fpch-instantiate-templates", "-o", str(PRECOMPILED)]
    subprocess.run(["clang++-22", *toolchain, *COMMON_FLAGS, str(header), *output], check=True)


def _targets(wanted: set[Path]) -> tuple[dict[str, list[Path]], dict[str, list[str]]]:
    sources: dict[str, list[Path]] = defaultdict(list)
    flags: dict[str, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        for source in wanted.intersection(_compiled_by(Path(entry["file"]))):
            target = next(part for part in Path(entry["output"]).parts if part.endswith(".dir")).removesuffix(".dir")
            sources[target].append(source)
            words = shlex.split(entry["command"])
            flags[target] = [word for word in words[1 : words.index("-o")] if not re.match("-Werror|-O", word)]
    return {target: sorted(files) for target, files in sources.items()}, flags


def _compiled_by(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit.resolve()]
    # A relocatable unity file names its sources from the top of the checkout.
    return [(ROOT / name).resolve() for name in re.findall(r'#include "(.*)"', unit.read_text())]


def _tidy(target: str, sources: list[Path], flags: list[str]) -> bool:
    unit = UNITS / f"{target}.cpp"
    unit.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in sources))
    command = ["clang-tidy", "--quiet", str(unit), "--", *flags, *COMMON_FLAGS, "-include-pch", str(PRECOMPILED)]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0
