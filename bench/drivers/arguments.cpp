#include "arguments.hpp"

#include <cstdio>

namespace bench {

int run_driver(int argc, char** argv, void (*driver)(const Arguments&)) {
  try {
    driver(Arguments({argv, static_cast<std::size_t>(argc)}));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace bench
