// A thread makes eight neighbouring squares of a line in its registers.

#include <bit>

#include "core/exec/atomics.hpp"
#include "core/exec/launch.hpp"
#include "core/squares/row_targets.hpp"

namespace voxspan {
namespace {

constexpr int block = 8;

/// Holds a square and the cost of a step, added up.
template <class T>
using SumOf = std::conditional_t<sizeof(T) == 2, std::uint32_t, std::uint64_t>;

template <class T>
VOXSPAN_INLINE T lower_of(T a, T b) {
  return a < b ? a : b;
}

template <class T>
struct MeasureRows {
  using Sum = SumOf<T>;
  struct alignas(16) Block {
    T at[block];
  };

  Grid grid;
  const Word* bits;
  Ends ends;
  Sum weight;
  int most_steps;
  std::uint32_t row_blocks;
  bool aligned;
  T* to;

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const auto row = static_cast<std::uint32_t>(thread) / row_blocks;
    const int x = static_cast<int>(static_cast<std::uint32_t>(thread) - row * row_blocks) * block;
    const int count = lower_of(block, grid.width - x);
    const RowTargets targets{grid, bits + Index{row} * grid.row_words, ends};
    const auto own = static_cast<unsigned>(targets.row[x >> 6] >> (x & 63)) & 0xFFU;
    Block squares{};
    if (own != 0) {
      int steps[block];
      int left = x - targets.before(x) - 1;
      int right = targets.from(x + count) - (x + count);
      VOXSPAN_UNROLL
      for (int i = 0; i < block; ++i) steps[i] = left = (own >> i & 1U) != 0 ? left + 1 : 0;
      VOXSPAN_UNROLL
      for (int i = block - 1; i >= 0; --i) {
        if (i < count) right = (own >> i & 1U) != 0 ? right + 1 : 0;
        const int least = lower_of(steps[i], right);
        const auto way = static_cast<Sum>(least);
        squares.at[i] = least > most_steps ? too_far<T> : static_cast<T>(weight * way * way);
      }
    }
    T* const place = to + Index{row} * grid.width + x;
    if (aligned) {
      *reinterpret_cast<Block*>(place) = squares;
      return;
    }
    VOXSPAN_UNROLL
    for (int i = 0; i < block; ++i) {
      if (i < count) place[i] = squares.at[i];
    }
  }
};

/// Tries blocks ever farther to both sides, until the way there alone costs too much.
template <class T>
struct Spread {
  using Sum = SumOf<T>;
  /// Leaves room to add to it.
  static constexpr Sum farthest = sizeof(T) == 8 ? Sum{too_far<T>} / 4 : Sum{too_far<T>};

  const T* from;
  T* to;
  int length;
  Index inner;
  Sum weight;
  Ends ends;
  /// Threads go across 2^shift neighbouring lines, then along them, so that what they share is
  /// still in the cache.
  int shift;
  std::uint32_t line_blocks;
  std::uint32_t bundles;
  std::int32_t* any_too_far;

  VOXSPAN_INLINE void load(const T* line, int first, Sum (&squares)[block]) const {
    if (first >= 0 && first + block <= length) {
      const T* place = line + first * inner;
      VOXSPAN_UNROLL
      for (int i = 0; i < block; ++i, place += inner) squares[i] = lower_of<Sum>(*place, farthest);
      return;
    }
    VOXSPAN_UNROLL
    for (int i = 0; i < block; ++i) {
      int at = first + i;
      if (ends == Ends::other_end) at = (at % length + length) % length;
      const Sum beyond = ends == Ends::targets ? 0 : farthest;
      squares[i] = at >= 0 && at < length ? lower_of<Sum>(line[at * inner], farthest) : beyond;
    }
  }

  /// `others` lie `offset` further along the line than `best`.
  VOXSPAN_INLINE void relax(Sum (&best)[block], const Sum (&others)[block], int offset) const {
    VOXSPAN_UNROLL
    for (int skew = 1 - block; skew < block; ++skew) {
      const auto way = static_cast<Sum>(offset) + static_cast<Sum>(skew);
      const Sum cost = weight * way * way;
      VOXSPAN_UNROLL
      for (int i = 0; i < block; ++i) {
        if (i + skew >= 0 && i + skew < block) best[i] = lower_of(best[i], others[i + skew] + cost);
      }
    }
  }

