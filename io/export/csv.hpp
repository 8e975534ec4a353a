#pragma once

#include <filesystem>
#include <span>

#include "io/export/batch_entry.hpp"

namespace voxspan::io {

/// Writes the result's table of components, in a few MiB of memory.
void write_csv(const std::filesystem::path& result, const std::filesystem::path& destination,
               int workers);

/// Writes a row for each input: index, input, status ("ok" or "failed") and the summary's scalars.
void write_overview(std::span<const BatchEntry> entries, const std::filesystem::path& destination);

}  // namespace voxspan::io
