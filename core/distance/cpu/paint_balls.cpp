// A small ball is painted faster, a row at a time, than the tiles round it would find it.

#include <atomic>

#include "core/distance/balls.hpp"
#include "core/exec/blocks.hpp"
#include "core/support/stop.hpp"

#define HWY_TARGET_INCLUDE "core/distance/cpu/paint_balls.cpp"
#include "core/simd/per_target.hpp"
// After it.
#include "core/distance/cpu/ball_box.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxspan::HWY_NAMESPACE {
namespace {

/// Paints into the planes `zs` and the rows `ys` of a volume, which no other thread writes to.
/// Places count from the first of the centres.
template <class T>
class BoxPainter {
 public:
  /// `origin` is where the box's first plane begins.
  BoxPainter(const PerAxis<Axis>& axes, const BallCentres<T>& centres, Index limit, Range zs,
             Range ys, T* origin)
      : axes_(axes),
        weights_(axes),
        centres_(centres),
        box_{zs, ys, {0, axes[2].length}},
        origin_(origin) {
    for (std::size_t a = 0; a < 3; ++a) {
      reach_[a] = axes[a].steps_within(static_cast<std::uint64_t>(limit));
    }
    for (Index way = -reach_[2] - lanes; way <= reach_[2] + lanes; ++way) {
      across_.push_back(static_cast<T>(std::abs(way) > reach_[2] ? limit : cost(2, way)));
    }
  }

