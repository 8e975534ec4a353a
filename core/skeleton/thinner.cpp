// Thins the objects from their surfaces inwards, in levels of half an edge of distance, so that
// what is left runs along the distance's ridges. A level has two rounds, which keep up with the
// front; waiting for each to settle takes six times as many, and moves the figures by under 1%. The
// last goes on until nothing changes.
//
// A round marks the loose voxels that lie bare, and visits them colour by colour. One that is
// simple goes. One that joins two pieces, an isthmus, is held for good: that is what keeps a line
// from being eaten from its end. Ranks swap their faces after each colour of planes.

#include "core/skeleton/thinner.hpp"

#include <algorithm>
#include <bit>

#include "core/distance/thickness_map.hpp"
#include "core/exec/lists.hpp"
#include "core/flow/bit_slices.hpp"
#include "core/skeleton/post.hpp"
#include "core/volume/halo.hpp"

namespace voxspan::skeleton {
namespace {

Range with_ghosts(Range planes) { return {planes.begin - 1, planes.end + 1}; }

VolumeInfo state_info(const Frame& frame) {
  const Index words = Rows::arrays * Grid(1, frame.shape).words();
  return {.shape = {frame.shape.z, 1, words}, .type = DataType::uint64, .fill_value = {}};
}

bool objects_may_touch(const Labeling& labeling) {
  return labeling.connectivity != Connectivity::corners || labeling.by_value || labeling.split;
}

/// Collective. 0, and the least square of each level that occurs.
Buffer<Index> levels_in(RankContext& context, SlabSource& squares) {
  const Metric metric = metric_of(context.frame);
  const auto halves = [&](Index square) { return std::ceil(2 * metric.in_edges(square)); };
  Buffer<Index> levels(1, 0);
  for (const SquareCount& count : count_on_all_ranks(context, squares)) {
    if (halves(count.square) > halves(levels.back())) levels.push_back(count.square);
  }
  return levels;
}

}  // namespace

Thinner::Thinner(RankContext& context, SlabSource& squares, flow::BitReader walls)
    : context_(context),
      squares_(squares),
      walls_(std::move(walls)),
      own_(context.own_planes()),
      plane_(1, context.frame.shape),
      state_(state_info(context.frame), with_ghosts(own_), own_.size() + 2, context.store_room,
             context.job.resources.scratch),
      is_woken_(DeviceArray<std::uint8_t>::zeros((own_.size() + 2) * plane_.rows())),
      has_due_(DeviceArray<std::uint8_t>::zeros(is_woken_.size())),
      has_changed_(DeviceArray<std::uint8_t>::zeros(1)),
      empty_row_(DeviceArray<Word>::zeros(plane_.row_words)),
      face_joins_(DeviceArray<std::uint8_t>::copy_of(face_joins())),
      strangers_(context.slabs.size()),
      spilled_(context, context.slabs.size(), context.store_room.on_host) {}

Thinner::~Thinner() {
  for (const Strangers& list : strangers_) context_.store_room.with_kernels += list.bytes();
}

void Thinner::load(SlabSource& numbers) {
  numbers_ = &numbers;
  const auto clear = [&](Range planes) {
    state_.fill(planes, [&](void* words) {
      clear_device(words, static_cast<std::size_t>(planes.size() * state_.plane_bytes()));
    });
  };
  clear({own_.begin - 1, own_.begin});
  clear({own_.end, own_.end + 1});
  const bool may_touch = objects_may_touch(context_.job.analysis.labeling);
  Halo halo(context_, numbers, may_touch ? 1 : 0);
  for (std::size_t slab = 0; slab < context_.slabs.size(); ++slab) {
    const Range planes = context_.slabs[slab];
    const Grid grid = context_.grid_of(planes);
    const BitArray bits = numbers.members(planes, nonzero_values(numbers.info().type), nullptr);
    state_.fill(planes, [&](void* words) {
      begin_thinning({.grid = grid, .domain = {}, .words = static_cast<Word*>(words)}, bits.data());
    });
    if (!may_touch) continue;
    const Range wide = halo.widened(planes);
    keep_strangers(slab,
                   find_strangers(grid, context_.frame, planes, wide, halo.values(wide).values));
  }
  share_faces();
}

void Thinner::keep_strangers(std::size_t slab, Strangers found) {
  std::size_t& room = context_.store_room.with_kernels;
  if (found.bytes() > room) return spilled_.put(slab, download_bytes(found.data(), found.size()));
  room -= found.bytes();
  strangers_[slab] = std::move(found);
}

void Thinner::with_planes(Range planes, const Word* strangers, const Visit& visit) {
  const Domain& domain = context_.frame;
  const Index first_row = (planes.begin - own_.begin + 1) * plane_.rows();
  state_.update(with_ghosts(planes), [&](void* words) {
    visit({context_.grid_of(planes), static_cast<int>(planes.begin), domain,
           static_cast<Word*>(words) + Rows::arrays * plane_.words(), is_woken_.data() + first_row,
           has_due_.data() + first_row, strangers, empty_row_.data()});
  });
}

void Thinner::with_slab(std::size_t slab, const Visit& visit) {
  const auto fetched = DeviceArray<std::byte>::copy_of(spilled_.get(slab));
  with_planes(
      context_.slabs[slab],
      fetched.size() > 0 ? reinterpret_cast<const Word*>(fetched.data()) : strangers_[slab].data(),
      visit);
}

void Thinner::share_faces() {
  const std::array neighbours{context_.neighbour(-1), context_.neighbour(1)};
  if (neighbours[0] == Ranks::nobody && neighbours[1] == Ranks::nobody) return;
  const std::array faces{Range{own_.begin, own_.begin + 1}, Range{own_.end - 1, own_.end}};
  const Index words = plane_.words();
  const DeviceArray<Word> shown(2 * words);
  const DeviceArray<Word> seen(2 * words);
  std::array<FaceSwap, 2> swaps;
  for (std::size_t side = 0; side < 2; ++side) {
    const Index first = static_cast<Index>(side) * words;
    state_.read(faces[side], {0, words}, shown.data() + first);
    swaps[side] =
        FaceSwap::of(neighbours[side], shown.data() + first, words, seen.data() + first, words);
  }
  const bool is_alone = neighbours[0] == context_.ranks.rank();
  if (!is_alone) swap_faces(context_.ranks, swaps[0], swaps[1]);
  for (std::size_t side = 0; side < 2; ++side) {
    if (neighbours[side] == Ranks::nobody) continue;
    const ByteSpan face = is_alone ? swaps[1 - side].own : swaps[side].ghosts;
    with_planes(faces[side], nullptr, [&](const Rows& rows) {
      take_face(rows, side == 0 ? -1 : 1, reinterpret_cast<const Word*>(face.data()));
    });
  }
}

void Thinner::run_round(bool holds_ends) {
  const Round round{face_joins_.data(), has_changed_.data(), holds_ends};
  const auto in_all_slabs = [&](const Visit& visit) {
    for (std::size_t slab = 0; slab < context_.slabs.size(); ++slab) with_slab(slab, visit);
  };
  in_all_slabs(mark_due);
  const Colours colours = Colours::along(context_.frame, 0);
  for (int colour = 0; colour < colours.count(); ++colour) {
    in_all_slabs([&](const Rows& rows) { peel(rows, colour, round); });
    share_faces();
  }
}

void Thinner::thin(const Buffer<Index>& anchors) {
  const Buffer<Index> levels = levels_in(context_, squares_);
  const Index count = std::ssize(levels) - 1;
  if (count == 0) return;
  const auto digits = static_cast<int>(std::bit_width(levels.size() - 1));
  VolumeStore slices(context_, DataType::uint64, digits * plane_.row_words);
  const auto on_device = DeviceArray<Index>::copy_of(levels);
  for (const Range& planes : context_.slabs) {
    const Grid grid = context_.grid_of(planes);
    const DeviceArray<Word> own =
        flow::slice_levels(grid, squares_.values(planes).values, on_device, digits);
    clear_levels(grid, voxels_within(anchors, context_.frame.shape, planes), digits, own.data());
    slices.write(planes, own.data());
  }
  for (Index level = 1; level <= count; ++level) {
    for (const Range& planes : context_.slabs) {
      const DenseSlab own = slices.values(planes);
      with_planes(planes, nullptr, [&](const Rows& rows) {
        loosen(rows, static_cast<const Word*>(own.values.data), digits, level);
      });
    }
    run_round(level == 1);
    run_round(false);
    if (!own_.empty()) context_.reached("skeleton", own_.begin + own_.size() * level / count);
  }
  do {
    clear_device(has_changed_.data(), 1);
    run_round(false);
  } while (largest_over(context_.ranks, download(has_changed_)[0]) != 0);
}

void Thinner::with_attributes(const std::function<void(const Rows&, const Attributes&)>& visit) {
  for (std::size_t slab = 0; slab < context_.slabs.size(); ++slab) {
    const Range planes = context_.slabs[slab];
    const DenseSlab numbers = numbers_->values(planes);
    const DenseSlab squares = squares_.values(planes);
    const BitArray walls = walls_ ? walls_(slab) : BitArray();
    with_slab(slab, [&](const Rows& rows) {
      visit(rows, {numbers.values, squares.values, walls.data()});
    });
  }
}

DeviceArray<Point> Thinner::points() {
  std::vector<DeviceArray<Point>> found;
  with_attributes([&](const Rows& rows, const Attributes& attributes) {
    found.push_back(list_points(rows, attributes));
  });
  return joined(std::move(found));
}

BorderPoints Thinner::border_points() {
  std::array<std::vector<DeviceArray<Point>>, border_parts> found;
  with_attributes([&](const Rows& rows, const Attributes& attributes) {
    for (int part = 0; part < border_parts; ++part)
      found[part].push_back(list_points(rows, attributes, part));
  });
  BorderPoints all;
  for (int part = 0; part < border_parts; ++part) all[part] = joined(std::move(found[part]));
  return all;
}

}  // namespace voxspan::skeleton
