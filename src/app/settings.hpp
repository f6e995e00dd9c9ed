#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/option.hpp"
#include "lazaret/error.hpp"
#include "lazaret/record.hpp"

namespace lazaret::app {

/// What was given for one setting, and where: `--delays`, `LAZARET_DELAYS`, `delays at lazaret.toml:7` or `default`.
struct Given {
  std::vector<std::string> values;
  std::string source;
};

using GivenByName = std::map<std::string, Given, std::less<>>;

/// All that one place gives: the flags, the environment or the file.
struct Layer {
  GivenByName options{};
  GivenByName properties{};  ///< For the Kafka client.
};

/// The options of each command, common ones included, by its name.
using Catalog = std::map<std::string_view, OptionTable>;

/// The settings of one command. Every value has been checked against its option, so reading one cannot fail.
/// Asking for a name that is not in the command's table is a bug, and asserts.
class Settings {
 public:
  /// Takes each setting from the first layer that has it, or else from its default.
  [[nodiscard]] static Result<Settings> merge(OptionTable options, const std::vector<Layer>& layers);

  /// Checks that what is required is there, and that nothing contradicts.
  [[nodiscard]] Result<> check() const;

  /// Whether it has a value, be that its default. For a flag: whether it is on.
  [[nodiscard]] bool has(std::string_view name) const;

  /// Empty if it has no value.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& list(std::string_view name) const;

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name) const;
  [[nodiscard]] std::optional<Duration> duration(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> size(std::string_view name) const;
  [[nodiscard]] std::optional<Time> time(std::string_view name) const;

  /// Where it came from, or its flag if it has no value.
  [[nodiscard]] std::string source(std::string_view name) const;

  /// A usage error that says where the setting came from, then `why`.
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view name, std::string_view why) const;

  [[nodiscard]] const OptionTable& options() const { return options_; }
  [[nodiscard]] const GivenByName& properties() const { return given_.properties; }

 private:
  [[nodiscard]] const Given* find(std::string_view name) const;

  OptionTable options_;
  Layer given_;
};

[[nodiscard]] const Option* find_option(const OptionTable& options, std::string_view name);

/// The option of that name, if the table has it and a file or a variable may set it.
[[nodiscard]] const Option* find_stored_option(const OptionTable& options, std::string_view name);

/// Refuses a name from a file or a variable that no command has, or that only a flag may give.
[[nodiscard]] Result<> check_stored_name(const Catalog& catalog, std::string_view name, std::string_view source);

/// The `LAZARET_*` variables among `NAME=value` strings.
[[nodiscard]] Result<Layer> read_environment(const std::vector<std::string_view>& variables, const Catalog& catalog,
                                             std::string_view command);

/// The top-level keys, `[kafka]` and the command's own table of a TOML file. The other tables' names are checked too.
[[nodiscard]] Result<Layer> read_config_file(const std::string& path, const Catalog& catalog, std::string_view command);

/// Flags over the environment over the file that either of them names.
[[nodiscard]] Result<Settings> load_settings(Layer flags, const std::vector<std::string_view>& variables,
                                             const Catalog& catalog, std::string_view command);

}  // namespace lazaret::app
