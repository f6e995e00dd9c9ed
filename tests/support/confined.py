"""Command lines that run in a mount namespace of their own. They need no root, only user namespaces."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path


def after_mounts(mounts, *command):
    """The command, once `mount` has run with each list of arguments. Only the command sees the result."""
    script = " && ".join([*(shlex.join(["mount", *map(str, words)]) for words in mounts), 'exec "$@"'])
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command]


def read_only(directory):
    """Mounts for after_mounts(). Permissions would not stop root."""
    return [["--bind", directory, directory], ["-o", "remount,bind,ro", directory]]


class BareMachine:
    """A root directory that has the C library and nothing else: no shell, toolchain, checkout or Java."""

    def __init__(self, root):
        self.root = root
        listing = subprocess.run(["ldd", "/bin/sh"], capture_output=True, text=True, check=True).stdout
        libc = Path(re.search(r"libc\.so\.6 => (\S+)", listing)[1])
        loader = Path(re.search(r"^\s*(/\S+)", listing, re.MULTILINE)[1])
        names = ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libresolv.so.2")
        for file in (loader, *map(libc.with_name, names)):
            shutil.copy(file, self.place(file))
        for directory in ("proc", "dev", "tmp"):
            (root / directory).mkdir()

    def place(self, path):
        """Where a path of the machine is from outside. Its parent is made."""
        outside = self.root / Path(path).relative_to("/")
        outside.parent.mkdir(parents=True, exist_ok=True)
        return outside

    def command(self, *words, env=None):
        mounts = [["--rbind", f"/{name}", self.root / name] for name in ("proc", "dev")]
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        return after_mounts(mounts, "env", "-i", *variables, shutil.which("unshare"), "--root", self.root, *words)
