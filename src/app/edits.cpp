#include "app/edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "app/files.hpp"
#include "app/text.hpp"
#include "format/bytes.hpp"
#include "format/json_spans.hpp"
#include "handlers/pipe_through.hpp"

namespace lazaret::app {
namespace {

using cases::Blob;
using cases::FullCase;

/// Editors and jq end their JSON with a newline that nobody meant. Other bytes are left exactly as they are.
std::string without_added_space(const std::string& output, std::string_view input) {
  return format::check_json(output) && !input.ends_with('\n') ? std::string(format::json_root(output)) : output;
}

Result<cases::Edit> splices_of(const Settings& settings) {
  std::vector<format::JsonEdit> edits;
  for (const auto& [option, parse] :
       {std::pair("set", &format::JsonEdit::set), std::pair("remove", &format::JsonEdit::remove)}) {
    for (const auto& text : settings.list(option)) {
      auto edit = parse(text);
      if (!edit) return settings.refuse(option, edit.error().message);
      edits.push_back(*std::move(edit));
    }
  }
  return cases::splice_json(std::move(edits));
}

std::string without_bom(std::string value) {
  // Windows writes a byte order mark, which most JSON decoders refuse.
  if (value.starts_with(format::kByteOrderMark) && format::check_json(value))
    value.erase(0, format::kByteOrderMark.size());
  return value;
}

Result<Blob> edit_by_hand(const FullCase& item) {
  const std::string value = item.value().value_or("");
  std::error_code ignored;
  LAZARET_ASSIGN(const auto file, DraftFile::create(std::filesystem::temp_directory_path(ignored) / "lazaret-",
                                                    value.starts_with('{') ? ".json" : ""));
  LAZARET_TRY(file->write(value));
  LAZARET_TRY(file->sync());
  const auto command = "${VISUAL:-${EDITOR:-vi}} " + shell_word(file->path());
  // The person's own editor needs the terminal, and may have arguments.
  // NOLINTNEXTLINE(bugprone-command-processor)
  if (std::system(command.c_str()) != 0) return fail("the editor failed; set EDITOR to another");
  LAZARET_ASSIGN(auto edited, read_input(file->path()));
  if (edited == value || edited == value + "\n") return item.value();
  return without_added_space(edited, value);
}

Result<Blob> transform_one(const std::string& command, const FullCase& item) {
  if (!item.value()) return fail("its value is null, which a command cannot be given");
  LAZARET_ASSIGN(auto output, handlers::pipe_through(command, *item.value()));
  if (output.empty()) return fail("the command printed nothing; for an empty value, use --value ''");
  return without_added_space(output, *item.value());
}

/// One process for a page of cases, not one for each.
Result<std::vector<Result<Blob>>> transform_lines(const std::string& command, std::span<const FullCase> page) {
  const auto is_line = [](const FullCase& item) {
    return item.value() && !item.value()->empty() && !item.value()->contains('\n');
  };
  std::string input;
  for (const FullCase& item : page | std::views::filter(is_line)) input.append(*item.value()) += '\n';
  LAZARET_ASSIGN(std::string output, handlers::pipe_through(command, input));
  if (!output.empty() && !output.ends_with('\n')) output += '\n';
  if (const auto given = std::ranges::count(input, '\n'), got = std::ranges::count(output, '\n'); given != got) {
    return fail(fmt::format(
        "`{}` was given {} lines and printed {}; with --lines it must print one for each, in order (jq needs -c)",
        command, given, got));
  }
  std::vector<Result<Blob>> values;
  std::size_t at = 0;
  for (const FullCase& item : page) {
    if (!is_line(item)) {
      values.emplace_back(fail("its value is not one line; fix it without --lines"));
      continue;
    }
    const std::size_t end = output.find('\n', at);
    values.emplace_back(output.substr(at, end - at));
    at = end + 1;
  }
  return values;
}

}  // namespace

cases::Edit replacement(Blob value, const Log& log) {
  const auto root = format::json_root(Bytes(value).value_or(""));
  if (const auto valid = format::check_json(root);
      !valid && (root.find_first_of("{[") == 0 || root.starts_with("\xFF\xFE"))) {
    log(LogLevel::warning, "the new value is not valid JSON in UTF-8: " + valid.error().message);
  }
  std::string how = value ? "replace the value" : "make the value null";
  return cases::edit_each(std::move(how), [value = std::move(value)](const FullCase&) { return value; });
}

OptionTable edit_options() {
  OptionTable options{
      {.name = "set",
       .value = "/POINTER=JSON",
       .help = "Set a field of a JSON value, leaving every other byte alone",
       .repeat = Repeat::yes},
      {.name = "remove", .value = "/POINTER", .help = "Remove a field, after any --set", .repeat = Repeat::yes},
      {.name = "value", .help = "Replace the value with this text. '' is the empty value"},
      {.name = "value-file", .value = "FILE", .help = "Replace it with a file's bytes; - is standard input"},
      {.name = "null", .type = Type::flag, .help = "Replace it with null, which is a tombstone"},
      {.name = "edit", .type = Type::flag, .help = "Open one case's value in $EDITOR"},
      {.name = "transform",
       .value = "CMD",
       .help = "Replace it with what this command prints, given it on standard input"},
      {.name = "lines",
       .type = Type::flag,
       .help = "Give --transform many values at once, one a line",
       .needs = "transform"},
      {.name = "revert", .type = Type::flag, .help = "Go back to the original value"},
  };
  for (Option& option : options) option.flag_only = true;
  return options;
}

Result<cases::Edit> edit_of(const Settings& settings, const Log& log) {
  const bool splices = settings.has("set") || settings.has("remove");
  const auto others = std::ranges::count_if(std::array{"value", "value-file", "null", "edit", "transform", "revert"},
                                            [&](const char* name) { return settings.has(name); });
  if (others + (splices ? 1 : 0) != 1) {
    return fail(
        "give one kind of change: --set and --remove, --value, --value-file, --null, --edit, --transform or --revert",
        Error::Kind::usage);
  }
  if (splices) return splices_of(settings);
  if (settings.has("null")) return replacement(std::nullopt, log);
  if (settings.has("value")) return replacement(without_bom(settings.text("value")), log);
  if (settings.has("value-file")) {
    return read_input(settings.text("value-file")).transform([&](std::string bytes) {
      return replacement(without_bom(std::move(bytes)), log);
    });
  }
  if (settings.has("edit")) return cases::edit_each("edit by hand", edit_by_hand);
  if (settings.has("revert"))
    return cases::edit_each("revert to the original", [](const FullCase& item) { return item.body.value; });

  // Only the program's name is kept, because its arguments may hold values or credentials.
  const std::string command = settings.text("transform");
  const auto program = command.substr(0, command.find_first_of(" ="));
  auto how = "transform with " + program;
  if (!settings.has("lines")) return cases::edit_each(std::move(how), std::bind_front(transform_one, command));
  return cases::Edit{.how = std::move(how), .apply = std::bind_front(transform_lines, command)};
}

}  // namespace lazaret::app
