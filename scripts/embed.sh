# shellcheck shell=bash disable=SC2154
# ./dev embed [COMPILER]: the library as its users build it, with the system's compiler and CMake.
# Only the dependencies come from the toolchain.

compiler=${1:-g++}
for tool in "$compiler" cmake make pkg-config; do
  PATH=$system_path command -v "$tool" >/dev/null || die "$tool is not on PATH; this check uses the system's own"
done
LAZARET_TEST_PATH=$system_path LAZARET_TEST_CXX=$compiler exec pytest tests/e2e/install/test_library.py -k fetched
