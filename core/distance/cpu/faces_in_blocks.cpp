// A strip of tiles goes inwards together, so that each plane is read in order.
//
// The farther a plane lies from a face, the nearer to it is the parabola that lowers that plane
// most. So only every eighth plane looks for its own, and those between try just the parabolas
// between the two that were found. In a thick object that is a small part of the face's depth.

#include "core/distance/cpu/faces_in_blocks.hpp"

#include <atomic>

#include "core/exec/atomics.hpp"
#include "core/exec/blocks.hpp"
#include "core/support/stop.hpp"

#define HWY_TARGET_INCLUDE "core/distance/cpu/faces_in_blocks.cpp"
#include "core/simd/per_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxspan::HWY_NAMESPACE {
namespace {

constexpr Index tile_columns = FaceSquares::tile_columns;
constexpr Index strip_tiles = 64;

/// Some tiles of a band, seen from one face.
template <class T>
class Strip {
 public:
  /// `costs` begins at the steps between the two faces.
  Strip(const SquareBand& band, BandSide side, Range tiles, const T* costs)
      : planes_(band.planes),
        stride_(side == BandSide::top ? -band.columns : band.columns),
        squares_(band.squares.as<T>() + tiles.begin * tile_columns +
                 (side == BandSide::top ? (planes_ - 1) * band.columns : 0)),
        costs_(costs),
        count_(tiles.size() * tile_columns / lanes) {
    for (Index i = 0; i < count_; ++i) open_[i] = i * lanes;
  }

  /// Returns the highest square at the face.
  T measure(Index* depths) {
    const Index columns = count_ * lanes;
    T lowest[strip_tiles * tile_columns];
    std::copy_n(squares_, columns, lowest);
    Index depth_of[most_vectors];
    std::fill_n(depth_of, count_, 1);
    for (Index plane = 1; plane < planes_ && count_ > 0; ++plane) {
      const Vector cost = hn::Set(Tag{}, costs_[plane]);
      const T* const row = squares_ + plane * stride_;
      const T* const ahead = squares_ + std::min(plane + 2, planes_ - 1) * stride_;
      keep_open([&](Index column) HWY_ATTR {
        __builtin_prefetch(ahead + column);
        const Vector old = load(lowest + column);
        const Vector best = hn::Min(old, sum(load(row + column), cost));
        hn::StoreU(best, Tag{}, lowest + column);
        Index& depth = depth_of[column / lanes];
        depth = std::max(depth, (plane + 1) * Index{any_below(best, old)});
        return any_below(cost, best);
      });
    }
    for (Index column = 0; column < columns; column += lanes) {
      Index& depth = depths[column / tile_columns];
      depth = std::max(depth, depth_of[column / lanes]);
    }
    T highest = 0;
    for (Index column = 0; column < columns; ++column) highest = std::max(highest, lowest[column]);
    return highest;
  }

  /// `first` begins at the strip's first tile.
  void lower(const Index* first, const T* face) {
    // For each vector, the parabolas that may still lower it, and all ones in the lanes where.
    Index depth_of[most_vectors];
    T lowered[strip_tiles * tile_columns];
    keep_open([&](Index column) HWY_ATTR {
      const Index* const tile = first + column / tile_columns;
      const auto is_high = hn::Lt(hn::Set(Tag{}, costs_[0]), load(squares_ + column));
      hn::StoreU(hn::VecFromMask(Tag{}, is_high), Tag{}, lowered + column);
      depth_of[column / lanes] = tile[1] - tile[0];
      return tile[1] > tile[0] && !hn::AllFalse(Tag{}, is_high);
    });
    for (Index plane = 0; plane < planes_ && count_ > 0; plane += group) {
      keep_open([&](Index column) HWY_ATTR {
        const T* const parabolas =
            face + first[column / tile_columns] * tile_columns + column % tile_columns;
        Index& depth = depth_of[column / lanes];
        depth = lower_group(plane, squares_ + column, parabolas, depth, lowered + column);
        return depth > 0;
      });
    }
  }

  static constexpr int group = 8;

