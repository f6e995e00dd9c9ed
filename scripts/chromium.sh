#!/usr/bin/env bash
# Prints the path of a Chromium, for the console's tests. If none is on PATH, root gets the system's package.
# shellcheck disable=SC2154
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh

find_browser() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

mkdir -p "$cache"
# Held while looking too, since the program appears before its installation has ended.
exec 9>"$cache/chromium.lock"
flock 9
find_browser && exit
if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
  die "the console's tests need Chromium or Chrome on PATH. On Debian: sudo apt-get install chromium"
fi
export DEBIAN_FRONTEND=noninteractive
apt=(apt-get -qq -o DPkg::Lock::Timeout=120)
{ "${apt[@]}" update && "${apt[@]}" install --yes --no-install-recommends chromium fonts-liberation; } >&2
find_browser
