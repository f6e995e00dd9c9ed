# shellcheck shell=bash disable=SC2154
# Configures and builds a preset of CMakePresets.json.

build_directory() { if [[ $1 == release ]]; then echo build; else echo "build-$1"; fi; }

# configure PRESET
configure() {
  local directory
  directory=$(build_directory "$1")
  # A new toolchain's headers keep their packages' old dates, so Ninja would not notice them.
  if [[ $toolchain_stamp -nt $directory/CMakeCache.txt ]]; then rm -rf "$directory"; fi
  [[ -f $directory/build.ninja ]] || cmake --preset "$1" --log-level=WARNING
}

# build PRESET [NINJA ARGUMENT...]
build() {
  configure "$1" && cmake --build "$(build_directory "$1")" -j "$(nproc)" -- "${@:2}"
}

# end_to_end [PYTEST ARGUMENT...]
end_to_end() {
  # The tests mostly wait for a broker, so there are more workers than cores.
  local workers=$(($(nproc) < 4 ? 4 : 8))
  pytest --numprocesses "$workers" --dist loadgroup "$@"
}
