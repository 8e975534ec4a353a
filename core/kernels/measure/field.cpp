#include <cmath>
#include <limits>

#include "core/kernels/grey.hpp"
#include "core/kernels/measure/summed.hpp"
#include "core/kernels/ordered_bits.hpp"
#include "core/kernels/simd/simd.hpp"

// The deviation is a small difference of large sums, so those are kept to twice a double's digits.

namespace voxspan {
namespace {

/// a * b, and what rounding loses of it (Dekker's product).
KOKKOS_FORCEINLINE_FUNCTION LongSum exact_product(double a, double b) {
  const auto upper_half = [](double value) {
    const double scaled = (0x1p27 + 1) * value;
    return scaled - (scaled - value);
  };
  const double a1 = upper_half(a);
  const double b1 = upper_half(b);
  const double rounded = a * b;
  return {rounded, a1 * b1 - rounded + a1 * (b - b1) + (a - a1) * b1 + (a - a1) * (b - b1)};
}

KOKKOS_FORCEINLINE_FUNCTION void add_product(LongSum& to, const LongSum& a, double b) {
  LongSum product = exact_product(a.rounded, b);
  product.lost += a.lost * b;
  Plainly::add(to, product);
}

struct FieldSums {
  /// Above infinity, so that it wins as the highest.
  static constexpr std::int64_t not_a_number = INT64_MAX;

  LongSum values;
  LongSum squares;
  /// See ordered_bits.
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void fold(const FieldSums& other, Op op) {
    op.add(values, other.values);
    op.add(squares, other.squares);
    op.lower(lowest, other.lowest);
    op.raise(highest, other.highest);
  }
};

template <class T>
struct AddValues {
  Grid grid;
  const T* field;
  bool has_vectors;

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION bool tallied_by_vectors(
      [[maybe_unused]] const T* values, [[maybe_unused]] Word mask,
      [[maybe_unused]] simd::Tally<Number>& tally) const {
#ifndef __CUDA_ARCH__
    if constexpr (std::is_integral_v<T>) {
      if (has_vectors) tally = simd::tally_masked(values, mask);
    }
#endif
    return std::is_integral_v<T> && has_vectors;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(FieldSums& sums, const Patch& patch) const {
    // A patch of small integers adds up exactly. Floats are taken relative to the first.
    constexpr bool exact = std::is_integral_v<T>;
    using Number = std::conditional_t<exact, Index, double>;
    const T* const values = field + patch.place.first_voxel(grid);
    bool unordered = false;
    Number pivot = 0;
    simd::Tally<Number> tally{};
    if (!tallied_by_vectors(values, patch.mask, tally)) {
      const Number first = values[lowest_bit(patch.mask)];
      if (!exact) pivot = first;
      tally = {0, 0, first, first};
      for (Word left = patch.mask; left != 0; left = without_lowest_bit(left)) {
        const Number value = values[lowest_bit(left)];
        Plainly::lower(tally.lowest, value);
        Plainly::raise(tally.highest, value);
        tally.sum += value - pivot;
        tally.squares += (value - pivot) * (value - pivot);
        unordered |= !(value >= tally.lowest);
      }
    }
    const auto [sum, squares, lowest, highest] = tally;

    FieldSums own{{static_cast<double>(sum)},
                  {static_cast<double>(squares)},
                  ordered_bits(static_cast<double>(lowest)),
                  unordered ? FieldSums::not_a_number : ordered_bits(static_cast<double>(highest))};
    if constexpr (!exact) {
      Plainly::add(own.values, exact_product(patch.voxels(), pivot));
      LongSum factor = own.values;
      Plainly::add(factor, LongSum{sum});
      add_product(own.squares, factor, pivot);
    }
    sums.fold(own, Plainly{});
  }
};

class MeasureField final : public Summed<MeasureField, FieldSums> {
 public:
  MeasureField(const Frame& job, std::string name) : Summed(job), name_(std::move(name)) {}

  [[nodiscard]] Bytes reduce(const Subject& subject) const override {
    return with_grey_values(subject.field, [&]<class T>(const T* field) {
      return reduce_patches<FieldSums>(
          "voxspan::measure::field", subject.slab,
          AddValues<T>{subject.slab.grid, field, on_host && simd::can_tally()});
    });
  }

  [[nodiscard]] std::vector<ColumnInfo> columns() const override {
    const auto column = [&](const char* suffix, const std::string& what) {
      return ColumnInfo{name_ + suffix, DataType::float64, "", what + " of the field " + name_};
    };
    return {column("_mean", "Mean"), column("_std", "Standard deviation, dividing by n,"),
            column("_min", "Lowest value"), column("_max", "Highest value"), column("_sum", "Sum")};
  }

  static void write_row(const Geometry& geometry, const FieldSums& sums, Cells cells) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    const auto n = static_cast<double>(geometry.voxels);
    const double lowest = from_ordered_bits(sums.lowest);
    const double highest = from_ordered_bits(sums.highest);
    if (sums.highest == FieldSums::not_a_number) {
      cells << none << none << none << none << none;
    } else if (std::isinf(lowest) || std::isinf(highest)) {
      const double infinite = lowest == -highest ? none : lowest + highest;
      cells << infinite << none << lowest << highest << infinite;
    } else if (lowest == highest) {
      cells << lowest << 0.0 << lowest << highest << n * lowest;
    } else {
      const double sum = sums.values.rounded + sums.values.lost;
      cells << sum / n << deviation(sums, n, sum / n) << lowest << highest << sum;
    }
  }

 private:
  static double deviation(const FieldSums& sums, double n, double mean) {
    LongSum excess = sums.values;
    add_product(excess, {n}, -mean);
    const double rest = excess.rounded + excess.lost;
    LongSum spread = sums.squares;
    add_product(spread, sums.values, -mean);
    const double variance = (spread.rounded + spread.lost - mean * rest - rest * rest / n) / n;
    return variance < 0 ? 0 : std::sqrt(variance);
  }

  std::string name_;
};

}  // namespace

std::unique_ptr<Measurement> measure_field(const Frame& frame, const std::string& name) {
  return std::make_unique<MeasureField>(frame, name);
}

}  // namespace voxspan
