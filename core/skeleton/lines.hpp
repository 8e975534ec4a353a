#pragma once

// Chains of voxels as smooth lines. Vectors are along the array's axes, in the voxel size's unit.

#include <cmath>

#include "core/skeleton/point.hpp"
#include "core/volume/metric.hpp"

namespace voxspan::skeleton {

struct Vector : PerAxis<double> {
  friend VOXSPAN_INLINE Vector operator+(const Vector& a, const Vector& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }
  friend VOXSPAN_INLINE Vector operator-(const Vector& a, const Vector& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  }
  friend VOXSPAN_INLINE Vector operator*(const Vector& a, double factor) {
    return {a[0] * factor, a[1] * factor, a[2] * factor};
  }
  friend VOXSPAN_INLINE double norm(const Vector& a) {
    return std::sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
  }
};

/// Turns voxels and squares into lengths.
struct Ruler {
  Metric metric;
  PerAxis<double> voxel_size;

  static Ruler of(const Frame& frame) { return {metric_of(frame), frame.calibration.voxel_size}; }

  [[nodiscard]] VOXSPAN_INLINE Vector in_space(const Voxel& steps) const {
    return {steps[0] * voxel_size[0], steps[1] * voxel_size[1], steps[2] * voxel_size[2]};
  }
  [[nodiscard]] VOXSPAN_INLINE Vector between(const Voxel& from, const Voxel& to) const {
    return in_space(offset_between(from, to));
  }
  [[nodiscard]] VOXSPAN_INLINE double radius(Index square) const { return metric.length(square); }
  [[nodiscard]] VOXSPAN_INLINE double longest_edge() const {
    return metric.edge * metric.longest_edge;
  }
};

/// A voxel of a chain. Those after the first do not wrap.
struct Step {
  Voxel at;
  bool is_anchor;
  Index square;
};

class Line {
 public:
  static constexpr Index room_for_a_step = 2;

  VOXSPAN_INLINE Line(const Ruler& ruler, const Step* steps, Index count, Vector* room)
      : count_(count), edge_(ruler.metric.edge), places_(room), rest_(room + count) {
    for (Index i = 0; i < count; ++i) rest_[i] = ruler.between(steps[0].at, steps[i].at);
  }

  /// Before smoothing. It fades out over twice its length, so that the line neither kinks nor
  /// folds.
  VOXSPAN_INLINE void shift_end(bool at_last, const Vector& shift) {
    const Index last = count_ - 1;
    const double steps = std::fmin(std::ceil(2 * norm(shift) / edge_), static_cast<double>(last));
    for (Index i = 0; static_cast<double>(i) < steps; ++i) {
      Vector& place = rest_[at_last ? last - i : i];
      place = place + shift * (1 - static_cast<double>(i) / steps);
    }
  }

  /// Takes the voxels' steps out of it. Its ends stay. A small loop is smoothed less, or it would
  /// vanish: so many passes shrink a circle by 1%.
  VOXSPAN_INLINE void smooth(bool is_loop = false) {
    const Index for_a_loop = count_ * count_ / 100;
    const Index passes = is_loop && for_a_loop < most_passes ? for_a_loop : most_passes;
    for (Index i = 0; i < count_; ++i) places_[i] = rest_[i];
    blur(places_, passes);
    // That alone would cut the bends short. What it took off, blurred too, gives them back.
    for (Index i = 0; i < count_; ++i) rest_[i] = rest_[i] - places_[i];
    blur(rest_, passes);
    for (Index i = 0; i < count_; ++i) places_[i] = places_[i] + rest_[i];
  }

  // The rest is for after smoothing.

  /// From where the chain's first voxel lies.
  [[nodiscard]] VOXSPAN_INLINE const Vector& operator[](Index step) const { return places_[step]; }

  [[nodiscard]] VOXSPAN_INLINE double length() const {
    double sum = 0;
    for (Index i = 1; i < count_; ++i) sum += norm(places_[i] - places_[i - 1]);
    return sum;
  }

  /// The unit vector out of an end, from the place `baseline` before it. 0 if that is the same.
  [[nodiscard]] VOXSPAN_INLINE Vector outwards(bool at_last, double baseline) const {
    const auto from_end = [&](Index i) { return places_[at_last ? count_ - 1 - i : i]; };
    Vector way{};
    for (Index i = 1; i < count_ && norm(way) < baseline; ++i) way = from_end(0) - from_end(i);
    return norm(way) > 0 ? way * (1 / norm(way)) : way;
  }

 private:
  /// Their kernel has a sigma of 2.8 steps.
  static constexpr Index most_passes = 16;

  VOXSPAN_INLINE void blur(Vector* values, Index passes) const {
    for (Index pass = 0; pass < passes; ++pass) {
      Vector before = values[0];
      Vector own = values[1];
      for (Index i = 1; i + 1 < count_; ++i) {
        const Vector after = values[i + 1];
        values[i] = (before + after) * 0.25 + own * 0.5;
        before = own;
        own = after;
      }
    }
  }

  Index count_;
  double edge_;
  Vector* places_;
  Vector* rest_;
};

}  // namespace voxspan::skeleton
