# shellcheck shell=bash
# ./dev test [--all] [PYTEST ARGUMENT...]

selection=(-m "not slow")
everything=false
if [[ ${1:-} == --all ]]; then
  shift
  everything=true
  selection=()
  export LAZARET_SEEDS=${LAZARET_SEEDS:-100000}
fi

build release
if (($# > 0)); then
  end_to_end "${selection[@]}" "$@"
  exit
fi

ctest --preset release --parallel "$(nproc)"
end_to_end -m "not slow"
if $everything; then
  # One at a time: each of these can fill the machine.
  pytest -m slow
  env -u LAZARET_SEEDS ./dev sanitize tsan
fi
echo "Kafka is still running; ./dev kafka stop ends it."