  /// The balls, as if they lay `shift` further.
  void paint(const SmallBalls* balls, const PerAxis<Index>& shift) {
    const auto near = [&](std::size_t a) {
      return Range{std::max<Index>(box_[a].begin - reach_[a] - shift[a], 0),
                   std::min(box_[a].end + reach_[a] - shift[a], centres_.lengths[a])};
    };
    const auto away = [&](std::size_t a, Index at) {
      at += shift[a];
      return cost(a, std::max({Index{0}, box_[a].begin - at, at + 1 - box_[a].end}));
    };
    const Range zs = near(0);
    const Range ys = near(1);
    const Range xs = near(2);
    const Index row_words = divide_up(axes_[2].length, word_bits);
    int count = 0;
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        const Index least = away(0, z) + away(1, y);
        const T* const squares = centres_.at(z, y, 0);
        const SmallBalls* const row = balls + (z * axes_[1].length + y) * row_words;
        for (Index column = xs.begin / word_bits; column * word_bits < xs.end; ++column) {
          if (row[column].largest <= least) continue;
          for (Word left = row[column].bits; left != 0; left = without_lowest_bit(left)) {
            const Index x = column * word_bits + lowest_bit(left);
            places_[0][count] = static_cast<std::int32_t>(z);
            places_[1][count] = static_cast<std::int32_t>(y);
            places_[2][count] = static_cast<std::int32_t>(x);
            count += static_cast<Index>(squares[x]) > least ? 1 : 0;
          }
          if (count > batch - word_bits) paint_batch(std::exchange(count, 0), shift);
        }
      }
    }
    paint_batch(count, shift);
  }

 private:
  using Tag = hn::CappedTag<T, painted_bytes / sizeof(T)>;
  using Vector = hn::Vec<Tag>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag{}));
  static constexpr int batch = 3 * word_bits;

  /// Steps from a ball's centre.
  struct Steps {
    Index first;
    Index last;

    [[nodiscard]] Index count() const { return last - first + 1; }
    [[nodiscard]] Index nearest() const { return std::max({Index{0}, first, -last}); }
  };

  [[nodiscard]] Index cost(std::size_t axis, Index way) const {
    return axes_[axis].weight * way * way;
  }

  void paint_batch(int count, const PerAxis<Index>& shift) {
    for (int i = 0; i < count; ++i) {
      centres_.note({places_[0][i], places_[1][i], places_[2][i]}, i, noted_);
    }
    Word worth[batch / word_bits] = {};
    for (int i = 0; i < count; i += box_lanes) {
      worth[i / word_bits] |= (find_boxes(i, shift) & first_bits(count - i)) << i % word_bits;
    }
    for (int first = 0; first < count; first += word_bits) {
      for (Word left = worth[first / word_bits]; left != 0; left = without_lowest_bit(left)) {
        paint_ball(first + lowest_bit(left), shift);
      }
    }
  }

  /// For a vector of the batch. Returns a bit for each that is worth painting.
  HWY_INLINE Word find_boxes(int first, const PerAxis<Index>& shift) {
    const hn::RebindToSigned<BoxTag> whole;
    OwnBoxes boxes(weights_, hn::Load(BoxTag{}, noted_.squares + first),
                   [&](int axis, int side)
                       HWY_ATTR { return hn::Load(BoxTag{}, noted_.rises[axis][side] + first); });
    for (int a = 0; a < 3; ++a) {
      // No axis is too long for a float to count its voxels.
      const Floats place = hn::ConvertTo(BoxTag{}, hn::Load(whole, places_[a] + first));
      const auto steps_to = [&](Index to) HWY_ATTR {
        return hn::Sub(floats_of(static_cast<float>(to - shift[a])), place);
      };
      const Floats reach = floats_of(static_cast<float>(reach_[a]));
      boxes.keep_within(a, hn::Max(steps_to(box_[a].begin), hn::Neg(reach)),
                        hn::Min(steps_to(box_[a].end - 1), reach));
    }
    boxes.fit_to_balls();
    for (int a = 0; a < 3; ++a) {
      hn::Store(hn::ConvertTo(whole, boxes.steps[a].first), whole, steps_[a][0] + first);
      hn::Store(hn::ConvertTo(whole, boxes.steps[a].last), whole, steps_[a][1] + first);
    }
    return bits_of(boxes.worth_painting());
  }

  /// Raises the voxels of a vector whose cost `across` is below `left`.
  static HWY_INLINE void raise(T* row, Vector across, Index left, Vector square) {
    const Tag tag;
    const auto offer =
        hn::IfThenElseZero(hn::Lt(across, hn::Set(tag, static_cast<T>(left))), square);
    const auto old = hn::LoadU(tag, row);
    hn::StoreU(hn::IfThenZeroElse(hn::Eq(old, hn::Zero(tag)), hn::Max(old, offer)), tag, row);
  }

  HWY_INLINE void paint_ball(int ball, const PerAxis<Index>& shift) const {
    const auto square =
        static_cast<Index>(*centres_.at(places_[0][ball], places_[1][ball], places_[2][ball]));
    const Steps ks{steps_[0][0][ball], steps_[0][1][ball]};
    const Steps js{steps_[1][0][ball], steps_[1][1][ball]};
    const Steps is{steps_[2][0][ball], steps_[2][1][ball]};
    const Index x = places_[2][ball] + shift[2];
    const Index width = axes_[2].length;
    const Index plane = centres_.strides[0];
    const Index centre_row = (places_[0][ball] + shift[0] - box_[0].begin) * plane +
                             (places_[1][ball] + shift[1]) * width;
    const Index per_plane = axes_[0].weight;
    const Index per_row = axes_[1].weight;
    T* const origin = origin_;
    const Vector value = hn::Set(Tag{}, static_cast<T>(square));
    const Index rows = ks.count() * js.count();
    Index next = is.first;
    do {
      const Index first = std::min(x + next, width - lanes);
      const Vector across = hn::LoadU(Tag{}, across_.data() + reach_[2] + lanes + first - x);
      const Index column = centre_row + first;
      if (rows <= few_rows) {
        // One loop, since the end of each is mispredicted.
        const Index share = shares[js.count()];
        for (Index row = 0; row < rows; ++row) {
          const Index planes = row * share >> 16;
          const Index k = ks.first + planes;
          const Index j = js.first + row - planes * js.count();
          raise(origin + (column + k * plane + j * width), across,
                std::max<Index>(square - per_plane * k * k - per_row * j * j, 0), value);
        }
        continue;
      }
      const Index nearest = cost(2, Steps{next, std::min(next + lanes - 1, is.last)}.nearest());
      const Index middle = std::clamp<Index>(0, js.first, js.last);
      for (Index k = ks.first; k <= ks.last; ++k) {
        const Index in_plane = square - per_plane * k * k;
        // Returns false beyond the ball.
        const auto raise_row = [&](Index j) HWY_ATTR {
          const Index left = in_plane - per_row * j * j;
          if (left <= nearest) return false;
          raise(origin + (column + k * plane + j * width), across, left, value);
          return true;
        };
        if (!raise_row(middle)) continue;
        for (Index j = middle + 1; j <= js.last && raise_row(j);) ++j;
        for (Index j = middle - 1; j >= js.first && raise_row(j);) --j;
      }
    } while ((next += lanes) <= is.last);
  }

  /// A box with no more is painted whole.
  static constexpr Index few_rows = 64;
  /// 2^16 divided by each count, rounded up.
  static constexpr auto shares = [] {
    std::array<std::int32_t, few_rows + 1> all{};
    for (int count = 1; count <= few_rows; ++count) all[count] = (1 << 16) / count + 1;
    return all;
  }();

  PerAxis<Axis> axes_;
  OwnBoxes::Weights weights_;
  BallCentres<T> centres_;
  PerAxis<Range> box_;
  T* origin_;
  PerAxis<Index> reach_{};
  /// The cost of each way along x, from a vector beyond the reach.
  std::vector<T> across_;
  /// The batch: its centres, their neighbours, and the first and last steps of their boxes.
  alignas(64) std::int32_t places_[3][batch] = {};
  BallRises<batch> noted_;
  alignas(64) std::int32_t steps_[3][2][batch] = {};
};

