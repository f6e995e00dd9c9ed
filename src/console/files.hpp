#pragma once

#include <span>
#include <string_view>

// The web console, which Vite builds from web/.

namespace lazaret::console {

struct File {
  std::string_view path;
  std::string_view type;  ///< For `Content-Type`.
  std::string_view bytes;
};

/// web/embed.ts writes the definition.
[[nodiscard]] std::span<const File> files();

/// The console finds its own pages, so every path outside `/assets/` gives `/index.html`. A file under `/assets/` is
/// named for its contents, and may be cached for ever. Null if there is no such file.
[[nodiscard]] const File* find(std::string_view path);

}  // namespace lazaret::console
