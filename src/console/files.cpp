#include "console/files.hpp"

#include <algorithm>

namespace lazaret::console {

const File* find(std::string_view path) {
  const auto all = files();
  const auto found = std::ranges::find(all, path.starts_with("/assets/") ? path : "/index.html", &File::path);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace lazaret::console
