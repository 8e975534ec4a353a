#pragma once

#include <cstddef>
#include <vector>

#include "io/input/volume_spec.hpp"
#include "io/report/report.hpp"

namespace voxspan::io::report {

/// Six images of pure noise at this size come to 2.1 MB of the page.
inline constexpr Index max_slice_pixels = 512;

/// The middle plane across one axis of a region.
struct Cut {
  PerAxis<Index> shape{};
  std::size_t axis = 0;

  [[nodiscard]] Index position() const { return shape[axis] / 2; }
  [[nodiscard]] std::size_t down() const { return axis == 0 ? 1 : 0; }
  [[nodiscard]] std::size_t across() const { return axis == 2 ? 1 : 2; }
};

struct Slice {
  Index width = 0;
  /// NaN where data is missing.
  std::vector<double> values;
};

/// Reads evenly spaced voxels of a cut through the region of `spec`. Throws InputError if that is
/// unreadable, of another shape, or stored in pieces that the memory does not hold.
Slice read_slice(VolumeSpec spec, const Cut& cut, const ReportResources& resources);

}  // namespace voxspan::io::report
