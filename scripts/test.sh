# shellcheck shell=bash
# ./dev test [--all] [PYTEST ARGUMENT...]

everything=false
if [[ ${1:-} == --all ]]; then everything=true && shift; fi

build release
if (($# > 0)); then
  $everything || set -- -m "not slow" "$@"
  end_to_end "$@"
  exit
fi

ctest --preset release --parallel "$(nproc)"
end_to_end -m "not slow"
if $everything; then
  LAZARET_TEST_SEEDS=100000 ctest --preset release --parallel "$(nproc)" --timeout 14400
  pytest -m slow # One at a time: each can fill the machine.
  ./dev sanitize tsan
fi
echo "The brokers are still running; ./dev kafka stop and ./dev rocketmq stop end them."
