// A voxel's access is the width of the widest path to it. It is found for all voxels at once by
// bisection, one binary digit of its level at a time, so 500 different squares take 9 labellings.
//
// Each voxel knows the higher digits of its access, and tries a 1 for the next. It is a candidate
// if its own level is at least that number. A candidate succeeds at once if it is an inlet, or if a
// neighbour's known digits are higher, since that one's access then passes what is tried. The other
// candidates can only be reached through voxels that try the same number, and any two of them that
// touch do: otherwise the lower would have succeeded. So a plain labelling joins them, and a
// component succeeds if it touches a voxel that just has, with the same number.

#include "core/flow/access.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "core/flow/pieces.hpp"
#include "core/label/label.hpp"
#include "core/objects/selection.hpp"
#include "core/support/check.hpp"
#include "core/volume/halo.hpp"

namespace voxspan::flow {
namespace {

/// A bit for each voxel of this rank.
class Slice {
 public:
  explicit Slice(RankContext& context)
      : context_(context), store_(context, DataType::uint64, context.grid_of({}).row_words) {}

  void write(std::size_t slab, const Word* bits) { store_.write(context_.slabs[slab], bits); }

  BitArray read(std::size_t slab) const {
    BitArray bits(context_.grid_of(context_.slabs[slab]));
    store_.read(context_.slabs[slab], bits.data());
    return bits;
  }

  void add(std::size_t slab, const Word* more) {
    const Range planes = context_.slabs[slab];
    store_.update(planes, [&](void* bits) {
      add_bits(context_.grid_of(planes), more, static_cast<Word*>(bits));
    });
  }

  /// Collective. Gives the neighbouring ranks its outer planes as they are now.
  void share() { halo_.emplace(context_, store_, 1); }

  /// After that, a slab's bits with a plane at each end. They last as long as `held`.
  const Word* with_halo(std::size_t slab, std::vector<DenseSlab>& held) {
    const Range planes = context_.slabs[slab];
    const Range wide = halo_->widened(planes);
    return static_cast<const Word*>(held.emplace_back(halo_->values(wide)).values.data) +
           (planes.begin - wide.begin) * context_.grid_of(planes).plane_words();
  }

 private:
  RankContext& context_;
  VolumeStore store_;
  std::optional<Halo> halo_;
};

Neighbourhood neighbourhood_of(const RankContext& context, std::size_t slab) {
  const Range planes = context.slabs[slab];
  const PerAxis<bool>& wraps = context.frame.periodic;
  return {context.grid_of(planes), wraps[0] || planes.begin > 0,
          wraps[0] || planes.end < context.frame.shape.z, wraps[1], wraps[2]};
}

/// Whether a component has a voxel among the marks of the slab that was labelled last.
class IsMarked final : public Measurement {
 public:
  explicit IsMarked(const BitArray& marks) : marks_(marks) {}

  [[nodiscard]] std::size_t record_bytes() const override { return sizeof(Id); }
  [[nodiscard]] Bytes reduce(const Subject& subject) const override {
    return marked_pieces(subject.slab, marks_.data());
  }
  void join(std::byte* into, const std::byte* from) const override {
    for (std::size_t i = 0; i < sizeof(Id); ++i) into[i] |= from[i];
  }
  void shift(std::byte* /*record*/, const PerAxis<Index>& /*by*/) const override {}
  [[nodiscard]] std::vector<ColumnInfo> columns() const override { return {}; }
  void finish(const TableRows& /*rows*/, std::span<void* const> /*columns*/) const override {}

 private:
  const BitArray& marks_;
};

class Bisection {
 public:
  Bisection(RankContext& context, const BitReader& inlets)
      : context_(context), inlets_(inlets), is_deeper_(context) {
    for (std::size_t slab = 0; slab < context.slabs.size(); ++slab) {
      is_deeper_.write(slab, DeviceArray<Word>::zeros(grid_of(slab).words()).data());
    }
  }

  /// Collective. It uses up `level`, the next digit of each voxel's own level.
  void find_digit(Slice& level) {
    Slice& digit = known_.emplace_back(context_);
    Slice& waiting = level;
    for (std::size_t slab = 0; slab < context_.slabs.size(); ++slab) {
      const Grid grid = grid_of(slab);
      const BitArray candidates = level.read(slab);
      add_bits(grid, is_deeper_.read(slab).data(), candidates.data());
      const BitArray found = below_others(slab, candidates);
      const BitArray inlets = inlets_(slab);
      keep_inside(grid, candidates.data(), inlets.data());
      add_bits(grid, inlets.data(), found.data());
      digit.write(slab, found.data());
      waiting.write(slab, background_of(grid, candidates.data(), found.data()).data());
    }
    digit.share();
    ++usable_;
    spread_within_slabs(waiting);
    digit.share();
    if (!has_seams()) return;
    spread_across_seams(waiting);
    digit.share();
  }

  [[nodiscard]] Digits digits_of(std::size_t slab, std::vector<DenseSlab>& held) {
    Digits digits;
    for (; digits.count < usable_; ++digits.count) {
      digits.words[digits.count] = known_[digits.count].with_halo(slab, held);
    }
    return digits;
  }

 private:
  [[nodiscard]] Grid grid_of(std::size_t slab) const {
    return context_.grid_of(context_.slabs[slab]);
  }