 private:
  using Tag = hn::CappedTag<T, tile_columns>;
  using Vector = hn::Vec<Tag>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag{}));
  static constexpr Index most_vectors = strip_tiles * tile_columns / lanes;

  static HWY_INLINE Vector load(const T* place) { return hn::LoadU(Tag{}, place); }

  /// Stops at too_far.
  static HWY_INLINE Vector sum(Vector square, Vector cost) {
    if constexpr (sizeof(T) == 2) {
      return hn::SaturatedAdd(square, cost);
    } else {
      return hn::Add(hn::Min(square, hn::Not(cost)), cost);
    }
  }

  static HWY_INLINE bool any_below(Vector a, Vector b) {
    return !hn::AllTrue(Tag{}, hn::Eq(hn::Min(a, b), b));
  }

  /// Calls goes_on(first column) for each vector for which it has always been true.
  template <class Predicate>
  HWY_INLINE void keep_open(const Predicate& goes_on) {
    Index kept = 0;
    for (Index i = 0, count = count_; i < count; ++i) {
      const Index column = open_[kept] = open_[i];
      kept += goes_on(column) ? 1 : 0;
    }
    count_ = kept;
  }

  /// For the planes from `plane` on. Returns how many parabolas may lower those behind them.
  HWY_INLINE Index lower_group(Index plane, T* column, const T* parabolas, Index depth,
                               T* lowered) const {
    const Tag tag;
    const Index last = std::min(plane + group, planes_) - 1;
    Vector best = hn::Set(tag, too_far<T>);
    Vector place = hn::Zero(tag);
    Vector here = hn::Zero(tag);
    for (Index i = 0; i < depth; ++i, here = hn::Add(here, hn::Set(tag, 1))) {
      const Vector offer = sum(load(parabolas + i * tile_columns), hn::Set(tag, costs_[last + i]));
      const Vector least = hn::Min(best, offer);
      place = hn::Max(place, hn::IfThenZeroElse(hn::Eq(least, best), here));
      best = least;
    }
    const T nearest = hn::GetLane(hn::MinOfLanes(tag, hn::Or(place, hn::Not(load(lowered)))));

    Vector between[group - 1];
    for (Vector& squares : between) squares = hn::Set(tag, too_far<T>);
    for (auto i = static_cast<Index>(nearest); i < depth; ++i) {
      const Vector parabola = load(parabolas + i * tile_columns);
      VOXSPAN_UNROLL
      for (int k = 0; k < group - 1; ++k) {
        between[k] = hn::Min(between[k], sum(parabola, hn::Set(tag, costs_[plane + k + i])));
      }
    }
    VOXSPAN_UNROLL
    for (int k = 0; k < group - 1; ++k) {
      if (plane + k >= last) break;
      T* const row = column + (plane + k) * stride_;
      hn::StoreU(hn::Min(between[k], load(row)), tag, row);
    }

    T* const row = column + last * stride_;
    const Vector old = load(row);
    const auto fell = hn::Lt(best, old);
    hn::StoreU(hn::Min(best, old), tag, row);
    hn::StoreU(hn::VecFromMask(tag, fell), tag, lowered);
    const Vector needed = hn::IfThenElseZero(fell, hn::Add(place, hn::Set(tag, 1)));
    return static_cast<Index>(hn::GetLane(hn::MaxOfLanes(tag, needed)));
  }

  Index planes_;
  Index stride_;
  T* squares_;
  const T* costs_;
  /// The first columns of the vectors that are not done yet.
  Index count_;
  Index open_[most_vectors];
};

template <class T>
T measure_strip(const SquareBand& band, BandSide side, Range tiles, const T* costs, Index* depths) {
  return Strip<T>(band, side, tiles, costs).measure(depths + tiles.begin);
}

template <class T>
void lower_strip(const SquareBand& band, BandSide side, Range tiles, const T* costs,
                 const FaceSquares& face) {
  Strip<T>(band, side, tiles, costs)
      .lower(face.first.data() + tiles.begin, reinterpret_cast<const T*>(face.squares.data()));
}

}  // namespace
}  // namespace voxspan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxspan {
namespace {

/// Of the steps from `gap` on: through the band, a group of planes more, and the deepest face.
template <class T>
Buffer<T> costs_from(const Axis& axis, Index gap, Index planes) {
  const Index most_steps = axis.steps_within(too_far<T>);
  Buffer<T> costs(
      static_cast<std::size_t>(planes + HWY_NAMESPACE::Strip<T>::group + most_steps + 1));
  for (Index steps = gap; T & cost : costs) {
    cost = steps <= most_steps ? static_cast<T>(axis.weight * steps * steps) : too_far<T>;
    ++steps;
  }
  return costs;
}

/// Returns the number of whole tiles.
Index for_each_strip(const char* label, const SquareBand& band,
                     const std::function<void(Range)>& work) {
  constexpr Index width = HWY_NAMESPACE::strip_tiles;
  const Index tiles = band.columns / FaceSquares::tile_columns;
  std::atomic<Index> next = 0;
  for_each_block(label, block_count(tiles, 4 * width), [&](Index /*block*/) {
    for (Index first = 0; (first = next.fetch_add(width)) < tiles; stop_point()) {
      work({first, std::min(first + width, tiles)});
    }
  });
  return tiles;
}

}  // namespace

Index measure_face_in_blocks(const SquareBand& band, const Axis& axis, BandSide side, Index* depths,
                             std::uint64_t* highest) {
  return with_square_type(band.squares.type, [&]<class T>(T) {
    const Buffer<T> costs = costs_from<T>(axis, 0, band.planes);
    const auto measure = VOXSPAN_DISPATCH(measure_strip<T>);
    return for_each_strip("voxspan::distance::measure_face", band, [&](Range tiles) {
      atomic_extreme<true>(highest,
                           std::uint64_t{measure(band, side, tiles, costs.data(), depths)});
    });
  });
}

Index lower_to_face_in_blocks(const SquareBand& band, const Axis& axis, BandSide side, Index gap,
                              const FaceSquares& face) {
  return with_square_type(band.squares.type, [&]<class T>(T) {
    const Buffer<T> costs = costs_from<T>(axis, gap, band.planes);
    const auto lower = VOXSPAN_DISPATCH(lower_strip<T>);
    return for_each_strip("voxspan::distance::lower_to_face", band,
                          [&](Range tiles) { lower(band, side, tiles, costs.data(), face); });
  });
}

}  // namespace voxspan
#endif
