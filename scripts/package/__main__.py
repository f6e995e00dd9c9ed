"""./dev package [DIRECTORY]"""

import argparse
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from scripts.host import ROOT, DevError
from scripts.package import libraries, licences

PROGRAM = ROOT / "build/lazaret"
AS_THEY_ARE = ("README.md", "README.zh-CN.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE")
DIRECTORIES = ("deploy", "docs", "examples/handlers", "monitoring")
COMPLETIONS = {
    "bash": "share/bash-completion/completions/lazaret",
    "zsh": "share/zsh/site-functions/_lazaret",
    "fish": "share/fish/vendor_completions.d/lazaret.fish",
}


def ask_program(*words: str) -> str:
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, check=True, env={}).stdout


def lay_out(top: Path) -> None:
    needed = libraries.needed_by(PROGRAM, libraries.KERBEROS_PLUGIN)
    libraries.copy_binary(PROGRAM, top / "bin/lazaret", "../lib")
    libraries.copy_binary(libraries.KERBEROS_PLUGIN, top / "lib/sasl2" / libraries.KERBEROS_PLUGIN.name, "..")
    for library in needed:
        libraries.copy_binary(library, top / "lib" / library.name, ".")
    licences.write(top / "licenses", needed)
    for shell, path in COMPLETIONS.items():
        (top / path).parent.mkdir(parents=True)
        (top / path).write_text(ask_program("completion", shell))
    for name in AS_THEY_ARE:
        shutil.copy(ROOT / name, top)
    for name in DIRECTORIES:
        shutil.copytree(ROOT / name, top / name, ignore=shutil.ignore_patterns("__pycache__"))


def anybodys(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Without the builder's name and umask."""
    mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description="Makes the archive, and prints its path.")
    parser.add_argument("directory", nargs="?", type=Path, default=Path("dist"), help="default: dist")
    directory = parser.parse_args().directory
    name = f"lazaret-{ask_program('version').split()[1]}-linux-{platform.machine()}"
    directory.mkdir(parents=True, exist_ok=True)
    # So that dist/lazaret-*.tar.gz names one file.
    for older in directory.glob("lazaret-*-linux-*.tar.gz"):
        older.unlink()
    with tempfile.TemporaryDirectory(dir=directory) as scratch:
        lay_out(Path(scratch, name))
        with tarfile.open(Path(scratch, "archive"), "w:gz", compresslevel=4) as archive:
            archive.add(Path(scratch, name), name, filter=anybodys)
        print(Path(scratch, "archive").rename(directory / f"{name}.tar.gz"))


try:
    main()
except DevError as error:
    sys.exit(str(error))
