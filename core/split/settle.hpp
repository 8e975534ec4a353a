#pragma once

// Joins basins into regions.
//
// The rule takes the saddles from the highest down. But a peak that is too low to hold out at one
// saddle is too low at all higher ones, so each region can look at its own highest saddle, and
// cross it if its own peak fails there. Once none does, the regions are the rule's, in any order.

#include "core/split/saddles.hpp"
#include "core/support/float_bits.hpp"
#include "core/volume/metric.hpp"

namespace voxspan::split {

/// The name of a seed's region is this plus its number, which must be less. Keys lie below it.
inline constexpr Key first_seed_name = Key{1} << 62U;

/// A value's height among unsigned integers of its width. They ascend alike, both zeros have the
/// same, and infinity has the largest. None is 0.
template <class Bits, class Real>
VOXSPAN_INLINE Bits height_of(Real value) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto bits = same_bits<Bits>(value + 0);
  const Bits finite = (bits & sign) != 0 ? ~bits : bits | sign;
  return value == static_cast<Real>(HUGE_VAL) ? ~Bits{0} : finite;
}

template <class Real, class Bits>
VOXSPAN_INLINE double value_at(Bits height) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  if (height == ~Bits{0}) return HUGE_VAL;
  return same_bits<Real>((height & sign) != 0 ? height ^ sign : ~height);
}

struct NeckRule {
  /// What a peak's height is. See heights.hpp.
  enum class Heights { squares, floats, doubles, marks };

  Metric metric;
  /// In edges, or in grey values.
  double depth = 1;
  double neck = 1;
  Heights heights = Heights::squares;

  [[nodiscard]] VOXSPAN_INLINE bool holds_out(Height peak, Height saddle) const {
    if (heights == Heights::marks) return peak != 0;
    if (peak <= saddle) return false;  // Which covers infinite heights.
    if (heights != Heights::squares) return grey_at(peak) > grey_at(saddle) + depth;
    const double r = metric.in_edges(static_cast<Index>(peak));
    const double n = metric.in_edges(static_cast<Index>(saddle));
    return r > n + depth && n <= neck * r;
  }

  [[nodiscard]] VOXSPAN_INLINE double grey_at(Height height) const {
    return heights == Heights::floats ? value_at<float>(static_cast<std::uint32_t>(height))
                                      : value_at<double>(height);
  }

  /// Regions with seeds of one number get one name, and so join where they touch.
  [[nodiscard]] VOXSPAN_INLINE Key name_of(Key root, Height peak) const {
    return heights == Heights::marks && peak > 1 ? first_seed_name + static_cast<Key>(peak - 1)
                                                 : root;
  }
};

/// Why a region crosses no saddle. An `open` one goes on beyond a seam, and has to wait until all
/// its saddles are known. A `persistent` one has held out at its highest, and so will at all.
using State = std::uint8_t;
inline constexpr State open_below = 1;
inline constexpr State open_above = 2;
inline constexpr State open = open_below | open_above;
inline constexpr State persistent = 4;

/// For each basin: the one that stands for its region and, if that is itself, the region's highest
/// peak and its state.
struct Regions {
  DeviceArray<Id> roots;
  DeviceArray<Height> heights;
  DeviceArray<State> states;

  static Regions one_for_each(DeviceArray<Height> heights);
};

/// A region with a state keeps its root. Leaves at the front of `saddles` those at which an open
/// region has yet to decide, and returns their number.
Index settle(Regions& regions, DeviceArray<Saddle>& saddles, const NeckRule& rule);

/// Its last step, for `count` saddles between regions of which one is open. `to` may overlap them.
Index keep_deciding(const Regions& regions, const Saddle* saddles, Index count,
                    const NeckRule& rule, Saddle* to);

}  // namespace voxspan::split
