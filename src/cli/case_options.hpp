#pragma once

#include <initializer_list>

#include "app/case_desk.hpp"
#include "cli/commands.hpp"

// What the commands on cases share.

namespace lazaret::cli {

[[nodiscard]] app::OptionTable joined(std::initializer_list<app::OptionTable> tables);

/// `ID...`, `--all` and the filters: how a command that changes cases is told which.
[[nodiscard]] app::OptionTable target_options();

/// Refuses to take every case unless `--all` says so.
[[nodiscard]] Result<cases::Filter> target_of(const app::Settings& settings);

[[nodiscard]] app::Option redrive_window_option();

/// `1 case`, `2 cases`.
[[nodiscard]] std::string cases_in_words(std::int64_t count);

/// Says why nothing was found, and what to try.
[[nodiscard]] Result<> explain_nothing(const cases::Desk& desk, Output& out);

/// The words that select the same cases again.
[[nodiscard]] std::vector<std::string> with_same_target(std::string command, const app::Settings& settings);

}  // namespace lazaret::cli