template <class T>
void paint_box(const SmallBalls* balls, const PerAxis<Axis>& axes, Index planes,
               const void* centres, Index limit, Range zs, Range ys, T* origin) {
  BoxPainter<T> painter(axes, {axes, planes, centres}, limit, zs, ys, origin);
  for (Index image = 0; image < 27; ++image) {
    PerAxis<Index> shift{image / 9 - 1, image / 3 % 3 - 1, image % 3 - 1};
    bool exists = true;
    for (std::size_t a = 0; a < 3; ++a) {
      exists &= shift[a] == 0 || axes[a].ends == Ends::other_end;
      shift[a] *= axes[a].length;
    }
    if (exists) painter.paint(balls, shift);
  }
}

}  // namespace
}  // namespace voxspan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxspan {

void Balls::paint_small(Range planes, Squares squares) const {
  with_square_type(squares.type, [&]<class T>(T) {
    const Index height = axes_[1].length;
    // A ball is looked at by each box that it reaches, so boxes are as large as share out evenly.
    const Index boxes = 8 * (block_count(planes.size() * height, 1024) - 1) + 1;
    const Index layers = std::min(divide_up(planes.size(), 32), boxes);
    const Index bands = std::min(divide_up(boxes, layers), divide_up(height, 8));
    const auto paint = VOXSPAN_DISPATCH(paint_box<T>);
    std::atomic<Index> next = 0;
    for_each_block("voxspan::thickness::paint", block_count(layers * bands, 1), [&](Index) {
      for (Index box = next++; box < layers * bands; box = next++) {
        stop_point();
        const Range own = even_share(planes.size(), layers, box / bands);
        const Index first = planes.begin - planes_.begin;
        paint(small_.data(), axes_, planes_.size(), centres_, painted_,
              {first + own.begin, first + own.end}, even_share(height, bands, box % bands),
              squares.as<T>() + own.begin * height * axes_[2].length);
      }
    });
  });
}

}  // namespace voxspan
#endif
