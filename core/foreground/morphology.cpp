#include "core/foreground/morphology.hpp"

#include <algorithm>
#include <cmath>

#include "core/foreground/dilation.hpp"
#include "core/foreground/far_dilation.hpp"
#include "core/squares/axes.hpp"
#include "core/volume/halo.hpp"

namespace voxspan {
namespace {

/// The voxels within a radius of a centre, as far as they can matter in this volume.
class DigitalBall {
 public:
  /// Closing dilates twice, and the first time also beyond the border.
  DigitalBall(const Frame& frame, double radius, bool closes)
      : metric_(metric_of(frame)),
        square_(static_cast<Index>(radius * radius * Metric::squared_edge) / metric_.common),
        axes_(axes_of(frame, false)) {
    PerAxis<Index> margins{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Index length = frame.shape.lengths()[axis];
      const Index open = closes && length > 1 ? INT64_MAX : length - 1;
      extent_[axis] = std::min(steps(axis, square_), frame.periodic[axis] ? length / 2 : open);
      margins[axis] = (closes ? 2 : 1) * extent_[axis];
      if (closes && !frame.periodic[axis]) axes_[axis].length += 2 * extent_[axis];
    }
    padding_.emplace(frame.shape, margins);
  }

  [[nodiscard]] const PerAxis<Index>& extent() const { return extent_; }
  [[nodiscard]] const Padding& padding() const { return *padding_; }

  /// About pi z y rows, and a pass over the words for each step along x.
  [[nodiscard]] bool is_far() const {
    return 3 * (extent_[0] + 1) * (extent_[1] + 1) + 16 * extent_[2] > most_loads_for_a_ball;
  }

  [[nodiscard]] FarBall far() const { return {axes_, square_, extent_[0]}; }

  [[nodiscard]] BallRows rows() const {
    std::vector<std::vector<Index>> by_half_width(static_cast<std::size_t>(extent_[2]) + 1);
    for (Index z = -extent_[0]; z <= extent_[0]; ++z) {
      const Index in_plane = square_ - metric_.weights[0] * z * z;
      const Index reach = std::min(steps(1, in_plane), extent_[1]);
      for (Index y = -reach; y <= reach; ++y) {
        const Index half = std::min(steps(2, in_plane - metric_.weights[1] * y * y), extent_[2]);
        by_half_width[static_cast<std::size_t>(half)].push_back(z * padding_->plane_words +
                                                                y * padding_->row_words);
      }
    }
    BallRows ball{extent_, {}, {}};
    Buffer<Index> offsets;
    int spread = 0;
    for (std::size_t half = by_half_width.size(); half-- > 0; ++spread) {
      const std::vector<Index>& level = by_half_width[half];
      if (level.empty() && half > 0 && spread < word_bits - 1) continue;
      const Index first = std::ssize(offsets);
      offsets.resize(offsets.size() + level.size());
      std::ranges::copy(level, offsets.begin() + first);
      ball.levels.push_back({std::exchange(spread, 0), {first, std::ssize(offsets)}});
    }
    ball.offsets = DeviceArray<Index>::copy_of(offsets);
    return ball;
  }

 private:
  /// The most along one axis whose square stays within `square`.
  [[nodiscard]] Index steps(std::size_t axis, Index square) const {
    const Index most = square / metric_.weights[axis];
    return first_where({0, Index{1} << 30U}, [&](Index n) { return (n + 1) * (n + 1) > most; });
  }

  Metric metric_;
  Index square_;
  PerAxis<Axis> axes_;
  PerAxis<Index> extent_{};
  std::optional<Padding> padding_;
};

/// Makes the bits of some planes from those of the planes round them.
class BallSweep {
 public:
  BallSweep(RankContext& context, StoredBits& seeds, const DigitalBall& ball, Morphology operation)
      : context_(context),
        ball_(ball),
        closes_(operation == Morphology::close),
        inverts_(operation != Morphology::dilate),
        halo_(context, seeds.words(), ball.padding().margin_z) {
    if (!ball.is_far()) rows_ = ball.rows();
  }

  BitArray by_rows(Range planes) {
    const Padding& padding = ball_.padding();
    const Range wide = halo_.widened(planes);
    PaddedBits padded =
        pad_bits(context_.grid_of(wide), static_cast<const Word*>(halo_.values(wide).values.data),
                 context_.frame.periodic, padding, wide.begin - (planes.begin - padding.margin_z),
                 planes.size() + 2 * padding.margin_z);
    if (closes_) padded = dilate_padded(padded, padding, rows_, ball_.extent()[1], true);
    padded = dilate_padded(padded, padding, rows_, padding.margin_y, inverts_);
    return crop_bits(context_.grid_of(planes), padded, padding);
  }

