#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name or its family, and listed in commands.cpp.

namespace lazaret::cli {

// Consume.
[[nodiscard]] Command run_command();
[[nodiscard]] Command waiting_command();
[[nodiscard]] Command skip_command();

// Watch.
[[nodiscard]] Command lag_command();
[[nodiscard]] Command isolate_command();
[[nodiscard]] Command trace_command();
[[nodiscard]] Command reconcile_command();
[[nodiscard]] Command doctor_command();
[[nodiscard]] Command serve_command();
[[nodiscard]] Command tokens_command();

// Find.
[[nodiscard]] Command causes_command();
[[nodiscard]] Command cases_command();
[[nodiscard]] Command show_command();
[[nodiscard]] Command collect_command();
[[nodiscard]] Command audit_command();
[[nodiscard]] Command export_command();

// Repair.
[[nodiscard]] Command fix_command();
[[nodiscard]] Command redrive_command();
[[nodiscard]] Command plans_command();
[[nodiscard]] Command verify_command();
[[nodiscard]] Command discard_command();
[[nodiscard]] Command close_command();
[[nodiscard]] Command purge_command();
[[nodiscard]] Command import_command();
[[nodiscard]] Command take_over_command();

// Set up.
[[nodiscard]] Command completion_command();

}  // namespace lazaret::cli
