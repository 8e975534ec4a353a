// Three sweeps over a rank's slabs. The first climbs each, only to learn where the paths from its
// faces end. The second climbs it again, settles its regions as far as it can alone, stacks what is
// undecided on the frontier of the slabs below, and spills its labels under the names so far. Once
// the ranks have settled their frontiers, the third goes back down and gives each its final names.
//
// A rank with one slab keeps its basins through all this, and labels them once.

#include "core/split/watershed.hpp"

#include "core/label/contacts.hpp"
#include "core/split/heights.hpp"
#include "core/split/region_slab.hpp"
#include "core/split/slab_regions.hpp"
#include "core/volume/halo.hpp"

namespace voxspan::split {
namespace {

/// A slab's relief, with the memory that it points to, and its basins.
struct SlabBasins {
  DenseSlab heights;
  DenseSlab values;
  DenseSlab seeds;
  Relief relief;
  Basins basins;

  /// Leaves only the basin of each voxel.
  DeviceArray<Saddle> take_saddles() {
    DeviceArray<Saddle> saddles = find_saddles(relief, basins);
    heights = {};
    values = {};
    seeds = {};
    basins.steps = {};
    return saddles;
  }
};

SlabBasins basins_of(RankContext& context, Range planes, Halo& heights, std::optional<Halo>& values,
                     std::optional<Halo>& seeds) {
  const Frame& frame = context.frame;
  const Range wide = heights.widened(planes);
  SlabBasins found{heights.values(wide),
                   values ? values->values(wide) : DenseSlab{},
                   seeds ? seeds->values(wide) : DenseSlab{},
                   {},
                   {}};
  found.relief = {.grid = context.grid_of(wide),
                  .first_key = wide.begin * frame.shape.plane_voxels() + 1,
                  .halo_below = wide.begin != planes.begin,
                  .halo_above = wide.end != planes.end,
                  .wraps_below = wide.begin == -1,
                  .wraps_above = wide.end == frame.shape.z + 1,
                  .wraps_y = frame.periodic[1],
                  .wraps_x = frame.periodic[2],
                  .reach = steps_allowed(frame.connectivity),
                  .heights = Samples::of(found.heights.values),
                  .values = Samples::of(found.values.values),
                  .seeds = Samples::of(found.seeds.values)};
  found.basins = find_ends(found.relief);
  if (seeds) mark_seeds(found.relief, found.basins);
  context.ranks.poll();
  return found;
}

}  // namespace

Watershed::Watershed(RankContext& context)
    : context_(context),
      room_(room_in(context.plan)),
      spill_(context, context.slabs.size(), room_) {}

Watershed::Watershed(RankContext& context, const Landscape& landscape) : Watershed(context) {
  const Timed splitting(context.clock, "split");
  Halo heights(context, *landscape.heights, 1);
  std::optional<Halo> values;
  if (landscape.values) values.emplace(context, *landscape.values, 1);
  std::optional<Halo> seeds;
  if (landscape.seeds) seeds.emplace(context, *landscape.seeds, 1);
  const std::size_t slabs = context.slabs.size();

  // To climb a slab again costs less than to store its basins.
  SlabBasins found;
  FacePeaks peaks(context, room_);
  for (std::size_t slab = 0; slab < slabs; ++slab) {
    found = basins_of(context, context.slabs[slab], heights, values, seeds);
    peaks.add(slab, found.relief, found.basins);
    if (slabs > 1) found = {};
    context.reached("peaks", context.slabs[slab].end);
  }
  peaks.resolve();

  const NeckRule& rule = landscape.rule;
  Frontier frontier;
  std::optional<SlabRegions> regions;
  const auto take_labels = [&](std::size_t slab) {
    const SlabBasins own = std::exchange(found, {});
    return std::exchange(regions, std::nullopt)
        .value()
        .label(context.grid_of(context.slabs[slab]),
               own.basins.of_voxel.data() + own.relief.own_voxels().begin,
               context.frame.connectivity);
  };
  for (std::size_t slab = 0; slab < slabs; ++slab) {
    if (slabs > 1) found = basins_of(context, context.slabs[slab], heights, values, seeds);
    SlabRegions& own = regions.emplace(found.relief, found.basins, peaks.take(slab));
    Names at_seam;
    if (slab == 0) {
      frontier = own.settle(found.take_saddles(), rule);
    } else {
      frontier.stack(own.settle(found.take_saddles(), rule));
      at_seam = frontier.settle(rule);
    }
    if (slabs > 1) spill_.put(slab, packed(take_labels(slab), at_seam));
    context.reached("split", context.slabs[slab].end);
  }

  const Names later = settle_over_ranks(context, std::move(frontier), rule);
  if (regions) {
    regions->follow(later);
    only_ = take_labels(0);
    if (seeds) only_ = renamed(std::move(*only_), {}, context.frame.connectivity);
  } else {
    rename_slabs(later, seeds.has_value());
  }
}

void Watershed::rename_slabs(Names later, bool has_seeds) {
  // Else a name may belong to several objects, or to pieces that lie periods apart.
  const bool name_is_object = !has_seeds && std::ranges::count(context_.frame.periodic, true) == 0;
  for (std::size_t slab = context_.slabs.size(); slab-- > 0; context_.ranks.poll()) {
    auto [so_far, at_seam] = unpacked(spill_.take(slab));
    at_seam.follow(later);
    if (slab > 0) later = std::move(at_seam);
    const Slab whole = name_is_object
                           ? joined_by_name(std::move(so_far), later)
                           : renamed(std::move(so_far), later, context_.frame.connectivity);
    spill_.put(slab, packed(whole, {}));
  }
}

Slab Watershed::label(std::size_t slab) const {
  const Timed labelling(context_.clock, "label");
  if (only_) return copy_of(*only_);
  return unpacked(spill_.get(slab)).first;
}

}  // namespace voxspan::split
