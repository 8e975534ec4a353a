#pragma once

#include <filesystem>
#include <span>

#include "io/export/batch_entry.hpp"

namespace voxspan::io {

/// Describes `result` for ParaView and VisIt, and adds to it the points that they need. The
/// description will lie beside the result, and refers to it by the file name of `final_result`, so
/// `result` may still have a temporary name.
void write_xdmf(const std::filesystem::path& result, const std::filesystem::path& final_result,
                const std::filesystem::path& destination);

/// Describes a batch as a time series, with paths relative to the folder of `destination`.
void write_xdmf_series(std::span<const BatchEntry> entries,
                       const std::filesystem::path& destination);

}  // namespace voxspan::io
