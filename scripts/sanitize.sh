# shellcheck shell=bash
# ./dev sanitize tsan|asan [PYTEST ARGUMENT...]

preset=${1:-}
[[ $preset == tsan || $preset == asan ]] || die "usage: ./dev sanitize tsan|asan [PYTEST ARGUMENT...]"
shift

build "$preset"
LAZARET_TEST_BUILD=$(build_directory "$preset")
export LAZARET_TEST_BUILD

# Tests kill their consumers and expect some to fail, so findings go to files, where none can be missed.
reports=$PWD/$LAZARET_TEST_BUILD/reports
rm -rf "$reports" && mkdir "$reports"
export TSAN_OPTIONS="log_path=$reports/tsan:suppressions=$PWD/scripts/tsan.supp"
export ASAN_OPTIONS="log_path=$reports/asan" UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1"

status=0
if (($# == 0)); then
  ctest --preset "$preset" --parallel "$(nproc)" || status=1
  set -- tests/e2e/library tests/e2e/rocketmq/consumer tests/e2e/api
fi
end_to_end -m "not slow and not unsanitized" "$@" || status=1

if compgen -G "$reports/*" >/dev/null; then
  cat "$reports"/*
  die "the sanitizer reported the above; the files are in $reports"
fi
exit "$status"
