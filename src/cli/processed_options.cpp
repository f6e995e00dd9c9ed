#include "cli/processed_options.hpp"

#include <fmt/format.h>

#include "app/files.hpp"
#include "core/try.hpp"

namespace lazaret::cli {

app::OptionTable processed_options() {
  return {{.name = "processed",
           .value = "FILE",
           .help = "Processed business keys: one a line, or a CSV",
           .flag_only = true,
           .excludes = "query"},
          {.name = "column",
           .value = "NAME",
           .help = "The CSV's column that holds them",
           .flag_only = true,
           .needs = "processed"},
          {.name = "database",
           .type = app::Type::path,
           .value = "PATH|URL",
           .help = "Your SQLite file or PostgreSQL URL, for --query"},
          {.name = "query",
           .value = "SQL",
           .help = "A query whose one column is processed business keys",
           .flag_only = true,
           .needs = "database"}};
}

Result<std::optional<cases::ProcessedKeys>> processed_of(const app::Settings& settings) {
  if (settings.has("query")) return cases::processed_in_database(settings.text("database"), settings.text("query"));
  if (!settings.has("processed")) return std::nullopt;
  LAZARET_ASSIGN(const auto text, app::read_input(settings.text("processed")));
  auto keys = cases::processed_in_csv(text, settings.text("column"));
  if (!keys)
    return fail(fmt::format("cannot read {}: {}", settings.text("processed"), keys.error().message), keys.error().kind);
  return keys;
}

}  // namespace lazaret::cli
