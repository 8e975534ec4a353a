#pragma once

#include <filesystem>
#include <string>

#include "core/base/result_sink.hpp"
#include "io/export/result_file.hpp"

namespace voxspan::io {

/// Where the result's grid lies in space.
struct GridPlacement {
  explicit GridPlacement(const ResultFile& result);

  /// Of the first voxel of the region.
  PerAxis<double> corner{};
  PerAxis<double> voxel_size{};
  PerAxis<Index> shape{};
};

inline constexpr const char* xdmf_points = "xdmf/points";
inline constexpr const char* xdmf_vertices = "xdmf/vertices";

/// Whether XDMF readers take the column as /components has it.
inline bool xdmf_reads(const ColumnInfo& column) {
  return column.type != DataType::boolean && column.type != DataType::float16;
}

/// Where `add_xdmf_points` puts its copy of a column that they do not take, and in which type.
inline std::string xdmf_copy_of(const ColumnInfo& column) { return "xdmf/" + column.name; }
inline DataType xdmf_type_of(DataType type) {
  if (type == DataType::boolean) return DataType::uint8;
  return type == DataType::float16 ? DataType::float32 : type;
}

/// Adds /xdmf to a result: the components as points in space. XDMF can state such arithmetic, but
/// its readers do not agree on how.
void add_xdmf_points(const std::filesystem::path& result);

}  // namespace voxspan::io