  BitArray below_others(std::size_t slab, const BitArray& candidates) {
    std::vector<DenseSlab> held;
    return below_a_neighbour(neighbourhood_of(context_, slab), context_.frame.connectivity,
                             digits_of(slab, held), candidates.data());
  }

  [[nodiscard]] bool has_seams() const {
    return context_.members.size() > 1 || context_.plan.slabs.size() > 1 ||
           std::ranges::any_of(context_.frame.periodic, std::identity());
  }

  /// Sets the latest digit in the pieces of `waiting` that it reaches, and leaves those that it may
  /// reach across a seam. The host then never sees the others, which are millions.
  void spread_within_slabs(Slice& waiting) {
    for (std::size_t slab = 0; slab < context_.slabs.size(); ++slab) {
      BitArray bits = waiting.read(slab);
      const BitArray marks = below_others(slab, bits);
      const SortedPieces sorted =
          sort_pieces(label_bits(grid_of(slab), std::move(bits), context_.frame.connectivity),
                      neighbourhood_of(context_, slab), marks.data());
      known_.back().add(slab, sorted.reached.data());
      is_deeper_.add(slab, sorted.cut_off.data());
      waiting.write(slab, sorted.open.data());
      context_.reached("drainage", context_.slabs[slab].end);
    }
  }

  /// Collective. The same for whole components.
  void spread_across_seams(const Slice& waiting) {
    Frame frame = context_.frame;
    frame.masked = false;
    BitArray marks;
    LabelPass pass{.name = "drainage",
                   .connectivity = frame.connectivity,
                   .keeps_slabs = true,
                   .resumable = false};
    pass.measurements.push_back(measure_geometry(frame));
    pass.measurements.push_back(std::make_unique<IsMarked>(marks));
    pass.label = [&](std::size_t slab, bool /*with_input*/) {
      BitArray bits = waiting.read(slab);
      marks = below_others(slab, bits);
      return label_bits(grid_of(slab), std::move(bits), frame.connectivity);
    };
    Components components(context_, pass, collect_pieces(context_, pass));
    const Selection reached(context_, components, [&](std::size_t slab, Id piece) {
      return reinterpret_cast<const Id*>(components.tables()[slab].records[1].data())[piece] != 0;
    });
    const auto settle = [&](std::size_t index, const Slab& slab) {
      const PieceLabels labels = reached.labels_of(index);
      Buffer<std::uint8_t> chosen(static_cast<std::size_t>(slab.pieces));
      for (Id piece = 0; piece < slab.pieces; ++piece) chosen[piece] = labels[piece] != 0 ? 1 : 0;
      const BitArray bits = bits_of_pieces(slab, chosen);
      known_.back().add(index, bits.data());
      is_deeper_.add(index, background_of(slab.grid, slab.bits.data(), bits.data()).data());
    };
    components.revisit_slabs("drainage", settle, true);
  }

  RankContext& context_;
  const BitReader& inlets_;
  /// The digits of the access so far, and how many of them have been shared.
  std::deque<Slice> known_;
  int usable_ = 0;
  /// The voxels whose level is higher than their access in those digits.
  Slice is_deeper_;
};

}  // namespace

BitReader border_reader(RankContext& context, const BitReader& sample) {
  Slice inside(context);
  for (std::size_t slab = 0; slab < context.slabs.size(); ++slab)
    inside.write(slab, sample(slab).data());
  inside.share();
  const auto border = std::make_shared<Slice>(context);
  for (std::size_t slab = 0; slab < context.slabs.size(); ++slab) {
    std::vector<DenseSlab> held;
    border->write(slab, border_of(neighbourhood_of(context, slab), context.frame.shape,
                                  inside.with_halo(slab, held))
                            .data());
  }
  return [border](std::size_t slab) { return border->read(slab); };
}

Index lower_to_access(RankContext& context, const Buffer<Index>& levels, const BitReader& inlets,
                      const BitReader& watched, VolumeStore& squares) {
  const auto count = static_cast<int>(std::bit_width(levels.size() - 1));
  VOXSPAN_ASSERT(levels.front() == 0 && count <= Digits::most);
  const auto on_device = DeviceArray<Index>::copy_of(levels);
  std::deque<Slice> slices;
  for (int digit = 0; digit < count; ++digit) slices.emplace_back(context);
  for (std::size_t slab = 0; slab < context.slabs.size(); ++slab) {
    const Grid grid = context.grid_of(context.slabs[slab]);
    const DeviceArray<Word> all =
        slice_levels(grid, squares.values(context.slabs[slab]).values, on_device, count);
    for (int digit = 0; digit < count; ++digit)
      slices[digit].write(slab, all.data() + digit * grid.words());
  }
  Bisection bisection(context, inlets);
  for (; !slices.empty(); slices.pop_front()) bisection.find_digit(slices.front());

  Index largest = 0;
  for (std::size_t slab = 0; slab < context.slabs.size(); ++slab) {
    std::vector<DenseSlab> held;
    const Digits digits = bisection.digits_of(slab, held);
    const BitArray some = watched ? watched(slab) : BitArray();
    squares.update(context.slabs[slab], [&](void* values) {
      largest =
          std::max(largest, spell_levels(context.grid_of(context.slabs[slab]), digits, on_device,
                                         some.data(), {values, squares.info().type}));
    });
  }
  return largest_over(context.ranks, largest);
}

}  // namespace voxspan::flow
