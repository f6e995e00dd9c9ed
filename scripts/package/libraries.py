"""Copies the toolchain's shared libraries, and takes the toolchain's place out of them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

TOOLCHAIN = Path(sys.prefix)
# Cyrus SASL loads it for Kerberos. PLAIN, SCRAM and OAuth are librdkafka's own.
KERBEROS_PLUGIN = TOOLCHAIN / "lib/sasl2/libgssapiv2.so"

# What the libraries look for under the toolchain, and where they look instead. The first match decides. OpenSSL reads
# one directory and one file of authorities: the first is where Debian, Ubuntu and SUSE keep them, the second Red Hat.
PLACES = (
    (b"/ssl/certs", b"/etc/ssl/certs"),
    (b"/ssl/cert.pem", b"/etc/pki/tls/cert.pem"),
    (b"/ssl/cacert.pem", b"/etc/ssl/certs/ca-certificates.crt"),
    (b"/etc", b"/etc"),
    (b"", b"/opt/lazaret"),
)


def needed_by(*binaries: Path) -> list[Path]:
    """Those of the toolchain. What is left is the C library, which has to be the machine's own."""
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=True).stdout
    found = {Path(path) for path in re.findall(r"=> (.+) \(0x", listing)}
    return sorted({TOOLCHAIN / "lib" / path.name for path in found if path.is_relative_to(TOOLCHAIN)})


def copy_binary(source: Path, target: Path, libraries: str) -> None:
    """`libraries` is the directory in which the copy finds others, relative to its own."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(0o755)
    # Symbols stay, so that a core dump or a profile has names.
    subprocess.run(["x86_64-conda-linux-gnu-strip", "--strip-debug", target], check=True)
    if source.is_relative_to(TOOLCHAIN):
        target.write_bytes(relocated(target.read_bytes(), bytes(TOOLCHAIN)))
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", target], check=True)


def relocated(binary: bytes, prefix: bytes) -> bytes:
    """Rewrites each C string that holds the prefix. The package's installer left room after them, filled with NULs."""

    def rewrite(match: re.Match[bytes]) -> bytes:
        text = match[1]
        for old, new in PLACES:
            text = text.replace(prefix + old, new)
        assert len(text) < len(match[0]), f"no room for {text!r}"
        return text.ljust(len(match[0]), b"\0")

    return re.sub(b"(" + re.escape(prefix) + rb"[^\0]*)\0+", rewrite, binary)
