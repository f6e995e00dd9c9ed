// export and import.

#include "cases/archive.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "app/case_views.hpp"
#include "app/files.hpp"
#include "cli/case_options.hpp"
#include "cli/terminal.hpp"

namespace lazaret::cli {
namespace {

Result<> run_export(const app::Context& context, Output& out) {
  const app::Settings& settings = context.settings;
  const std::string path = settings.text("file");
  if (std::error_code ignored; !path.empty() && std::filesystem::exists(path, ignored)) {
    return settings.refuse("file", "it exists, and may be the only copy of purged cases; name a new file");
  }
  LAZARET_ASSIGN(const auto filter, app::filter_of(settings));
  LAZARET_ASSIGN(const auto display, app::display_of(settings));
  LAZARET_ASSIGN(const auto desk, app::open_fresh_desk(context));
  std::unique_ptr<app::DraftFile> file;
  if (!path.empty()) {
    LAZARET_ASSIGN(file, app::DraftFile::create(path + ".part-"));
  }
  const app::WriteText write = [&](std::string_view text) {
    if (!file) print_data(text);
    return file ? file->write(text) : Result<>{};
  };
  LAZARET_ASSIGN(const auto count, settings.has("csv") ? app::export_csv(desk, filter, display, write)
                                                       : cases::export_cases(desk, filter, write));
  if (file) LAZARET_TRY(file->publish(path));
  if (!settings.has("csv") && settings.has("mask")) out.note("An archive is lossless, so nothing in it is masked.");
  out.note(fmt::format("Exported {}.", cases_in_words(count)));
  return {};
}

Result<> run_import(const app::Context& context, Output& out) {
  const std::string path = context.settings.text("file");
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file)
    return fail(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)),
                Error::Kind::not_found);
  LAZARET_ASSIGN(const auto desk, app::open_desk(context));
  LAZARET_ASSIGN(const auto imported, cases::import_cases(desk, file, path == "-" ? "standard input" : path));
  out.object(imported);
  if (!context.execute) out.preview_only();
  return {};
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write cases out as a lossless archive",
          .details =
              "One line of JSON for each case, with its exact bytes, its fixes, its redrives and its audit trail. "
              "`import` reads it back.",
          .options = joined({{{.name = "file",
                               .value = "FILE",
                               .help = "A new file to write [default: standard output]",
                               .flag_only = true},
                              {.name = "csv",
                               .type = Type::flag,
                               .help = "Write a list for a spreadsheet instead, without values",
                               .flag_only = true}},
                             app::filter_options(),
                             app::source_options(),
                             app::display_options()}),
          .examples = {{"Archive before a purge", "export --state closed --file closed.jsonl"},
                       {"A list for the finance team", "export --cause 7c1d --csv --file affected.csv"}},
          .run = run_export};
}

Command import_command() {
  return {.name = "import",
          .summary = "Read an archive into the case store",
          .details = "Takes all of it or none. A case that somebody has worked on in this store is kept as it is.",
          .options = joined({{{.name = "file",
                               .value = "FILE",
                               .help = "What `export` wrote; - is standard input",
                               .required = true,
                               .positional = true}},
                             app::source_options()}),
          .changes_data = true,
          .examples = {{"Move to the team's store",
                        "import cases.jsonl --store postgresql://db/ops --execute --reason 'shared store'"}},
          .run = run_import};
}

}  // namespace lazaret::cli
