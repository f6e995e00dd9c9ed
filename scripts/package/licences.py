"""Gathers the licences of all that the archive holds and that is not Lazaret's."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripts.host import ROOT, DevError
from scripts.package.libraries import TOOLCHAIN

# Compiled into the program, so no shared library betrays them.
HEADER_ONLY = {"cli11", "cpp-httplib", "libboost-headers", "nlohmann_json", "tomlplusplus"}
PUBLIC_DOMAIN = "blessing"  # SQLite's word for it.
# Vite lists the npm packages that went into the bundle.
CONSOLE = ROOT / "build/src/console/bundle/assets/licenses.txt"

INTRODUCTION = """# Third-party software

Each directory here has the licence of one package, and `console.md` those of the web console's.

The libraries in `lib/` are conda-forge's builds, less their debugging information and with the paths that are compiled
into them changed; you may replace them with your own. The recipe of each names its source:
`https://github.com/conda-forge/feedstocks`.

| Package | Version | Licence |
|---|---|---|
"""


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    licence: str
    texts: list[Path]


def write(directory: Path, libraries: list[Path]) -> None:
    packages = sorted(_packages(libraries))
    for package in packages:
        if not package.texts and package.licence != PUBLIC_DOMAIN:
            raise DevError(f"{package.name} has no licence file. If its cache was cleaned, delete {TOOLCHAIN}")
        folder = directory / package.name
        for text in package.texts:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / text.name)
    rows = "".join(f"| {each.name} | {each.version} | {each.licence} |\n" for each in packages)
    (directory / "README.md").write_text(INTRODUCTION + rows)
    shutil.copyfile(CONSOLE, directory / "console.md")


def _packages(libraries: list[Path]) -> Iterator[Package]:
    files = {str(library.resolve().relative_to(TOOLCHAIN.resolve())) for library in libraries}
    records = [json.loads(path.read_text()) for path in (TOOLCHAIN / "conda-meta").glob("*.json")]
    by_name = {record["name"]: record for record in records}
    for name, record in by_name.items():
        if name in HEADER_ONLY or files.intersection(record["files"]):
            # GCC's libraries come with their exception to the GPL, but not with the GPL.
            general = _texts(by_name["readline"]) if record["license"].startswith("GPL-3") else []
            yield Package(name, record["version"], record["license"], _texts(record) + general)


def _texts(record: dict[str, Any]) -> list[Path]:
    installed = [TOOLCHAIN / file for file in record["files"] if file.startswith("share/licenses/")]
    return installed + [path for path in Path(record["link"]["source"], "info/licenses").rglob("*") if path.is_file()]