  BitArray by_distances(Range planes, Index batch) {
    const FarBall ball = ball_.far();
    const Shape padded = ball.shape();
    const Index margin_y = (padded.y - context_.frame.shape.y) / 2;
    const Index margin_x = (padded.x - context_.frame.shape.x) / 2;
    Range held = halo_.widened(planes);
    BitArray bits =
        moved_bits(context_.grid_of(held), static_cast<const Word*>(halo_.values(held).values.data),
                   {held.size(), padded}, margin_y, margin_x, true);
    if (closes_) {  // The second seeds are what is near none of the first.
      const Range between{planes.begin - ball.extent_z, planes.end + ball.extent_z};
      bits = near_seeds(ball, bits, std::exchange(held, between), between, batch);
    }
    bits = near_seeds(ball, bits, held, planes, batch);
    return moved_bits({planes.size(), padded}, bits.data(), context_.grid_of(planes), -margin_y,
                      -margin_x, inverts_);
  }

 private:
  RankContext& context_;
  const DigitalBall& ball_;
  bool closes_;
  bool inverts_;
  Halo halo_;
  BallRows rows_;
};

/// Slabs are worked on together until they have so many planes, or their halos would take most of
/// the time.
Index least_depth(const DigitalBall& ball) {
  return ball.is_far() ? 2 * ball.padding().margin_z : 1;
}

Index far_batch(const FarBall& ball, Index slab_planes) {
  const Index voxels = kernels_on_host() ? Index{host_threads()} << 20U : Index{1} << 26U;
  return std::min(divide_up(voxels, ball.shape().plane_voxels()), slab_planes);
}

double bytes_of_one(const Frame& frame, double radius, bool closes, Index depth) {
  if (radius == 0) return 0;
  const DigitalBall ball(frame, radius, closes);
  const Padding& padding = ball.padding();
  const auto times = [](Index a, Index b) {
    return static_cast<double>(a) * static_cast<double>(b);
  };
  const Index wide = std::min(depth + std::max<Index>(least_depth(ball) - 1, 0), frame.shape.z) +
                     2 * padding.margin_z;
  const Index dilated = wide - 2 * ball.extent()[0];
  // Other ranks' planes, and two copies on the way from the store.
  const double plain = times(Grid(1, frame.shape).words(), 3 * wide);
  if (ball.is_far()) {
    const FarBall far = ball.far();
    const Grid plane(1, far.shape());
    const Index for_column = far_batch(far, depth) * static_cast<Index>(far_batch_bytes(far));
    return sizeof(Word) * (plain + times(plane.words(), wide + dilated)) +
           times(plane.voxels(), for_column) +
           times(plane.words(), word_bits * Index{far_plane_bytes});
  }
  // The ball's rows three times.
  const double offsets = 3 * times(2 * ball.extent()[0] + 1, 2 * ball.extent()[1] + 1);
  return sizeof(Word) * (plain + offsets + times(padding.plane_words, wide + 2 * dilated));
}

}  // namespace

std::unique_ptr<StoredBits> changed_by_ball(RankContext& context, StoredBits& bits,
                                            const Volumes& volumes, Morphology operation,
                                            double radius) {
  const Timed timed(context.clock, "morphology");
  if (operation == Morphology::erode) {
    for (const Range& planes : context.slabs) {
      const BitArray background = background_of(
          context.grid_of(planes), volumes.sample(planes).data(), bits.read(planes).data());
      bits.write(planes, background.data());
    }
  }
  const DigitalBall ball(context.frame, radius, operation == Morphology::close);
  BallSweep sweep(context, bits, ball, operation);
  auto result = std::make_unique<StoredBits>(context);
  for (auto slab = context.slabs.begin(); slab != context.slabs.end();) {
    Range planes = *slab;
    Index deepest = slab->size();
    auto after = slab + 1;
    for (; after != context.slabs.end() && planes.size() < least_depth(ball); ++after) {
      planes.end = after->end;
      deepest = std::max(deepest, after->size());
    }
    const BitArray made = ball.is_far() ? sweep.by_distances(planes, far_batch(ball.far(), deepest))
                                        : sweep.by_rows(planes);
    for (; slab != after; ++slab) {
      const Grid grid = context.grid_of(*slab);
      Word* const own = made.data() + (slab->begin - planes.begin) * grid.plane_words();
      keep_inside(grid, volumes.sample(*slab).data(), own);
      result->write(*slab, own);
    }
    context.reached("morphology", planes.end);
  }
  wait_for_kernels();  // Or the next step would be charged with their time.
  return result;
}

std::size_t morphology_bytes(const Frame& frame, const Foreground& rules, Index depth) {
  constexpr double beyond_any_machine = 0x1p60;
  double bytes = bytes_of_one(frame, rules.close, true, depth);
  for (const double radius : {rules.open, rules.erode, rules.dilate}) {
    bytes = std::max(bytes, bytes_of_one(frame, radius, false, depth));
  }
  return static_cast<std::size_t>(std::min(bytes, beyond_any_machine));
}

}  // namespace voxspan
