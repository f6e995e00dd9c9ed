"""./dev lint [--fix] [PATH...]"""

import argparse
import functools
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from scripts import tidy

Check = Callable[[list[Path]], bool]
SCRIPTS_WITHOUT_SUFFIX = {Path("dev"), Path(".ci/run")}


def project_files(paths: list[str]) -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split("\0")
    return sorted(file for file in set(map(Path, names)) if file.is_file())


def tool(*command: str) -> Check:
    return lambda files: subprocess.run([*command, *map(str, files)], check=False).returncode == 0


def web_tool(program: str, *arguments: str) -> Check:
    """One of the console's tools. It checks all of web/, against types made from the OpenAPI file."""

    def check(_files: list[Path]) -> bool:
        prepare_web()
        return subprocess.run([f"node_modules/.bin/{program}", *arguments], cwd="web", check=False).returncode == 0

    return check


@functools.cache
def prepare_web() -> None:
    subprocess.run(["ninja", "--quiet", "-C", "build", "console_types"], check=True, stdout=subprocess.DEVNULL)


def checks(files: list[Path], fix: bool) -> dict[str, tuple[Check, list[Path]]]:
    cpp = [file for file in files if file.suffix in {".cpp", ".hpp"}]
    python = [file for file in files if file.suffix == ".py"]
    shell = [file for file in files if file.suffix == ".sh" or file in SCRIPTS_WITHOUT_SUFFIX]
    web = [file for file in files if file.parts[0] == "web" or file == Path("docs/openapi.yaml")]
    return {
        "clang-format": (tool("clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"])), cpp),
        "ruff-format": (tool("ruff", "format", "--quiet", *([] if fix else ["--diff"])), python),
        "ruff": (tool("ruff", "check", "--quiet", *(["--fix"] if fix else [])), python),
        "shellcheck": (tool("shellcheck", "--external-sources"), shell),
        "mypy": (tool("mypy", "--no-error-summary"), [file for file in python if file.parts[0] != "tests"]),
        "prettier": (web_tool("prettier", "--log-level=warn", "--write" if fix else "--check", "."), web),
        "tsc": (web_tool("tsc"), web),
        "eslint": (web_tool("eslint", "--max-warnings=0"), web),
        "clang-tidy": (tidy.check, cpp),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev lint")
    parser.add_argument("paths", nargs="*", help="files or directories, from the top of the checkout (default: all)")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply Ruff's fixes")
    parser.add_argument("--quick", action="store_true", help="leave out clang-tidy")
    arguments = parser.parse_args()
    if missing := [path for path in arguments.paths if not Path(path).exists()]:
        parser.error(f"{missing[0]} does not exist")

    failed = []
    for name, (check, files) in checks(project_files(arguments.paths), arguments.fix).items():
        if files and not (arguments.quick and name == "clang-tidy"):
            started = time.monotonic()
            passed = check(files)
            seconds = time.monotonic() - started
            print(f"{name}: {'ok' if passed else 'FAILED'} ({len(files)} files, {seconds:.0f} s)", flush=True)
            if not passed:
                failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
