#pragma once

#include "cases/find.hpp"

// One case as one line of JSON: docs/formats/export.md.

namespace lazaret::cases {

/// Without its newline.
[[nodiscard]] std::string to_archive_line(const Dossier& dossier);

/// The numbers that tie rows together in a store are left at 0.
[[nodiscard]] Result<Dossier> from_archive_line(std::string_view line);

}  // namespace lazaret::cases