  template <bool highest>
  static VOXSPAN_INLINE Sum extreme(const Sum (&squares)[block]) {
    Sum found = squares[0];
    VOXSPAN_UNROLL
    for (int i = 1; i < block; ++i) {
      found = (highest ? squares[i] > found : squares[i] < found) ? squares[i] : found;
    }
    return found;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    const auto group = static_cast<std::uint32_t>(thread >> shift);
    const std::uint32_t bundle = group / line_blocks;
    const std::uint32_t outer = bundle / bundles;
    const Index column = (Index{bundle - outer * bundles} << shift) + (thread & ((1 << shift) - 1));
    if (column >= inner) return;
    const int first = static_cast<int>(group - bundle * line_blocks) * block;
    const Index line = Index{outer} * length * inner + column;

    Sum others[block];
    Sum best[block];
    load(from + line, first, others);
    VOXSPAN_UNROLL
    for (int i = 0; i < block; ++i) best[i] = first + i < length ? others[i] : 0;
    if (extreme<true>(best) != 0) relax(best, others, 0);
    Sum worst = extreme<true>(best);
    for (int offset = block; offset - block < length; offset += block) {
      const auto gap = static_cast<Sum>(offset) - (block - 1);
      const Sum least_cost = weight * gap * gap;
      if (least_cost >= worst) break;
      VOXSPAN_UNROLL
      for (int side = -1; side <= 1; side += 2) {
        const int at = first + side * offset;
        if (ends == Ends::nothing && (at < 0 || at >= length)) continue;
        load(from + line, at, others);
        if (extreme<false>(others) + least_cost >= worst) continue;
        relax(best, others, side * offset);
        worst = extreme<true>(best);
      }
    }
    if (worst == farthest && any_too_far != nullptr) atomic_extreme<true>(any_too_far, 1);
    T* place = to + line + first * inner;
    VOXSPAN_UNROLL
    for (int i = 0; i < block; ++i, place += inner) {
      if (first + i >= length) break;
      *place = sizeof(T) == 8 && best[i] == farthest ? too_far<T> : static_cast<T>(best[i]);
    }
  }
};

}  // namespace

void measure_rows_on_device(const Grid& grid, const Word* bits, const Axis& axis, Squares to) {
  const Index row_blocks = divide_up(grid.width, block);
  const bool aligned = grid.width % block == 0 && std::bit_cast<std::uintptr_t>(to.data) % 16 == 0;
  with_square_type(to.type, [&]<class T>(T) {
    for_each_brief<4>("voxspan::distance::rows", grid.rows() * row_blocks,
                      MeasureRows<T>{grid, bits, axis.ends, static_cast<SumOf<T>>(axis.weight),
                                     static_cast<int>(axis.steps_within(too_far<T>)),
                                     static_cast<std::uint32_t>(row_blocks), aligned, to.as<T>()});
  });
}

bool spread_on_device(const Lines& lines, Squares from, Squares to, bool check) {
  const int shift = std::min(8, std::countr_zero(std::bit_ceil(std::uint64_t(lines.inner))));
  const Index line_blocks = divide_up(lines.axis.length, block);
  const Index bundles = divide_up(lines.inner, Index{1} << shift);
  const auto any_too_far = DeviceArray<std::int32_t>::zeros(check ? 1 : 0);
  with_square_type(to.type, [&]<class T>(T) {
    for_each_brief<4>("voxspan::distance::spread", (lines.outer * bundles * line_blocks) << shift,
                      Spread<T>{from.as<T>(), to.as<T>(), static_cast<int>(lines.axis.length),
                                lines.inner, static_cast<SumOf<T>>(lines.axis.weight),
                                lines.axis.ends, shift, static_cast<std::uint32_t>(line_blocks),
                                static_cast<std::uint32_t>(bundles), any_too_far.data()});
  });
  return check && download(any_too_far)[0] != 0;
}

}  // namespace voxspan
