# shellcheck shell=bash disable=SC2154
# ./dev embed [COMPILER]: the library as its users build it, with the system's compiler and CMake.
# Only the dependencies come from the toolchain.

compiler=${1:-g++-12}
for tool in "$compiler" cmake make pkg-config; do
  command -v "$tool" >/dev/null || die "$tool is not on PATH; this check uses the system's own"
done

directory=build-embed/$(basename "$compiler")
cmake -S tests/embed -B "$directory" --log-level=WARNING \
  -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$toolchain" -DCMAKE_CXX_COMPILER_LAUNCHER="$toolchain/bin/ccache"
cmake --build "$directory" -j "$(nproc)"
"$directory/service"
