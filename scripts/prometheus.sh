#!/usr/bin/env bash
# Prints a directory that has prometheus and promtool, for the tests. Unless they are on PATH, it unpacks the system's
# package into the cache, which needs no root. conda-forge's package has no promtool.
# shellcheck disable=SC2154
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/toolchain.sh

if found=$(command -v promtool) && [[ -x ${found%/*}/prometheus ]]; then echo "${found%/*}" && exit; fi
command -v apt-get >/dev/null || die "put prometheus and promtool on PATH"

prefix=$cache/prometheus
mkdir -p "$cache"
(
  flock 9
  [[ -f $prefix/installed ]] && exit
  mkdir -p "$prefix/apt/partial"
  cd "$prefix/apt"
  apt=(apt-get -qq -o "Dir::State::Lists=$PWD" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" download prometheus
  dpkg-deb --extract prometheus_*.deb ..
  # Later releases have it in a package of its own.
  [[ -x ../usr/bin/promtool ]] || { "${apt[@]}" download promtool && dpkg-deb --extract promtool_*.deb ..; }
  rm -rf "$prefix/apt"
  touch "$prefix/installed"
) 9>"$prefix.lock" >&2
echo "$prefix/usr/bin"
