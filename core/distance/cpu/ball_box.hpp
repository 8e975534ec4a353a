// Most of a ball need not be painted. A neighbour's ball that is no smaller holds all of it beyond
// the plane in which their spheres meet, and whatever paints that one's voxels gives them at least
// as much. The six neighbours along the axes so leave a box, which is mostly empty, or a cap at the
// wall. Boxes are found a vector at a time, in floats whose rounding can only make them larger.
//
// It follows per_target.hpp, once for each instruction set, so it has no include guard.

HWY_BEFORE_NAMESPACE();
namespace voxspan::HWY_NAMESPACE {

using BoxTag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<BoxTag>;
inline constexpr int box_lanes = static_cast<int>(hn::MaxLanes(BoxTag{}));

HWY_INLINE Floats floats_of(float value) { return hn::Set(BoxTag{}, value); }

/// For each ball, its square, and by how much those before and behind it along each axis exceed
/// that. It is negative where there is none.
template <int count>
struct BallRises {
  alignas(64) float squares[count] = {};
  alignas(64) float rises[3][2][count] = {};
};

/// The squares that the balls are taken from.
template <class T>
struct BallCentres {
  const T* squares;
  Index lengths[3];
  Index strides[3];

  BallCentres(const PerAxis<Axis>& axes, Index planes, const void* data)
      : squares(static_cast<const T*>(data)),
        lengths{planes, axes[1].length, axes[2].length},
        strides{axes[1].length * axes[2].length, axes[2].length, 1} {}

  [[nodiscard]] HWY_INLINE const T* at(Index z, Index y, Index x) const {
    return squares + z * strides[0] + y * strides[1] + x;
  }

  /// To the neighbour on one side, or 0 if there is none.
  [[nodiscard]] HWY_INLINE Index offset(int axis, Index place, int side) const {
    if (side == 0) return place > 0 ? -strides[axis] : 0;
    return place + 1 < lengths[axis] ? strides[axis] : 0;
  }

  template <int count>
  HWY_INLINE void note(const PerAxis<Index>& place, int ball, BallRises<count>& to) const {
    const T* const centre = at(place[0], place[1], place[2]);
    const auto square = static_cast<Index>(*centre);
    to.squares[ball] = static_cast<float>(square);
    for (int a = 0; a < 3; ++a) {
      for (int side = 0; side < 2; ++side) {
        const Index way = offset(a, place[a], side);
        to.rises[a][side][ball] =
            static_cast<float>(static_cast<Index>(centre[way]) - square - (way == 0 ? 1 : 0));
      }
    }
  }
};

/// The steps from each ball's centre, along each axis, that it has to paint itself.
class OwnBoxes {
 public:
  struct Steps {
    Floats first;
    Floats last;
  };

  /// The weights of the axes, as the boxes need them.
  struct Weights {
    float own[3];
    float per_step[3];

    explicit Weights(const PerAxis<Axis>& axes) {
      for (int a = 0; a < 3; ++a) {
        own[a] = static_cast<float>(axes[a].weight);
        per_step[a] = (1 - slack) / (2 * own[a]);
      }
    }
  };

  /// `rise(axis, side)` is as in BallRises.
  template <class Rise>
  HWY_INLINE OwnBoxes(const Weights& weights, Floats squares, const Rise& rise)
      : weights_(weights),
        room_(hn::Sub(hn::Mul(squares, floats_of(1 + slack)), floats_of(0.5F))),
        steps{along(0, rise), along(1, rise), along(2, rise)} {}

  HWY_INLINE void keep_within(int axis, Floats first, Floats last) {
    steps[axis] = {hn::Max(steps[axis].first, first), hn::Min(steps[axis].last, last)};
  }

  /// Cuts off the steps at which a box has left its ball.
  HWY_INLINE void fit_to_balls() {
    const Floats left = hn::Max(room_left(), floats_of(0));
    for (int a = 0; a < 3; ++a) {
      const Floats room = hn::Mul(hn::Add(left, nearest(a)), floats_of(1 / weights_.own[a]));
      const Floats most = hn::Floor(hn::Sqrt(room));
      keep_within(a, hn::Neg(most), most);
    }
  }

  /// Those that hold more of their ball than its centre, which has its square already.
  [[nodiscard]] HWY_INLINE hn::Mask<BoxTag> worth_painting() const {
    Floats narrowest = floats_of(0);
    Floats farthest = floats_of(0);
    for (const Steps& own : steps) {
      narrowest = hn::Min(narrowest, hn::Sub(own.last, own.first));
      farthest = hn::Max(farthest, hn::Max(own.last, hn::Neg(own.first)));
    }
    return hn::And(hn::Ge(narrowest, floats_of(0)),
                   hn::Gt(hn::Min(room_left(), farthest), floats_of(0)));
  }

 private:
  /// More than all rounding errors on any way through this class.
  static constexpr float slack = 0x1p-19F;

  template <class Rise>
  [[nodiscard]] HWY_INLINE Steps along(int axis, const Rise& rise) const {
    return {cut(axis, rise(axis, 0)), hn::Neg(cut(axis, rise(axis, 1)))};
  }

  /// The first step, away from a neighbour, that is not left to it.
  [[nodiscard]] HWY_INLINE Floats cut(int axis, Floats rise) const {
    const Floats way = hn::Mul(hn::Add(rise, floats_of(weights_.own[axis] + 0.5F)),
                               floats_of(weights_.per_step[axis]));
    return hn::IfThenElse(hn::Lt(rise, floats_of(0)), floats_of(-0x1p24F), hn::Floor(way));
  }

  [[nodiscard]] HWY_INLINE Floats nearest(int axis) const {
    const Floats way = hn::Max(hn::Max(steps[axis].first, hn::Neg(steps[axis].last)), floats_of(0));
    return hn::Mul(hn::Mul(way, way), floats_of(weights_.own[axis]));
  }

  [[nodiscard]] HWY_INLINE Floats room_left() const {
    return hn::Sub(room_, hn::Add(hn::Add(nearest(0), nearest(1)), nearest(2)));
  }

  const Weights& weights_;
  /// Lies above the square of the way to each voxel of the ball.
  Floats room_;

 public:
  Steps steps[3];
};

HWY_INLINE Word bits_of(hn::Mask<BoxTag> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(BoxTag{}, mask, bytes);
  return box_lanes > 8 ? Word{bytes[0]} | Word{bytes[1]} << 8U : Word{bytes[0]};
}

}  // namespace voxspan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
