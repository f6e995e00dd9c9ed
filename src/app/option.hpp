#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace lazaret::app {

enum class Type : std::uint8_t {
  text,
  flag,       ///< Takes no value on the command line; `true` or `false` elsewhere.
  choice,     ///< One of the words in `Option::value`, which separates them with `|`.
  path,       ///< In a file, relative to that file. A URL is left alone.
  integer,    ///< Zero or more.
  count,      ///< One or more.
  partition,  ///< A number, or a RocketMQ queue: `broker-a:2`. Read it as an integer.
  number,     ///< Above zero; may have a fraction.
  duration,   ///< `250ms`, `1h30m`
  size,       ///< `64MiB`
  time,       ///< `2026-03-01T08:00Z`, a date, or a duration before now.
};

enum class Repeat : std::uint8_t {
  no,
  yes,     ///< The flag may be repeated. A file takes an array, and a variable one value a line.
  commas,  ///< As `yes`, and commas separate values too.
};

/// One setting. It is `--name` on the command line, `LAZARET_NAME` in the environment and `name` in the TOML file.
struct Option {
  std::string_view name;
  Type type = Type::text;
  std::string_view value{};  ///< What help calls the value. Empty: the name of the type.
  std::string_view help{};
  std::string_view fallback{};  ///< The default, spelled as a user would.
  Repeat repeat = Repeat::no;
  char letter = 0;  ///< The short flag.
  bool required = false;
  bool positional = false;      ///< Given without a flag, and so on the command line only. A repeated one comes last.
  bool flag_only = false;       ///< Describes one invocation, so that a file or a variable must never supply it.
  bool secret = false;          ///< Never printed.
  std::string_view excludes{};  ///< Options that contradict this one, separated by `|`.
  std::string_view needs{};     ///< An option without which this one means nothing.
};

using OptionTable = std::vector<Option>;

/// The options of every command.
[[nodiscard]] const OptionTable& common_options();

/// `--execute` and `--reason`, for a command that changes data.
[[nodiscard]] const OptionTable& change_options();

}  // namespace lazaret::app
