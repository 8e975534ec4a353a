#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "io/export/batch_entry.hpp"

namespace voxspan::io {

struct ReportResources {
  int workers = 1;
  std::size_t memory = SIZE_MAX;
};

/// Writes one self-contained HTML page. Throws InputError if `result` is not a result.
/// If the input can no longer be read, the page says so in place of its slices.
void write_report(const std::filesystem::path& result, const std::filesystem::path& destination,
                  const ReportResources& resources);

/// Writes a page that plots the headline numbers across the inputs of a batch.
void write_batch_report(std::span<const BatchEntry> entries,
                        const std::filesystem::path& destination);

}  // namespace voxspan::io
