// Finds the balls whose neighbours leave them anything to paint, a word of voxels at a time.

#include <atomic>

#include "core/distance/balls.hpp"
#include "core/exec/blocks.hpp"
#include "core/support/stop.hpp"

#define HWY_TARGET_INCLUDE "core/distance/cpu/choose_balls.cpp"
#include "core/simd/per_target.hpp"
// After it.
#include "core/distance/cpu/ball_box.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxspan::HWY_NAMESPACE {
namespace {

template <class T>
class BallChooser {
 public:
  BallChooser(const PerAxis<Axis>& axes, const Grid& grid, const void* squares, Index trivial)
      : centres_(axes, grid.planes, squares), weights_(axes), trivial_(trivial) {}

  /// Of the voxels from `x` on.
  Word in_word(Index z, Index y, Index x) {
    const Index width = centres_.lengths[2];
    const T* const row = centres_.at(z, y, 0);
    const Index ways[3][2] = {{centres_.offset(0, z, 0), centres_.offset(0, z, 1)},
                              {centres_.offset(1, y, 0), centres_.offset(1, y, 1)},
                              {-1, 1}};
    Word bits = 0;
    for (Index first = x; first < std::min(x + word_bits, width); first += box_lanes) {
      // What lies beyond a row's ends is the next row, so only the array's ends are out of bounds.
      const T* const own = row + first;
      const bool is_whole = first + box_lanes <= width && own != centres_.squares &&
                            own + box_lanes != centres_.at(centres_.lengths[0], 0, 0);
      bits |= (is_whole ? in_vector(own, ways, first) : one_by_one(z, y, first)) << (first - x);
    }
    return bits;
  }

 private:
  /// Has the sign of the exact difference.
  static HWY_INLINE Floats difference(const T* from, const T* less) {
    if constexpr (sizeof(T) == 2) {
      const hn::Rebind<std::int32_t, BoxTag> wide;
      const hn::Rebind<T, BoxTag> narrow;
      return hn::ConvertTo(BoxTag{}, hn::Sub(hn::PromoteTo(wide, hn::LoadU(narrow, from)),
                                             hn::PromoteTo(wide, hn::LoadU(narrow, less))));
    } else {
      float lanes[box_lanes];
      for (int i = 0; i < box_lanes; ++i) {
        lanes[i] = static_cast<float>(static_cast<Index>(from[i]) - static_cast<Index>(less[i]));
      }
      return hn::LoadU(BoxTag{}, lanes);
    }
  }

  HWY_INLINE Word in_vector(const T* own, const Index (&ways)[3][2], Index x) const {
    static constexpr T zeros[box_lanes] = {};
    const Floats squares = difference(own, zeros);
    const auto is_ball = beyond_centre(squares);
    if (hn::AllFalse(BoxTag{}, is_ball)) return 0;
    const OwnBoxes boxes(weights_, squares, [&](int axis, int side) HWY_ATTR {
      if (ways[axis][side] == 0) return floats_of(-1);
      const Floats rise = difference(own + ways[axis][side], own);
      if (axis != 2) return rise;
      const Index end = side == 0 ? -x : centres_.lengths[2] - 1 - x;
      const auto is_end = hn::Eq(hn::Iota(BoxTag{}, 0), floats_of(static_cast<float>(end)));
      return hn::IfThenElse(is_end, floats_of(-1), rise);
    });
    return bits_of(hn::And(is_ball, boxes.worth_painting()));
  }

  Word one_by_one(Index z, Index y, Index x) {
    const auto count = static_cast<int>(std::min<Index>(box_lanes, centres_.lengths[2] - x));
    for (int i = 0; i < count; ++i) centres_.note({z, y, x + i}, i, noted_);
    const Floats squares = hn::Load(BoxTag{}, noted_.squares);
    const OwnBoxes boxes(weights_, squares, [&](int axis, int side) HWY_ATTR {
      return hn::Load(BoxTag{}, noted_.rises[axis][side]);
    });
    return bits_of(hn::And(beyond_centre(squares), boxes.worth_painting())) & first_bits(count);
  }

  /// `trivial_` is a weight of at most 2^20, which a float holds.
  [[nodiscard]] HWY_INLINE hn::Mask<BoxTag> beyond_centre(Floats squares) const {
    return hn::Gt(squares, floats_of(static_cast<float>(trivial_)));
  }

  BallCentres<T> centres_;
  OwnBoxes::Weights weights_;
  Index trivial_;
  BallRises<box_lanes> noted_;
};

/// For the voxels of one row of bricks. Returns the largest square up to `limit`.
template <class T>
Index choose_in_bricks(const PerAxis<Axis>& axes, const Grid& grid, const T* squares, Index limit,
                       Range zs, Range ys, SmallBalls* small, Word* bricks) {
  constexpr Index brick = BallTree::brick;
  BallChooser<T> chooser(axes, grid, squares, std::ranges::min(axes, {}, &Axis::weight).weight);
  std::fill_n(bricks, divide_up(grid.width, brick), 0);
  Index largest = 0;
  for (Index z = zs.begin; z < zs.end; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const Index row = z * grid.height + y;
      for (Index column = 0; column < grid.row_words; ++column) {
        SmallBalls own{chooser.in_word(z, y, column * word_bits), 0};
        for (Word left = own.bits; left != 0; left = without_lowest_bit(left)) {
          const Index x = column * word_bits + lowest_bit(left);
          const auto square = static_cast<Index>(squares[row * grid.width + x]);
          if (square <= limit) {
            own.largest = std::max(own.largest, square);
            continue;
          }
          own.bits ^= Word{1} << lowest_bit(left);
          bricks[x / brick] |= Word{1} << ((z % brick * brick + y % brick) * brick + x % brick);
        }
        small[row * grid.row_words + column] = own;
        largest = std::max(largest, own.largest);
      }
    }
  }
  return largest;
}

}  // namespace
}  // namespace voxspan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxspan {

void Balls::choose_in_blocks(const Grid& grid, Dense squares, Index limit, Word* bricks) {
  small_ = DeviceArray<SmallBalls>(grid.words());
  const Index rows = Index{tree_.bricks[0]} * tree_.bricks[1];
  std::vector<Index> largest(static_cast<std::size_t>(block_count(rows, 16)));
  std::atomic<Index> next = 0;
  const auto voxels_of = [](Index brick, Index length) {
    return Range{brick * BallTree::brick, std::min((brick + 1) * BallTree::brick, length)};
  };
  with_square_type(squares.type, [&]<class T>(T) {
    const auto choose = VOXSPAN_DISPATCH(choose_in_bricks<T>);
    for_each_block("voxspan::thickness::choose", std::ssize(largest), [&](Index block) {
      constexpr Index batch = 16;
      Index own = 0;
      for (Index first = 0; (first = next.fetch_add(batch)) < rows; stop_point()) {
        for (Index row = first; row < std::min(first + batch, rows); ++row) {
          own = std::max(own, choose(axes_, grid, static_cast<const T*>(squares.data), limit,
                                     voxels_of(row / tree_.bricks[1], grid.planes),
                                     voxels_of(row % tree_.bricks[1], grid.height), small_.data(),
                                     bricks + row * tree_.bricks[2]));
        }
      }
      largest[static_cast<std::size_t>(block)] = own;
    });
  });
  painted_ = std::ranges::max(largest);
}

}  // namespace voxspan
#endif
