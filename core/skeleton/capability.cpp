// The objects are thinned as bit arrays. What is left becomes a cloud of points, which is pruned
// and then traced into a graph.

#include "core/volume/capability.hpp"

#include "core/distance/distance_map.hpp"
#include "core/keys/keys.hpp"
#include "core/objects/writing.hpp"
#include "core/skeleton/anchors.hpp"
#include "core/skeleton/pruning.hpp"
#include "core/skeleton/tables.hpp"
#include "core/skeleton/thinner.hpp"
#include "core/volume/maps.hpp"

namespace voxspan {
namespace skeleton {
namespace {

/// Each voxel's Point::number.
std::unique_ptr<VolumeStore> paint_numbers(RankContext& context, Components& objects,
                                           const Selection& kept) {
  // The type's largest value stays free.
  const DataType type = narrowest_unsigned(kept.rank_rows().back().end + 1);
  auto numbers = std::make_unique<VolumeStore>(context, type);
  const auto numbers_of = [&](std::size_t slab) {
    const Buffer<Index> of_pieces = kept.numbers_of(slab);
    return PieceLabels{{of_pieces.begin(), of_pieces.end()}};
  };
  store_labels(context, objects, "skeleton", numbers_of, *numbers);
  return numbers;
}

void write_voxels(Work& work, const Cloud& cloud) {
  RankContext& context = work.context;
  write_map(context, work.sink, {"skeleton", DataType::uint8}, [&](std::size_t slab, void* values) {
    cloud.paint(context.slabs[slab], static_cast<std::uint8_t*>(values));
  });
}

class SkeletonCapability final : public Capability {
 public:
  [[nodiscard]] Declaration declaration() const override {
    return {.outputs = {{"skeleton", "Writes 1 for each voxel of the centre lines"}}};
  }

  void declare(keys::Keys& top, Analysis& analysis) const override {
    top.option("skeleton", analysis.skeleton,
               "Thins each object to its centre lines, and measures them",
               [](keys::Keys& keys, SkeletonRule& rule) {
                 keys.key("prune", rule.prune, keys::real(keys::as_not_negative),
                          "Removes twigs up to so many times the diameter where they branch off");
               });
  }

  [[nodiscard]] std::vector<std::string> tables(const Analysis& analysis) const override {
    if (!analysis.skeleton) return {};
    return {"nodes", "branches"};
  }

  [[nodiscard]] bool is_asked_for(const Job& job) const override {
    return job.analysis.skeleton && job.products.table;
  }

  [[nodiscard]] Needs needs(const Job& /*job*/) const override {
    return {final_foreground.name, squared_distances.name};
  }

  void check(const Job& job) const override {
    if (!is_asked_for(job))
      throw InputError("output.skeleton needs `skeleton`; add `skeleton: true`");
    if (const double prune = rule_of(job).prune; !std::isfinite(prune) || prune < 0) {
      throw InputError("skeleton.prune must be finite, and 0 or more");
    }
  }

  [[nodiscard]] MemoryNeed memory(const Job& job, Index depth) const override {
    // The numbers and the squares, and three bytes for bit arrays and levels.
    const std::size_t voxel = sizeof(Id) + size_of(square_types_for(frame_of(job)).back()) + 3;
    const Shape& shape = job.volume->info().shape;
    // Two thirds of it are for the slab. See `after_filter`.
    return {.in_turn = job.voxels_in(depth + (shape.z > 1 ? 2 : 0)) * voxel * 3 / 2,
            .stored_plane = job.voxels_in(1) * (sizeof(Id) + 2),
            .on_host = 2 * static_cast<std::size_t>(shape.rows())};
  }

  [[nodiscard]] DataType output_type(const Job& /*job*/, std::string_view /*name*/) const override {
    return DataType::uint8;
  }

  void run(Work& work) override {
    squares_ = work.get(squared_distances);
    foreground_ = work.get(final_foreground);
  }

  void before_labelling(Work& /*work*/, LabelPass& pass) override { pass.is_revisited = true; }

  void after_filter(Work& work, Components& objects, Table& table, const Selection& kept) override {
    RankContext& context = work.context;
    const Timed thinning(context.clock, "skeleton");
    // Every round visits the bits, so they get a part of the slabs' memory if that keeps them
    // there.
    const std::size_t lent = context.plan.slab_bytes / 3;
    context.store_room.with_kernels += lent;
    std::unique_ptr<VolumeStore> numbers;
    const Cloud cloud = thin(context, objects, kept, numbers);
    const double prune = rule_of(context.job).prune;
    prune_twigs(cloud, prune);
    figures_ = tabulate(work, kept, measure_network(cloud, kept, *numbers, prune), table);
    numbers.reset();
    context.store_room.with_kernels -= lent;
    if (context.job.products.wants_map("skeleton")) write_voxels(work, cloud);
  }

  void finish(Work& work) override {
    std::ranges::move(figures_, std::back_inserter(work.summary.attributes));
  }

 private:
  static SkeletonRule rule_of(const Job& job) {
    return job.analysis.skeleton.value_or(SkeletonRule{});
  }

  Cloud thin(RankContext& context, Components& objects, const Selection& kept,
             std::unique_ptr<VolumeStore>& numbers) {
    const Frame& frame = context.frame;
    const auto sample = [&](std::size_t slab) {
      return foreground_->volumes().sample(context.slabs[slab]);
    };
    Buffer<Index> anchors;
    DeviceArray<Point> left;
    {
      Thinner thinner(context, *squares_,
                      frame.masked ? flow::border_reader(context, sample) : nullptr);
      numbers = paint_numbers(context, objects, kept);
      thinner.load(*numbers);
      anchors = find_anchors(context, kept, thinner.border_points());
      thinner.thin(anchors);
      left = thinner.points();
    }
    squares_.reset();
    Cloud cloud(context, std::move(left));
    cloud.mark(anchors, cloud.is_anchor.data());
    return cloud;
  }

  std::shared_ptr<VolumeStore> squares_;
  std::shared_ptr<FinalForeground> foreground_;
  std::vector<Attribute> figures_;
};

}  // namespace
}  // namespace skeleton

std::unique_ptr<Capability> skeleton_capability() {
  return std::make_unique<skeleton::SkeletonCapability>();
}

}  // namespace voxspan
