#include <malloc.h>

#include <cstdlib>

#include "cli/program.hpp"

#ifdef LAZARET_JEMALLOC
// conda-forge's jemalloc replaces free() but not this, so Asio would hand it memory from the C library's heap.
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept { return memalign(alignment, size); }
#endif

int main(int argc, char** argv) { return lazaret::cli::run_program({argv + 1, argv + argc}); }
